#include "transport/mpi_links.hpp"

#include <limits>
#include <utility>

namespace seam::detail {

MpiLinks::MpiLinks(const Communicator& comm, Direction direction, int tag, std::vector<Link> links)
    : comm_(comm), direction_(direction), tag_(tag), links_(std::move(links)) {
  peers_.reserve(links_.size());
  for (const Link& link : links_) peers_.push_back(link.peer);
}

MpiLinks::~MpiLinks() {
  if (!mpi_is_running()) return;
  if (active_ && direction_ == Direction::receive) {
    for (MPI_Request& request : requests_) {
      int done = 0;
      if (MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0) {
        MPI_Cancel(&request);
      }
    }
  }
  for (auto& entry : requests_by_word_bytes_) {
    for (MPI_Request& request : entry.second) {
      if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
    }
  }
}

// Open MPI completes a short MPI_Isend at once, but a persistent send only when the peer has read
// it.
bool MpiLinks::is_short_send(const Link& link, std::size_t word_bytes) const {
  constexpr std::uint64_t short_bytes = 1024;
  return direction_ == Direction::send && link.words * word_bytes <= short_bytes;
}

MPI_Request MpiLinks::make_request(const Link& link, std::size_t word_bytes) const {
  if (is_short_send(link, word_bytes)) return MPI_REQUEST_NULL;
  // MPI counts in an int. A longer message is counted in words, which the planner has bounded.
  MPI_Datatype unit = MPI_BYTE;
  std::uint64_t count = link.words * word_bytes;
  if (count > std::numeric_limits<int>::max()) {
    check_mpi(MPI_Type_contiguous(static_cast<int>(word_bytes), MPI_BYTE, &unit),
              "MPI_Type_contiguous");
    check_mpi(MPI_Type_commit(&unit), "MPI_Type_commit");
    count = link.words;
  }
  void* const data = address_of(link.place, word_bytes);
  const int length = static_cast<int>(count);
  MPI_Request request = MPI_REQUEST_NULL;
  if (direction_ == Direction::send) {
    check_mpi(MPI_Send_init(data, length, unit, link.peer, tag_, comm_.get(), &request),
              "MPI_Send_init");
  } else {
    check_mpi(MPI_Recv_init(data, length, unit, link.peer, tag_, comm_.get(), &request),
              "MPI_Recv_init");
  }
  if (unit != MPI_BYTE) check_mpi(MPI_Type_free(&unit), "MPI_Type_free");
  return request;
}

std::span<MPI_Request> MpiLinks::reserve(std::size_t word_bytes) {
  std::vector<MPI_Request>& requests = requests_by_word_bytes_[word_bytes];
  while (requests.size() < links_.size()) {
    requests.push_back(make_request(links_[requests.size()], word_bytes));
  }
  return requests;
}

void MpiLinks::start(std::size_t word_bytes) {
  if (empty()) return;
  if (word_bytes != word_bytes_) requests_ = reserve(word_bytes);
  word_bytes_ = word_bytes;
  active_ = true;
  for (std::size_t k = 0; k < links_.size(); ++k) {
    const Link& link = links_[k];
    if (is_short_send(link, word_bytes)) {
      check_mpi(
          MPI_Isend(address_of(link.place, word_bytes), static_cast<int>(link.words * word_bytes),
                    MPI_BYTE, link.peer, tag_, comm_.get(), &requests_[k]),
          "MPI_Isend");
    } else {
      check_mpi(MPI_Start(&requests_[k]), "MPI_Start");
    }
  }
}

void MpiLinks::cancel() {
  if (!active_) return;
  for (MPI_Request& request : requests_) check_mpi(MPI_Cancel(&request), "MPI_Cancel");
  complete(true);
}

bool MpiLinks::complete(std::size_t first, std::size_t count, bool block) {
  if (!active_) return true;
  int done = 1;
  if (block) {
    comm_.wait(requests_.subspan(first, count), std::span(peers_).subspan(first, count));
  } else {
    check_mpi(MPI_Testall(static_cast<int>(count), &requests_[first], &done, MPI_STATUSES_IGNORE),
              "MPI_Testall");
  }
  if (done != 0 && count == requests_.size()) active_ = false;
  return done != 0;
}

}  // namespace seam::detail
