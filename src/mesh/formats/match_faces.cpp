#include "mesh/formats/match_faces.hpp"

#include <cmath>
#include <optional>

#include "mesh/geometry.hpp"
#include "mesh/refuse.hpp"

namespace seam::mesh {
namespace {

struct Patch {
  int count = 0;
  Position centre{};
  std::array<Position, 4> corners{};  ///< From the centre.
  Position inward{};                  ///< Towards the element's centre.
};

Patch patch_of(const Mesh& mesh, Face face) {
  Patch patch{.count = corners_per_face(mesh.dimension)};
  for (int c = 0; c < patch.count; ++c) {
    patch.corners[c] = mesh.positions[mesh.vertex(face, c)];
    for (int axis = 0; axis < 3; ++axis) patch.centre[axis] += patch.corners[c][axis] / patch.count;
  }
  for (int c = 0; c < patch.count; ++c)
    patch.corners[c] = difference(patch.corners[c], patch.centre);
  patch.inward = difference(centre(mesh, face.element), patch.centre);
  return patch;
}

/// Turns the patch about a coordinate axis, by the angle that takes its centre towards `target`.
Patch turned(Patch patch, int axis, const Position& target) {
  const int x = (axis + 1) % 3;
  const int y = (axis + 2) % 3;
  const double angle =
      std::atan2(target[y], target[x]) - std::atan2(patch.centre[y], patch.centre[x]);
  const auto turn = [&](Position& p) {
    const Position old = p;
    p[x] = std::cos(angle) * old[x] - std::sin(angle) * old[y];
    p[y] = std::sin(angle) * old[x] + std::cos(angle) * old[y];
  };
  for (Position& corner : patch.corners) turn(corner);
  turn(patch.inward);
  turn(patch.centre);
  return patch;
}

/// Laid on one another, the elements must lie on opposite sides. Otherwise the two ends of half
/// an annulus would pass for a translation.
bool back_to_back(const Patch& a, const Patch& b) {
  const Position along = difference(a.corners[1], a.corners[0]);
  const Position normal = a.count == 2 ? cross(along, cross(a.inward, along))
                                       : cross(difference(a.corners[3], a.corners[0]),
                                               difference(a.corners[2], a.corners[1]));
  return (dot(normal, a.inward) > 0) != (dot(normal, b.inward) > 0);
}

/// The squared distance between the corners that match worst.
double misfit(const Patch& a, const Patch& b, Orientation orientation) {
  double worst = 0;
  for (int c = 0; c < a.count; ++c) {
    worst = std::max(worst, squared_distance(a.corners[c], b.corners[orientation.corner(c)]));
  }
  return worst;
}

}  // namespace

void check_periodic_face(std::int64_t element, std::int64_t elements, std::int64_t face,
                         int dimension) {
  if (element < 1 || element > elements || face < 1 || face > faces_per_element(dimension)) {
    refuse("a periodic record names face ", face, " of element ", element,
           ", which does not exist");
  }
}

PeriodicPair match_faces(const Mesh& mesh, Face face, Face partner,
                         std::span<const std::int64_t> labels) {
  if (face == partner) refuse("a face of element ", face.element + 1, " is periodic with itself");

  std::vector<Orientation> allowed;
  for (std::uint8_t bits = 0; bits < std::uint8_t(Orientation::count(mesh.dimension)); ++bits) {
    const Orientation orientation{bits};
    bool agrees = true;
    for (int c = 0; !labels.empty() && c < corners_per_face(mesh.dimension); ++c) {
      agrees &= labels[mesh.vertex(face, c)] == labels[mesh.vertex(partner, orientation.corner(c))];
    }
    if (agrees) allowed.push_back(orientation);
  }
  if (allowed.empty()) {
    refuse("the periodic faces of elements ", face.element + 1, " and ", partner.element + 1,
           " have different vertex ids");
  }
  if (allowed.size() == 1) return {face, partner, allowed[0]};

  const Patch here = patch_of(mesh, face);
  const Patch there = patch_of(mesh, partner);
  constexpr double slack = 0.1 * 0.1;  // Of a corner's distance from the centre, squared.
  double best_misfit = slack * dot(here.corners[0], here.corners[0]);
  std::optional<Orientation> best;
  const auto consider = [&](const Patch& moved, double offset) {
    if (!back_to_back(moved, there)) return;
    for (const Orientation orientation : allowed) {
      const double candidate = offset + misfit(moved, there, orientation);
      if (candidate >= best_misfit) continue;
      best_misfit = candidate;
      best = orientation;
    }
  };
  consider(here, 0);
  for (int axis = 0; axis < 3; ++axis) {
    const Patch moved = turned(here, axis, there.centre);
    consider(moved, squared_distance(moved.centre, there.centre));
  }
  if (!best) {
    refuse("the periodic faces of elements ", face.element + 1, " and ", partner.element + 1,
           " match under no translation or rotation about a coordinate axis; use a .co2 or .ma2 "
           "file");
  }
  return {face, partner, *best};
}

}  // namespace seam::mesh
