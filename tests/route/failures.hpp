// Checks that set-up's failures reach every rank.
#pragma once

#include <functional>
#include <seam/error.hpp>
#include <string>

namespace seam::test {

/// Expects `step` to throw an Error with this code, whose message holds `text`.
void expect_error(const std::function<void()>& step, ErrorCode code, const std::string& text);

/// Collective. Runs `step` again and again, failing the first allocation that it makes on rank
/// `victim`, then the second, and so on. Expects all ranks to hear of each failure.
void expect_allocation_failures_to_spread(const std::function<void()>& step, int victim);

}  // namespace seam::test
