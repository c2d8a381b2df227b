#include "bench/peers/peak_memory.hpp"

#include <fstream>
#include <string>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace seam::bench {
namespace {

std::optional<std::uint64_t> resident_high_water() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    std::uint64_t kibibytes = 0;
    if (word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
  return std::nullopt;
}

}  // namespace

PeakMemory::PeakMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  // On Linux, this lowers the high-water mark to the present use.
  std::ofstream reset("/proc/self/clear_refs");
  if (reset << "5" << std::flush) at_start_ = resident_high_water();
}

std::optional<std::uint64_t> PeakMemory::added_bytes() const {
  const auto peak = resident_high_water();
  if (!peak || !at_start_) return std::nullopt;
  return *peak > *at_start_ ? *peak - *at_start_ : 0;
}

}  // namespace seam::bench
