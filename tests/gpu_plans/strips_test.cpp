// The strips of a gather and a scatter, read back as their kernels read them.
#include "kernels/gpu/strips.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <random>

namespace seam::detail::gpu {
namespace {

using SourcesByTarget = std::map<Index, std::vector<Index>>;

// Most rows begin with the next source, as owners do. Some targets and some sources are left out.
SourcesByTarget owners_and_others(unsigned longest) {
  std::minstd_rand random(longest);
  SourcesByTarget rows;
  std::vector<Index> owned;
  for (Index target = 0, next = 0; target < 5000; ++target) {
    next += random() % 50 == 0 ? 1 : 0;
    if (random() % 20 == 0) continue;
    const bool owns = owned.empty() || random() % 3 != 0;
    if (owns) owned.push_back(next++);
    rows[target].push_back(owns ? owned.back() : owned[random() % owned.size()]);
    for (auto k = random() % longest; k > 0; --k)
      rows[target].push_back(static_cast<Index>(random() % 9999));
  }
  return rows;
}

FoldRows as_rows(const SourcesByTarget& given) {
  FoldRows rows{.plain = true};
  for (const auto& [target, sources] : given) {
    for (const Index source : sources) rows.sources.items.push_back({Location::field, source});
    rows.targets.items.push_back({Location::field, target});
    rows.sources.end_list();
    rows.targets.end_list();
  }
  return rows;
}

TEST(Strips, OfCopiesGiveEachTargetItsSource) {
  const SourcesByTarget given = owners_and_others(1);
  const CopyStrips plan = plan_copy_strips(as_rows(given)).value();
  SourcesByTarget found;
  for (Index target = 0; target < plan.strips.size() * strip_length; ++target) {
    const CopyStrip& strip = plan.strips[target / strip_length];
    const std::uint32_t bit = 1U << target % strip_length;
    if ((strip.near & bit) != 0)
      found[target].push_back(strip.first_near + std::popcount(strip.near & (bit - 1)));
    if ((strip.far & bit) != 0)
      found[target].push_back(plan.far[strip.first_far + std::popcount(strip.far & (bit - 1))]);
  }
  EXPECT_TRUE(found == given);
  EXPECT_LT(plan.far.size(), given.size() * 2 / 3);
}

TEST(Strips, OfFoldsGiveEachTargetItsSourcesInOrder) {
  const SourcesByTarget given = owners_and_others(6);
  const FoldStrips plan = plan_fold_strips(as_rows(given)).value();
  SourcesByTarget found;
  for (Index target = 0; target < plan.bands.size() * Band::rows; ++target) {
    const Band& band = plan.bands[target / Band::rows];
    const auto word = [&](Index k) { return plan.words.at(band.pattern + k); };
    const auto row = [&](Index k) {
      return RowWord{std::uint16_t(word(Band::row_words + k / 2) >> k % 2 * 16)};
    };
    const Index place = target % Band::rows;
    const Index strip = place / strip_length;
    if (row(place).near() != RowWord::no_near)
      found[target].push_back(band.base + word(Band::first_nears + strip) + row(place).near());
    for (unsigned k = place % strip_length == 0 ? 0 : row(place - 1).end(); k < row(place).end();
         ++k) {
      const Index far = word(Band::first_fars + strip) + k;
      EXPECT_LT(far, band.far_count);
      found[target].push_back(band.base + word(Band::far_sources + far));
    }
  }
  EXPECT_TRUE(found == given);
}

TEST(Strips, OfARegularFoldShareTheirPatterns) {
  SourcesByTarget rows;
  for (Index target = 0; target < 30'000; ++target) {
    rows[target] = {target * 3 / 2};
    if (target % 3 == 0) rows[target].push_back(50'000 + target * 3 / 2);
  }
  EXPECT_LT(plan_fold_strips(as_rows(rows)).value().words.size(), rows.size() / 10);
}

TEST(Strips, AreNotMadeOfRowsThatDoNotSuitThem) {
  EXPECT_FALSE(plan_copy_strips(as_rows(owners_and_others(2))));
  EXPECT_FALSE(plan_fold_strips(as_rows(owners_and_others(40))));
  EXPECT_FALSE(plan_fold_strips(as_rows({{0, {1}}, {1000, {2}}})));
  EXPECT_FALSE(plan_fold_strips(as_rows({{0, {1}}, {1, {}}})));
}

}  // namespace
}  // namespace seam::detail::gpu
