// FoldKernel against the oracle.
#include <array>

#include "base/hash.hpp"
#include "kernels/kernels.hpp"
#include "kernels/samples.hpp"
#include "support/device.hpp"

namespace seam::test::kernels {
namespace {

using namespace detail;

struct RowKind {
  std::size_t rows;
  std::size_t sources;
  std::size_t targets;
  /// All such rows use the same segments and divisor, as the points of one face do.
  bool alike = true;
  /// The first target is the first source, as when a sum is taken in place.
  bool in_place = false;
};

/// Makes rows in which no location occurs twice, except within a row that is in place.
class RowMaker {
 public:
  explicit RowMaker(const std::vector<RowKind>& kinds) {
    std::vector<std::size_t> kind_of_row;
    for (std::size_t k = 0; k < kinds.size(); ++k) {
      kind_of_row.insert(kind_of_row.end(), kinds[k].rows, k);
      extent += kinds[k].rows * (kinds[k].sources + kinds[k].targets);
    }
    unused_ = shuffled(extent, random_);
    for (const Index row : shuffled(kind_of_row.size(), random_)) {
      const RowKind& kind = kinds[kind_of_row[row]];
      add_row(kind, kind.alike ? kind_of_row[row] : random_());
    }
  }

  FoldRows rows;
  std::size_t extent = 0;  ///< Of the field and of each segment.

 private:
  void add_row(const RowKind& kind, std::uint64_t seed) {
    std::minstd_rand choices(Random{seed}());
    const auto fresh = [&] {
      const auto segment = std::uint32_t(choices() % (std::size_t{2} * SampleSegments::count));
      const Location at{segment < SampleSegments::count ? segment : Location::field,
                        unused_.back()};
      unused_.pop_back();
      return at;
    };
    for (std::size_t k = 0; k < kind.sources; ++k) rows.sources.items.push_back(fresh());
    for (std::size_t k = 0; k < kind.targets; ++k) {
      const bool same = kind.in_place && k == 0;
      rows.targets.items.push_back(same ? rows.sources.items[rows.sources.offsets.back()]
                                        : fresh());
    }
    rows.sources.end_list();
    rows.targets.end_list();
    rows.divisors.push_back(choices() % 8);
  }

  Random random_{3};
  std::vector<Index> unused_;
};

/// Rows of the three kinds for which a back end may have a faster form.
struct PlainRows {
  enum Kind { gather, scatter, long_rows };

  explicit PlainRows(Kind kind) {
    Random random{5};
    rows.plain = true;
    Index next = 0;  // The source that follows the last one that was near.
    for (Index target = 0; target < (kind == long_rows ? 45 : 2500); ++target) {
      if (random() % 16 == 0) continue;
      const std::size_t sources = kind == scatter  ? 1
                                  : kind == gather ? 1 + random() % 3 * (random() % 5)
                                                   : random() % 200;
      for (std::size_t k = 0; k < sources; ++k) {
        next += random() % 40 == 0 ? 1 : 0;
        const bool near = kind == long_rows || (k == 0 && random() % 4 != 0);
        rows.sources.items.push_back({Location::field, near ? next++ : Index(random() % extent)});
      }
      for (Index k = 0; k < (kind == long_rows ? target % 7 * 16 : 1); ++k) {
        rows.targets.items.push_back({Location::field, k * 45 + target});
      }
      rows.sources.end_list();
      rows.targets.end_list();
      rows.divisors.push_back(sources);
    }
  }

  FoldRows rows;
  std::size_t extent = 9000;
};

/// Rows in place, as flagged ids and planar averages give them. A row's points lie `apart`.
/// Three rows have `outliers` more.
struct RowsInPlace {
  RowsInPlace(Index apart, Index longest, Index outliers)
      : extent(std::size_t{apart} * (longest + outliers)) {
    Random random{6};
    rows.plain = true;
    rows.points_in_place = extent;
    for (Index first = 0; first < apart; ++first) {
      const auto length = static_cast<Index>(1 + random() % longest) + (first < 3 ? outliers : 0);
      for (Index k = 0; k < length; ++k) {
        if (random() % 3 != 0) rows.sources.items.push_back({Location::field, first + k * apart});
        if (random() % 3 != 0) rows.targets.items.push_back({Location::field, first + k * apart});
      }
      rows.sources.end_list();
      rows.targets.end_list();
      rows.divisors.push_back(rows.sources[first].size());
    }
  }

  FoldRows rows;
  std::size_t extent;
};

/// The rows of an action, on random groups among every `spacing`-th point.
struct ActionRows {
  enum Kind { gather, scatter, flagged, transposed, ignoring_flags };

