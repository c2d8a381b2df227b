// Every command of seam-bench and its flags, from outside. The program checks each sum itself, so
// these tests check that it ran the case that was asked for.
#include "tool/launch.hpp"

namespace seam::test {
namespace {

Launch seam_bench(int ranks, const std::string& arguments) {
  return launch(ranks, "'" SEAM_BENCH "' " + arguments + " --json");
}

void expect_verified(const Launch& run, std::initializer_list<const char*> parts) {
  EXPECT_EQ(run.status, 0) << testing::PrintToString(run.errors);
  EXPECT_EQ(run.output.find("\"verified\":false"), run.output.npos) << run.output;
  EXPECT_NE(run.output.find("\"verified\":true"), run.output.npos) << run.output;
  for (const char* part : parts) {
    EXPECT_NE(run.output.find(part), run.output.npos) << part << " is not in\n" << run.output;
  }
}

TEST(Bench, LocalIsTheDefaultCommand) {
  const Launch run = seam_bench(1, "box:3x2x2 --order 1,3 --type int32 --random-ids --samples 1");
  expect_verified(run, {R"("points":96,"type":"int32")", R"("points":768,"type":"int32")",
                        R"("random_ids":true)"});
}

TEST(Bench, LocalTakesEveryVariantAtOnce) {
  const Launch run = seam_bench(1,
                                "local pipe:1 --order 2 --type float32 --components 3 --layout "
                                "separate --average --mask --shuffle --samples 1");
  expect_verified(run, {R"("type":"float32","components":3,"layout":"separate","average":true)",
                        R"("shuffled":true)"});
  EXPECT_GT(std::stoi(run["masked_points"]), 0);
}

TEST(Bench, APathGivenToExchangeAppliesToItsTunedRow) {
  const Launch run = seam_bench(2, "exchange --words 1,300 --receive staged --same-node off");
  expect_verified(run, {R"("words":1,)", R"("words":300,)", "send=mapped,receive=mapped",
                        R"("nccl":{"unavailable")"});
  const std::string tuned_row = run.output.substr(run.output.rfind("\"auto\":"));
  EXPECT_NE(tuned_row.find("receive=staged,same_node=off"), tuned_row.npos) << tuned_row;
}

TEST(Bench, CallsAreTimedWithoutEachPart) {
  const std::initializer_list<const char*> parts{
      "without_packing_seconds", "without_copies_seconds", "without_messages_seconds",
      "without_local_work_seconds", "hidden_fraction"};
  expect_verified(seam_bench(1, "exchange --words 8 --parts"), parts);
  expect_verified(seam_bench(2, "overlap box:2x2x2 --order 2"), parts);
}

TEST(Bench, LatticeTimesTheTypesAskedFor) {
  const Launch both = seam_bench(2, "lattice --extents 2x2x2x4 --forced 1 --tuned-only");
  expect_verified(both, {R"("float32":{)", R"("float64":{)"});
  EXPECT_EQ(both.output.find("policies"), both.output.npos);

  const Launch one = seam_bench(1, "lattice --extents 2x2x2x2 --type float64");
  expect_verified(one, {R"("float64":{)", R"("same_node=write":{"per_dimension")"});
  EXPECT_EQ(one.output.find("float32"), one.output.npos);
}

TEST(Bench, PeersRunsWithARankLeftEmpty) {
  for (const std::string flags : {"", "--interiors zero --setups 2"}) {
    const Launch run = seam_bench(3, "peers box:2x1x1 pipe:1 --order 2,5 --samples 1 " + flags);
    expect_verified(run, {R"("mesh":"box:2x1x1")", R"("mesh":"pipe:1")", R"("order":5)"});
  }
}

TEST(Bench, BadArgumentsAreNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"lattice --extents 4,4,4,4", "--extents 4,4,4,4 is not of the form"},
      {"lattice --extents 4x4x4x4x", "--extents 4x4x4x4x is not of the form"},
      {"lattice --extents 4x0x4x4", "each part of --extents takes a whole number from 2"},
      {"lattice --type int32", "--type takes float32|float64"},
      {"overlap", "one rank exchanges nothing"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_TRUE(seam_bench(1, arguments).refused(cause)) << arguments;
  }
}

}  // namespace
}  // namespace seam::test
