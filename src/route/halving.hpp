// The crystal router's recursive halving, as one rank sees it.
//
// At each level a range of ranks is cut in two, and each rank hands all that is bound for the other
// half to its mirror image in the cut. Neighbours across a cut are thus one hop apart.
//
//     0  1  2 | 3  4      0 and 4 swap, and so do 1 and 3. The middle rank of an odd range has no
//                         image: 2 sends to 3, as its second source, and receives nothing.
#pragma once

#include <array>

namespace seam::detail {

class Halving {
 public:
  static constexpr int nobody = -1;

  Halving(int rank, int ranks) noexcept : rank_(rank), end_(ranks) {}

  /// This rank is alone in its range, which takes at most ceil(log2 ranks) levels.
  [[nodiscard]] bool done() const noexcept { return end_ - begin_ == 1; }

  [[nodiscard]] bool across(int destination) const noexcept {
    return (destination < cut()) != (rank_ < cut());
  }

  [[nodiscard]] int target() const noexcept { return image() == rank_ ? cut() : image(); }

  /// Either may be `nobody`.
  [[nodiscard]] std::array<int, 2> sources() const noexcept {
    const bool odd = (end_ - begin_) % 2 != 0;
    return {image() == rank_ ? nobody : image(), odd && rank_ == cut() ? rank_ - 1 : nobody};
  }

  void descend() noexcept { (rank_ < cut() ? end_ : begin_) = cut(); }

 private:
  [[nodiscard]] int cut() const noexcept { return end_ - (end_ - begin_) / 2; }
  [[nodiscard]] int image() const noexcept { return begin_ + (end_ - 1 - rank_); }

  int rank_;
  int begin_ = 0;
  int end_;
};

}  // namespace seam::detail