  ActionRows(Kind kind, Index points, Index spacing) : extent(std::size_t{points} * spacing) {
    Random random{7};
    const Lists<Location> groups = sort_into_lists<Location>(points / 2, [&](const auto& add) {
      for (Index k = 0; k < points; ++k) {
        add(k < points / 2 ? k : mix(k) % (points / 2), {Location::field, k * spacing});
      }
    });
    rows.plain = true;
    rows.points_in_place = kind >= flagged ? extent : 0;
    for (Index group = 0; group < groups.size(); ++group) {
      const Location owner = kind >= flagged ? groups[group][random() % groups[group].size()]
                                             : Location{Location::field, group};
      const auto add = [&](Lists<Location>& side, bool owner_alone) {
        for (const Location at : owner_alone ? std::span(&owner, 1) : groups[group])
          side.items.push_back(at);
        side.end_list();
      };
      add(rows.sources, kind == scatter || kind == flagged);
      add(rows.targets, kind == gather || kind == transposed);
      rows.divisors.push_back(rows.sources[group].size());
    }
  }

  FoldRows rows;
  std::size_t extent;
};

class PlannedFold {
 public:
  template <class Made>
  explicit PlannedFold(const Made& made, int threads = 1)
      : device_(test_device(threads)),
        extent_(made.extent),
        rows_(made.rows),
        kernel_(device_->kernels().plan_fold(rows_)) {}

  /// With `apart`, targets lie in another field, with a `further_gap`, and in other segments.
  void check(const Reducer& reducer, const Shape& shape, Masking masking, Values kind, bool apart,
             std::size_t further_gap = 1) {
    Shape wider = shape;
    wider.gap += further_gap;
    const std::size_t extent_apart = apart ? extent_ : 0;
    const int components = shape.components();
    SampleField from(*device_, reducer.scalar, shape, extent_, kind, random_);
    SampleField other_field(*device_, reducer.scalar, wider, extent_apart, kind, random_);
    SampleSegments inbox(*device_, reducer.scalar, components, extent_, kind, random_);
    SampleSegments other_box(*device_, reducer.scalar, components, extent_apart, kind, random_);
    SampleField& to = apart ? other_field : from;
    SampleSegments& outbox = apart ? other_box : inbox;
    const SampleMask mask(*device_, masking, shape, extent_, random_);
    const Buffer scratch(
        *device_, kernel_->scratch_words() * std::size_t(components) * bytes_of(reducer.scalar));

    const OwnedStream stream(*device_);
    for (std::size_t k = 0; k < from.parts().size(); ++k) {
      kernel_->run({{reducer, inbox.places(), outbox.places(), mask.bits,
                     reducer.sorted ? scratch.data() : nullptr},
                    from.parts()[k],
                    to.parts()[k]},
                   stream);
    }
    device_->synchronize(stream);

    std::vector<Bits> values;
    for (int c = 0; c < components; ++c) {
      for (std::size_t r = 0; r < rows_.sources.size(); ++r) {
        values.clear();
        for (const Location at : rows_.sources[r]) {
          values.push_back(at.segment == Location::field ? from.at(at.index, c) : inbox.at(at, c));
        }
        const Bits result =
            expected_fold(reducer, values, rows_.divisors.empty() ? 0 : rows_.divisors[r]);
        for (const Location at : rows_.targets[r]) {
          if (at.segment == Location::field) {
            to.at(at.index, c) = mask.holds(at.index, c) ? 0 : result;
          } else {
            outbox.at(at, c) = result;
          }
        }
      }
    }
    for (const Mirror* mirror : std::array<const Mirror*, 4>{&from, &to, &inbox, &outbox}) {
      ASSERT_TRUE(mirror->is_as_expected()) << describe(reducer) << ", " << shape.name
                                            << ", masking " << int(masking) << ", apart " << apart;
    }
  }

  void check_all_reducers(std::size_t shapes_each) {
    std::size_t turn = 0;
    for (const Reducer& reducer : all_reducers({Combine::replace})) {
      for (std::size_t k = 0; k < shapes_each; ++k, ++turn) {
        check(reducer, shapes[turn % shapes.size()], Masking(random_() % 3), Values(turn % 2),
              random_() % 2 == 0);
      }
    }
  }

