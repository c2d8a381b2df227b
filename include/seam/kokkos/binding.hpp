// Execution-space instances as streams. Nothing here is for users: include <seam/kokkos.hpp>.
#pragma once

#include <seam/export.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <deque>
#include <functional>
#include <memory>
#include <seam/error.hpp>
#include <seam/field.hpp>
#include <seam/options.hpp>

namespace seam::detail {

class Device;

/// A Kokkos installation has at most three execution spaces, and Seam is compiled for them all.
enum class KokkosSpace { preferred, host, serial };

/// The back end asked for, or else the best one. None if it cannot reach the space's memory.
SEAM_API std::optional<Backend> choose_kokkos_backend(std::optional<Backend> asked,
                                                      KokkosSpace space);

/// On this device a stream is the address of an instance, and the null stream is `instance`.
SEAM_API std::shared_ptr<Device> make_kokkos_device(KokkosSpace space,
                                                    std::shared_ptr<const void> instance);

template <class Space>
class KokkosBinding {
 public:
  KokkosBinding(const Space& space, Options options)
      : options_(std::move(options)), instances_(std::make_shared<std::deque<Space>>(1, space)) {
    // Throwing here would leave the other ranks waiting in the set-up. That refuses, on all ranks,
    // a Kokkos device beside another back end.
    const std::optional<Backend> chosen = choose_kokkos_backend(options_.backend, kind);
    needs_device_ = !chosen || *chosen == Backend::kokkos;
    if (chosen) options_.backend = chosen;
  }

  [[nodiscard]] const Options& options() const { return options_; }

  /// Null for Seam's own back ends. The device keeps all instances alive for pending operations.
  [[nodiscard]] std::shared_ptr<Device> device() const {
    if (!needs_device_) return nullptr;
    return make_kokkos_device(kind, {instances_, &instances_->front()});
  }

  Stream stream(const Space& space) {
    if (instances_ == nullptr) return {};  // Moved from; the handle will say so.
    if (options_.backend != Backend::kokkos) return native_stream(space);
    // Before Kokkos 4, a host space has one instance.
    if constexpr (std::equality_comparable<Space>) {
      const auto known = std::find(instances_->begin(), instances_->end(), space);
      return static_cast<void*>(known != instances_->end() ? &*known
                                                           : &instances_->emplace_back(space));
    } else {
      return {};
    }
  }

  /// `work` as the tuner calls it.
  std::function<void(Stream)> on_streams(const std::function<void(const Space&)>& work) {
    if (!work) return {};
    // Wrapping a GPU stream is slow, so the wrapper is kept from one timing to the next.
    return [this, &work, wrapper = std::optional<Space>()](Stream stream) mutable {
      if constexpr (has_native_stream) {
        if (options_.backend != Backend::kokkos) {
          using Native = decltype(native_stream(*wrapper));
          if (!wrapper || stream != native_stream(*wrapper)) {
            wrapper.emplace(static_cast<Native>(stream.native()));
          }
          return work(*wrapper);
        }
      }
      const auto* instance = static_cast<const Space*>(stream.native());
      work(instance != nullptr ? *instance : instances_->front());
    };
  }

 private:
  static_assert(Kokkos::is_execution_space<Space>::value);
  static constexpr KokkosSpace kind =
      std::same_as<Space, Kokkos::DefaultExecutionSpace>       ? KokkosSpace::preferred
      : std::same_as<Space, Kokkos::DefaultHostExecutionSpace> ? KokkosSpace::host
                                                               : KokkosSpace::serial;
  static constexpr bool is_cuda = requires(const Space& space) { space.cuda_stream(); };
  static constexpr bool is_hip = requires(const Space& space) { space.hip_stream(); };
  static constexpr bool has_native_stream = is_cuda || is_hip;

  static auto native_stream([[maybe_unused]] const Space& space) {
    if constexpr (is_cuda) {
      return space.cuda_stream();
    } else if constexpr (is_hip) {
      return space.hip_stream();
    } else {
      return Stream{};
    }
  }

  Options options_;
  bool needs_device_ = false;
  std::shared_ptr<std::deque<Space>> instances_;
};

}  // namespace seam::detail
