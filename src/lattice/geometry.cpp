#include <algorithm>
#include <cstddef>

#include "lattice/grid.hpp"
#include "lattice/state.hpp"

namespace seam::detail::qcd {
namespace {

int grid_index(const Coordinates& grid, const Coordinates& position) {
  return position[0] + grid[0] * (position[1] + grid[1] * (position[2] + grid[2] * position[3]));
}

Coordinates grid_position(const Coordinates& grid, int index) {
  Coordinates position{};
  for (std::size_t mu = 0; mu < 4; ++mu) {
    position[mu] = index % grid[mu];
    index /= grid[mu];
  }
  return position;
}

// Turns grid indices into the ranks that hold them, without a table of all ranks' positions: in a
// communicator ordered by grid index, the index is the rank.
void translate_indices(const Communicator& comm, int own_index, int (&indices)[2 * 4]) {
  MPI_Comm ordered = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(comm.get(), 0, own_index, &ordered), "MPI_Comm_split");
  int ordered_rank = 0;
  MPI_Comm_rank(ordered, &ordered_rank);
  const std::vector<int> ranks =
      translate_ranks(ordered, {std::begin(indices), std::end(indices)}, comm.get());
  MPI_Comm_free(&ordered);
  if (comm.any(ordered_rank != own_index)) {
    fail(ErrorCode::invalid_argument, "two ranks gave the same position in the grid");
  }
  std::ranges::copy(ranks, indices);
}

}  // namespace

LatticeState::LatticeState(MPI_Comm comm, const Geometry& given, const Options& options,
                           std::shared_ptr<Device> brought)
    : Handle(comm, options, std::move(brought)), geometry(given) {
  context.comm.require_same(
      concat("extents ", shape_text(given.extents), ", grid ", shape_text(given.grid), ", forced ",
             given.forced, given.position ? ", with" : ", without", " a position"),
      "geometry");
  context.comm.collectively([&] {
    if (given.forced > all_dimensions) {
      fail(ErrorCode::invalid_argument, "the forced dimensions are a mask below 16, not ",
           given.forced);
    }
    geometry.grid = choose_grid(given.extents, given.grid, context.comm.size());
    if (!given.position) geometry.position = grid_position(geometry.grid, context.comm.rank());
    place.box.partitioned = given.forced;
    for (std::size_t mu = 0; mu < 4; ++mu) {
      const int position = (*geometry.position)[mu];
      if (position < 0 || position >= geometry.grid[mu]) {
        fail(ErrorCode::invalid_argument, "position ", position, " in ", dimension_names[mu],
             " is outside the ", shape_text(geometry.grid), " grid");
      }
      place.extents[mu] = given.extents[mu];
      place.box.extents[mu] = given.extents[mu] / geometry.grid[mu];
      place.origin[mu] = position * place.box.extents[mu];
      if (geometry.grid[mu] > 1) place.box.partitioned |= 1U << mu;
    }
  });

  for (std::size_t face = 0; face < 8; ++face) {
    const std::size_t mu = face / 2;
    Coordinates next = *geometry.position;
    next[mu] = (next[mu] + (face % 2 == 1 ? 1 : geometry.grid[mu] - 1)) % geometry.grid[mu];
    neighbour[face] = grid_index(geometry.grid, next);
  }
  if (given.position) {
    translate_indices(context.comm, grid_index(geometry.grid, *given.position), neighbour);
  }
}

}  // namespace seam::detail::qcd

namespace seam::lattice {

using detail::qcd::state_of;

Lattice::Lattice(MPI_Comm comm, const Geometry& geometry, const Options& options)
    : Lattice(comm, geometry, options, nullptr) {}

Lattice::Lattice(MPI_Comm comm, const Geometry& geometry, const Options& options,
                 std::shared_ptr<detail::Device> device)
    : state_(detail::guarded([&] {
        return std::make_shared<detail::qcd::LatticeState>(comm, geometry, options, device);
      })) {}

const Geometry& Lattice::geometry() const { return state_of(*this).geometry; }
const Box& Lattice::box() const { return state_of(*this).place.box; }

Coordinates Lattice::origin() const { return std::to_array(state_of(*this).place.origin); }

Description Lattice::describe() const { return state_of(*this).context.description; }

Boundary Lattice::boundary() const {
  const detail::qcd::LatticeState& state = state_of(*this);
  if (!state.latest_cut) return state.context.settings.boundary;
  return rounds_by_dimension(*state.latest_cut) ? Boundary::per_dimension : Boundary::fused;
}

Counters Lattice::counters() const { return state_of(*this).context.counters; }

}  // namespace seam::lattice