 private:
  std::shared_ptr<Device> device_;
  std::size_t extent_;
  FoldRows rows_;
  std::unique_ptr<FoldKernel> kernel_;
  Random random_{4};
};

/// Each small count of sources with each small count of targets.
std::vector<RowKind> short_rows(std::size_t rows, bool alike) {
  std::vector<RowKind> kinds;
  for (std::size_t sources = 0; sources <= 4; ++sources) {
    for (std::size_t targets = 0; targets <= 4; ++targets) {
      kinds.push_back({rows, sources, targets, alike});
    }
    if (sources > 0) kinds.push_back({rows, sources, 2, alike, true});
  }
  return kinds;
}

TEST(FoldKernel, EveryReducerAndLayout) {
  PlannedFold(RowMaker(short_rows(7, true))).check_all_reducers(shapes.size());
}

TEST(FoldKernel, RowsThatAreAllDifferent) {
  PlannedFold(RowMaker(short_rows(12, false))).check_all_reducers(1);
}

TEST(FoldKernel, LongRows) {
  std::vector<RowKind> kinds{{2, 300, 1}, {1, 1, 200}, {1, 129, 65, true, true}};
  for (const std::size_t length : {7, 8, 9, 15, 16, 17, 32, 33, 64, 65}) {
    kinds.push_back({2, length, 1 + length % 3});
  }
  PlannedFold(RowMaker(kinds)).check_all_reducers(1);
}

TEST(FoldKernel, SortsAVeryLongRow) {
  PlannedFold(RowMaker({{1, 50000, 2}}))
      .check({.sorted = true}, shapes[0], Masking::none, Values::rounding, false);
}

TEST(FoldKernel, NoDivisorsMeanNoDivision) {
  RowMaker made(short_rows(3, true));
  made.rows.divisors.clear();
  PlannedFold(made).check({.average = true}, shapes[1], Masking::none, Values::special, false);
}

TEST(FoldKernel, ManyRowsOnSeveralThreads) {
  PlannedFold fold(RowMaker({{20000, 1, 2}, {12000, 2, 1}, {3000, 3, 2}, {9, 40, 1}}), 3);
  fold.check({.average = true, .sorted = true}, shapes[0], Masking::shared, Values::rounding,
             false);
}

TEST(FoldKernel, PlainRowsOfEachKind) {
  for (const auto kind : {PlainRows::gather, PlainRows::scatter, PlainRows::long_rows}) {
    PlannedFold fold{PlainRows(kind)};
    std::size_t turn = 0;
    for (const Reducer& reducer : all_reducers({})) {
      if (reducer.sorted) continue;
      ++turn;
      fold.check(reducer, shapes[turn % shapes.size()], Masking::none, Values(turn % 2), true);
    }
  }
}

TEST(FoldKernel, RowsInPlace) {
  for (const auto& [apart, longest, outliers] :
       {std::array<Index, 3>{2000, 5, 0}, {640, 12, 0}, {12, 1000, 0}, {150, 12, 140}}) {
    PlannedFold fold{RowsInPlace(apart, longest, outliers)};
    std::size_t turn = apart;
    for (const Reducer& reducer : all_reducers({})) {
      if (reducer.sorted) continue;
      ++turn;
      fold.check(reducer, shapes[turn % shapes.size()], Masking::none, Values(turn % 2), false);
    }
  }
}

constexpr std::array action_kinds{ActionRows::gather, ActionRows::scatter, ActionRows::flagged,
                                  ActionRows::transposed, ActionRows::ignoring_flags};

TEST(FoldKernel, ActionsOnDenseFields) {
  for (const auto kind : action_kinds) {
    // The second is large enough to prefetch, and the third to share among threads.
    for (const auto& [points, spacing] :
         {std::pair<Index, Index>{700, 1}, {8400, 64}, {34000, 1}}) {
      PlannedFold fold(ActionRows(kind, points, spacing), points > 30000 ? 3 : 1);
      for (std::size_t k = 0; k < (points < 1000 ? 8 : 1); ++k) {
        const Reducer reducer{k / 2 % 2 == 0 ? Scalar::float64 : Scalar::float32, Combine::sum,
                              k >= 4};
        fold.check(reducer, shapes[k % 2], Masking::none, Values::special,
                   kind < ActionRows::flagged, 0);
      }
    }
  }
}

TEST(FoldKernel, ScatterBeyondTheCache) {
  PlannedFold fold(ActionRows(ActionRows::scatter, 1'400'000, 1));
  for (const Scalar scalar : {Scalar::float32, Scalar::float64})
    fold.check({scalar}, shapes[1], Masking::none, Values::special, true, 0);
}

TEST(FoldKernel, NoRows) {
  PlannedFold(RowMaker({})).check({}, shapes[1], Masking::none, Values::rounding, true);
}

}  // namespace
}  // namespace seam::test::kernels
