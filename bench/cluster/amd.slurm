#!/usr/bin/env bash
#SBATCH --job-name=seam-scaling
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --exclusive
#SBATCH --time=01:00:00
#
# Scaling on nodes of eight AMD GPUs (four MI250X cards), one rank for each. Load the modules
# that Seam was built with, and submit from the root of the checkout:
#
#   sbatch --account=ACCOUNT --partition=PARTITION bench/cluster/amd.slurm
set -euo pipefail

# Cray MPICH takes device pointers only if told to. Other libraries ignore this.
export MPICH_GPU_SUPPORT_ENABLED=${MPICH_GPU_SUPPORT_ENABLED:-1}

# Every rank sees all GPUs of its node, which the same-node paths need, and takes the one that its
# node-local rank names. Small runs fill one node before they use the next.
export LAUNCH=${LAUNCH:-srun --gpu-bind=none --distribution=block,Pack --kill-on-bad-exit --ntasks}
export SEAM=${SEAM:-build/bin/seam}

bench/cluster/scaling.sh "${BACKEND:-hip}" "$SLURM_NTASKS" "${RESULTS:-scaling-$SLURM_JOB_ID}"
