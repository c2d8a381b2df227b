// Seam starts NVSHMEM through the host library alone, from a unique id.
#include <nvshmem_host.h>

using Start = decltype(nvshmemx_hostlib_init_attr);
using Identify = decltype(nvshmemx_get_uniqueid);
