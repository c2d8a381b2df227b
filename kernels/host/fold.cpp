// Fold rows on the host.
#include <algorithm>

#include "kernels/addressing.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/host/plans.hpp"

namespace seam::detail::host {
namespace {

class HostFold final : public FoldKernel {
 public:
  explicit HostFold(FoldRows rows) : rows_(std::move(rows)) {
    for (std::size_t r = 0; r < rows_.sources.size(); ++r) {
      longest_ = std::max(longest_, rows_.sources[r].size());
    }
  }

  [[nodiscard]] std::size_t scratch_words() const override {
    return longest_ > short_row ? longest_ : 0;
  }

  void run(const FoldCall& call, Stream /*stream*/) const override {
    dispatch<Combine::replace, Combine::common_prefix>(call.reducer, [&]<class T>(T, auto how) {
      for (int k = 0; k < lane_count(call.to); ++k) {
        const Lane lane = lane_of(call.to, k);
        for (std::size_t r = 0; r < rows_.sources.size(); ++r) {
          const auto sources = rows_.sources[r];
          const auto targets = rows_.targets[r];
          const FoldRow row{sources.data(), sources.size(), targets.data(), targets.size(),
                            rows_.divisors.empty() ? 0 : rows_.divisors[r]};
          fold_row<decltype(how)::value>(call, row, lane, static_cast<T*>(call.scratch));
        }
      }
    });
  }

 private:
  FoldRows rows_;
  std::size_t longest_ = 0;
};

}  // namespace

std::unique_ptr<FoldKernel> plan_fold(const FoldRows& rows, int /*threads*/) {
  return std::make_unique<HostFold>(rows);
}

}  // namespace seam::detail::host
