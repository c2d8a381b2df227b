// What the Kokkos kernels share: the instance behind a stream, and a labelled launch on it.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <seam/field.hpp>
#include <type_traits>

namespace seam::detail::portable {

template <class Space>
inline constexpr bool on_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

template <class Space>
class Launcher {
 public:
  explicit Launcher(const Space& first) : first_(&first) {}

  [[nodiscard]] const Space& instance(Stream stream) const {
    return stream == Stream{} ? *first_ : *static_cast<const Space*>(stream.native());
  }

  /// Labels stay under 16 characters, which Kokkos's std::string holds without allocating.
  template <class Kernel>
  void operator()(const char* label, Stream stream, std::size_t count, const Kernel& kernel) const {
    if (count == 0) return;
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::size_t>>;
    run(label, Policy(instance(stream), 0, count), kernel);
  }

  /// Each team has `Kernel::scratch_bytes` of scratch memory.
  template <class Kernel>
  void teams(const char* label, Stream stream, std::size_t count, const Kernel& kernel) const {
    if (count == 0) return;
    constexpr int threads = on_host<Space> ? 1 : 256;
    Kokkos::TeamPolicy<Space> policy(instance(stream), static_cast<int>(count), threads);
    run(label, policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes)), kernel);
  }

 private:
  template <class Policy, class Kernel>
  static void run(const char* label, const Policy& policy, const Kernel& kernel) {
    Kokkos::parallel_for(label, policy, kernel);
    // MPI reads a host space's buffers as soon as the call returns.
    if constexpr (on_host<Space>) policy.space().fence();
  }

  const Space* first_;
};

}  // namespace seam::detail::portable
