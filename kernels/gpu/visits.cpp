#include "kernels/gpu/visits.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace seam::detail::gpu {
namespace {

/// What lies before and after each point.
class Surroundings {
 public:
  /// A few bits of a place, which mostly tell the pages of one group apart.
  using Mark = std::uint8_t;
  static Mark mark_of(Index place) { return static_cast<Mark>(0x80 | place); }

  Surroundings(const Lists<Index>& groups, const Pages& pages)
      : marks_(std::size_t{pages.count()} * pages.length() + 2, no_member) {
    for (const Index point : groups.items) set(point, unplaced);
  }

  void set(Index point, Mark mark) { marks_[std::size_t{point} + 1] = mark; }

  [[nodiscard]] bool is_between_members(Index point) const {
    return marks_[point] != no_member && marks_[std::size_t{point} + 2] != no_member;
  }
  /// That of a neighbour that has one.
  [[nodiscard]] Mark mark_beside(Index point) const {
    return std::max(marks_[point], marks_[std::size_t{point} + 2]);
  }

 private:
  static constexpr Mark no_member = 0;
  static constexpr Mark unplaced = 1;

  std::vector<Mark> marks_;
};

}  // namespace

std::vector<Index> first_places(const Lists<Index>& groups, const Pages& pages,
                                const std::vector<Index>& order) {
  const std::vector<Index> place_of = inverse(order);
  std::vector<Index> places(groups.size(), pages.count());
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (const Index point : groups[g]) places[g] = std::min(places[g], place_of[pages.of(point)]);
  }
  return places;
}

void follow_sectors(std::vector<Index>& places, const Lists<Index>& groups, const Pages& pages,
                    const std::vector<Index>& order) {
  const std::vector<Index> place_of = inverse(order);
  Surroundings around(groups, pages);

  // A face across the rows of its element shares its sectors with the opposite face. So it goes to
  // that element, unless it lies across the other element's rows as well.
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const std::span<const Index> pair = groups[g];
    if (pair.size() != 2) continue;
    const std::array along{around.is_between_members(pair[0]), around.is_between_members(pair[1])};
    if (along[0] != along[1]) places[g] = place_of[pages.of(pair[along[0] ? 1 : 0])];
    if (along[0]) around.set(pair[0], Surroundings::mark_of(places[g]));
    if (along[1]) around.set(pair[1], Surroundings::mark_of(places[g]));
  }

  // An edge's points end the rows of faces, and follow most of those.
  constexpr std::size_t most_around_edge = 8;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const std::span<const Index> members = groups[g];
    if (members.size() == 2 || members.size() > most_around_edge) continue;
    std::array<Surroundings::Mark, most_around_edge> votes{};
    std::ranges::transform(members, votes.begin(),
                           [&](Index point) { return around.mark_beside(point); });
    std::ptrdiff_t most = 0;
    for (const Index point : members) {
      const Index place = place_of[pages.of(point)];
      const std::ptrdiff_t count = std::ranges::count(votes, Surroundings::mark_of(place));
      if (count < most || (count == most && place >= places[g])) continue;
      most = count;
      places[g] = place;
    }
  }
}

Visits visits_at(const std::vector<Index>& places, const Lists<Index>& groups, const Pages& pages) {
  std::vector<Index> members(pages.count());
  for (std::size_t g = 0; g < groups.size(); ++g)
    members[places[g]] += static_cast<Index>(groups[g].size());
  const auto produce = [&](auto add) {
    for (Index g = 0; g < groups.size(); ++g) add(places[g], g);
  };
  return {sort_into_lists<Index>(pages.count(), produce), std::move(members)};
}

}  // namespace seam::detail::gpu
