! A user's Fortran program, through the module and through gslib's interface. Every rank holds two
! copies of one point.
program user
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  use seam
  implicit none
  external :: fgslib_gs_setup, fgslib_gs_op, fgslib_gs_free
  integer, parameter :: gslib_double = 1, gslib_sum = 1
  integer(int64), parameter :: ids(2) = 7
  type(seam_gs) :: gs
  real(real64) :: u(2), v(2)
  integer :: ranks, handle

  call MPI_Init()
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  u = [1, 2]
  v = u

  call gs%init(MPI_COMM_WORLD, ids)
  call gs%apply(u)
  call gs%free()

  call fgslib_gs_setup(handle, ids, size(ids), MPI_COMM_WORLD%mpi_val, ranks)
  call fgslib_gs_op(handle, v, gslib_double, gslib_sum, 0)
  call fgslib_gs_free(handle)

  call MPI_Finalize()
  if (any(nint([u, v]) /= 3*ranks)) error stop 'wrong sum'
end program user
