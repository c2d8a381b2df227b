#include "bench/simulated/message_cost.hpp"

#include <mpi.h>
#include <simgrid/actor.h>

#include <unordered_map>

#include "base/communicator.hpp"
#include "bench/simulated/heap.hpp"

namespace seam::simulated {
namespace {

constexpr double copied_bytes_per_second = 10e9;

// All ranks share this, and run one at a time.
std::unordered_map<MPI_Request, double> seconds_by_request;

double seconds_for(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return seconds_per_message + 1.0 * count * size / copied_bytes_per_second;
}

void price(MPI_Request request, int count, MPI_Datatype type) {
  Heap* const heap = count_heap_in(nullptr);
  seconds_by_request[request] = seconds_for(count, type);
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

int MPI_Start(MPI_Request* request) {
  sg_actor_sleep_for(seam::simulated::seconds_by_request.at(*request));
  return PMPI_Start(request);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  const bool is_set_up = tag >= seam::detail::tag_router;  // Not timed, so not worth the events.
  if (!is_set_up) sg_actor_sleep_for(seam::simulated::seconds_for(count, type));
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}
