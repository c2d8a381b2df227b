// The options for one row of a table of transports.
#pragma once

#include <seam/options.hpp>
#include <string_view>

namespace seam::bench {

/// The user's options with the three paths replaced by those of `transport`, which the user's own
/// might contradict. The route is fixed too, so that a row leaves the tuner nothing to time.
inline Options with_fixed_transport(Options options, std::string_view transport) {
  const Options fixed = parse_options(transport);
  options.route = options.route.value_or(Route::pairwise);
  options.send = fixed.send.value_or(Path::automatic);
  options.receive = fixed.receive.value_or(Path::automatic);
  options.same_node = fixed.same_node.value_or(SameNode::automatic);
  return options;
}

}  // namespace seam::bench
