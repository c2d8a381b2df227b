// Options that are accepted can be printed, and read back the same.
#include <seam/options.hpp>

#include "fuzz/require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string printed;
  try {
    printed = to_string(seam::parse_options(seam::test::as_text(data, size)));
  } catch (const seam::Error& error) {
    seam::test::require(error.code() == seam::ErrorCode::invalid_option,
                        "the code names the cause");
    return 0;
  }
  seam::test::require(to_string(seam::parse_options(printed)) == printed, "options read back");
  return 0;
}
