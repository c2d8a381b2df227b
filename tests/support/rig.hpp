// A back end for a test to work on: its handles, its memory and a stream that is not the default.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <seam/seam.hpp>
#include <span>
#include <string>
#include <vector>

#include "backend/resources.hpp"
#include "support/world.hpp"

namespace seam::test {

class Rig {
 public:
  /// The launch's back end. On the host, `deferred` makes it behave as a GPU does.
  explicit Rig(bool deferred = false);

  [[nodiscard]] detail::Device& device() const { return *device_; }
  [[nodiscard]] Stream stream() const { return stream_; }
  void synchronize() const { device_->synchronize(stream_); }

  /// Whether the transports that `options` name work here.
  [[nodiscard]] bool supports(const Options& options) const;
  [[nodiscard]] Options with_backend(Options options) const;
  /// What a handle's constructor takes: null unless the device is a special one.
  [[nodiscard]] std::shared_ptr<detail::Device> given() const { return given_; }

  [[nodiscard]] GatherScatter gather_scatter(std::span<const std::int64_t> ids,
                                             const Options& options = {},
                                             MPI_Comm comm = MPI_COMM_WORLD) const {
    return {comm, ids, with_backend(options), given_};
  }

  [[nodiscard]] Exchange exchange(const std::vector<IndexList>& sends,
                                  const std::vector<IndexList>& receives,
                                  const Options& options = {}) const {
    return {MPI_COMM_WORLD, sends, receives, with_backend(options), given_};
  }

 private:
  std::shared_ptr<detail::Device> given_;
  std::shared_ptr<detail::Device> device_;
  detail::OwnedStream stream_;
};

template <class T>
class DeviceVector {
 public:
  DeviceVector(const Rig& rig, const std::vector<T>& values)
      : rig_(rig), size_(values.size()), buffer_(rig.device(), size_ * sizeof(T)) {
    write(values);
  }

  [[nodiscard]] T* data() const { return buffer_.data<T>(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  void write(const std::vector<T>& values, std::size_t first = 0) {
    rig_.device().copy(data() + first, values.data(), values.size() * sizeof(T), rig_.stream());
    rig_.synchronize();
  }

  /// After the work on the rig's stream.
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(size_);
    rig_.device().copy(values.data(), data(), size_ * sizeof(T), rig_.stream());
    rig_.synchronize();
    return values;
  }

 private:
  const Rig& rig_;
  std::size_t size_;
  detail::Buffer buffer_;
};

/// Cases, each a value for every axis, among which every two values of two axes meet.
std::vector<std::vector<int>> covering_pairs(const std::vector<int>& axis_sizes);

/// Every route with every transport that works on the rig, on whole nodes and on nodes of two.
/// SEAM_TEST_SHARE=I/N keeps every N-th, from the I-th on, so that a long run can be split.
std::vector<Options> every_policy(const Rig& rig);

/// Passes if `action` throws an Error with this code, whose message holds all the words.
testing::AssertionResult fails(ErrorCode code, const std::vector<std::string>& words,
                               const std::function<void()>& action);

/// Options that leave the tuner nothing to choose.
inline Options plain_mpi() {
  return parse_options("route=pairwise,send=staged,receive=staged,same_node=off");
}

}  // namespace seam::test
