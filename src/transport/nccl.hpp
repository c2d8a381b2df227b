// Messages through NCCL, or RCCL on AMD GPUs: queued on a stream, with no part for the host.
#pragma once

#include <cstddef>
#include <memory>
#include <seam/field.hpp>
#include <span>
#include <string>

#include "base/communicator.hpp"
#include "transport/link.hpp"

namespace seam::detail {

class Nccl {
 public:
  virtual ~Nccl() = default;

  /// NCCL matches messages by their order alone, so all ranks must queue stages in one order.
  virtual void exchange(std::span<const Link> sends, std::span<const Link> receives,
                        std::size_t word_bytes, Stream stream) = 0;

  /// After a timeout: ends the kernels that still wait.
  virtual void abort() noexcept = 0;
};

/// Local. Empty if the library is there. It is looked for at run time.
std::string why_no_nccl();

/// Collective, on the current GPU. Failures reach all ranks.
std::shared_ptr<Nccl> open_nccl(const Communicator& comm);

}  // namespace seam::detail
