// A part too large for a cache, which the host reorders, and unpacks stretch by stretch.
#include <chrono>
#include <thread>

#include "gather_scatter/oracle.hpp"

namespace seam::test {
namespace {

constexpr int order = 7;
constexpr int layers = 2;
constexpr int side = 9;

// Each rank has some layers of a box that is periodic across them. Elements are numbered against
// the order of their points.
Ids slab_ids(int rank) {
  constexpr int n = order + 1;
  constexpr int width = side * order + 1;
  Ids ids;
  for (int element = 0; element < side * side * layers; ++element) {
    for (int point = 0; point < n * n * n; ++point) {
      const int x = element / (side * layers) * order + point % n;
      const int y = element / layers % side * order + point / n % n;
      const int z = (rank * layers + element % layers) * order + point / (n * n);
      ids.push_back(1 + x + width * (y + width * (z % (world_size() * layers * order))));
    }
  }
  return ids;
}

// Whole numbers, whose sums are exact in any order.
double value_at(int rank, std::size_t point) {
  return static_cast<double>((point * 7919 + static_cast<std::size_t>(rank) * 13) % 1009);
}

std::vector<double> slab_sums(const Ids& ids) {
  std::vector<double> by_id;
  for (int rank = 0; rank < world_size(); ++rank) {
    const Ids theirs = slab_ids(rank);
    for (std::size_t point = 0; point < theirs.size(); ++point) {
      const auto id = static_cast<std::size_t>(theirs[point]);
      if (id >= by_id.size()) by_id.resize(2 * id);
      by_id[id] += value_at(rank, point);
    }
  }
  std::vector<double> sums;
  sums.reserve(ids.size());
  for (const std::int64_t id : ids) sums.push_back(by_id[static_cast<std::size_t>(id)]);
  return sums;
}

TEST(LargeParts, SumAlikeWhetherMessagesComeEarlyOrLate) {
  const Rig rig;
  const Ids ids = slab_ids(world_rank());
  const std::size_t points = ids.size();
  const std::vector<double> sums = slab_sums(ids);
  Ids masked;
  for (std::size_t point = 0; point < points; point += 11) masked.push_back(std::int64_t(point));

  std::size_t width = 1;
  for (const char* path : {"route=pairwise,same_node=write", "route=crystal,same_node=off",
                           "route=pairwise,same_node=off,reduction=reproducible"}) {
    Options options = parse_options(path);
    options.send = options.receive = Path::staged;
    if (!rig.supports(options)) continue;
    GatherScatter gs = rig.gather_scatter(ids, options);
    const Mask mask = gs.mask(masked);
    for (const bool early : {true, false}) {
      width = 4 - width;
      std::vector<double> values;
      std::vector<double> expected;
      for (std::size_t k = 0; k < width * points; ++k) {
        const std::size_t component = k / points;
        const std::size_t point = k % points;
        values.push_back(double(component + 1) * value_at(world_rank(), point));
        expected.push_back(point % 11 == 0 ? 0 : double(component + 1) * sums[point]);
      }
      DeviceVector<double> u(rig, values);
      gs.prepare(Type::float64, int(width));
      if (!early && world_rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      Pending pending =
          gs.start(strided(u, int(width), points), {.mask = &mask, .stream = rig.stream()});
      if (early) {
        while (!pending.progress()) std::this_thread::yield();
        MPI_Barrier(MPI_COMM_WORLD);
      }
      pending.finish();
      EXPECT_TRUE(u.read() == expected) << path << (early ? ", early" : ", late");
    }
    width = 4 - width;
  }
}

}  // namespace
}  // namespace seam::test
