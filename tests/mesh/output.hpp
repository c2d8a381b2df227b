// What the file writers share.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>

namespace seam::test {

inline constexpr std::array<int, 8> cyclic_corners{0, 1, 3, 2, 4, 5, 7, 6};

struct Output {
  template <class T>
  void put(T value) {
    auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (big_endian != (std::endian::native == std::endian::big))
      std::reverse(raw.begin(), raw.end());
    bytes.append(raw.begin(), raw.end());
  }

  void nek_header(std::string text, std::size_t length) {
    text.resize(length, ' ');
    bytes += text;
    put(6.54321F);
  }

  bool big_endian = false;
  std::string bytes{};
};

}  // namespace seam::test
