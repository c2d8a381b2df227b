// The order in which the host's pass visits its tiles.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/host/sheets.hpp"

namespace seam::detail::host {

/// A face across the direction in which points are stored takes a cache line for each pair, eight
/// times as many as the other faces. So this orders `count` tiles of `tile_points` to meet the two
/// sides of such faces one after the other. It is empty if address order is about as good.
std::vector<Index> order_tiles(std::span<const Sheet> sheets, std::size_t count,
                               std::size_t tile_points);

}  // namespace seam::detail::host
