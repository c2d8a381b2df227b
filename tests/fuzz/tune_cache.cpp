// No text makes the parser throw, and what it keeps survives being written again.
#include "exchange/tune_cache.hpp"

#include "fuzz/require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace seam::detail;
  const TuneCache cache = parse_tune_cache(seam::test::as_text(data, size));
  seam::test::require(parse_tune_cache(format_tune_cache(cache)).choices == cache.choices,
                      "choices read back");
  return 0;
}
