#include "tool/support/floor.hpp"

#include <cstdint>

namespace seam::tool {

void touch_field([[maybe_unused]] Backend backend, void* field, std::size_t bytes,
                 [[maybe_unused]] Stream stream, [[maybe_unused]] int threads) {
  using Word [[gnu::may_alias]] = std::uint32_t;
  const std::size_t count = bytes / sizeof(Word);
#ifdef SEAM_WITH_GPU
  if (backend != Backend::host) return touch_on_gpu(field, count, stream);
#endif
  const auto flip = [words = static_cast<Word*>(field)](std::size_t first, std::size_t last) {
    for (std::size_t k = first; k < last; ++k) words[k] ^= 0x80000000U;
  };
#ifdef _OPENMP
  if (threads > 1) {
#pragma omp parallel for num_threads(threads)
    for (int t = 0; t < threads; ++t) flip(count * t / threads, count * (t + 1) / threads);
    return;
  }
#endif
  flip(0, count);
}

}  // namespace seam::tool
