// Charges both ends of a message for the processor's time, through MPI's profiling interface.
// SimGrid can do that itself only for eager messages, which take it time quadratic in their number.
#include <mpi.h>
#include <simgrid/actor.h>

#include <span>
#include <unordered_map>

#include "bench/simulated/heap.hpp"

namespace seam::simulated {
namespace {

constexpr double seconds_per_message = 0.5e-6;
constexpr double copied_bytes_per_second = 10e9;

// All ranks share this, and run one at a time.
std::unordered_map<MPI_Request, double> seconds_by_request;

void price(MPI_Request request, int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  Heap* const heap = count_heap_in(nullptr);
  seconds_by_request[request] = seconds_per_message + 1.0 * count * size / copied_bytes_per_second;
  count_heap_in(heap);
}

}  // namespace
}  // namespace seam::simulated

int MPI_Send_init(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  const int status = PMPI_Send_init(data, count, type, peer, tag, comm, request);
  seam::simulated::price(*request, count, type);
  return status;
}

int MPI_Recv_init(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  const int status = PMPI_Recv_init(data, count, type, peer, tag, comm, request);
  seam::simulated::price(*request, count, type);
  return status;
}

int MPI_Startall(int count, MPI_Request* requests) {
  for (MPI_Request& request : std::span(requests, static_cast<std::size_t>(count))) {
    sg_actor_sleep_for(seam::simulated::seconds_by_request.at(request));
    if (const int status = PMPI_Start(&request); status != MPI_SUCCESS) return status;
  }
  return MPI_SUCCESS;
}
