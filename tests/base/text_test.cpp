// The two kinds of text that the library reads: options and the tuning cache.
#include <cstdlib>

#include "backend/gpu_probe.hpp"
#include "base/settings.hpp"
#include "base/shared_library.hpp"
#include "support/rig.hpp"
#include "tuning/tune_cache.hpp"

namespace seam::test {
namespace {

TEST(Options, EveryKeyReadsAndPrints) {
  const std::string text =
      "backend=cuda,route=crystal,send=mapped,receive=direct,same_node=copy,reduction=atomic,"
      "boundary=auto,threads=3,tune_cache=/a b/c,timeout=2.5,check=on,verbose=off,"
      "ranks_per_node=4,max_sharers=9";
  const Options options = parse_options(text);
  EXPECT_EQ(to_string(options), text);
  EXPECT_EQ(options.route, Route::crystal);
  EXPECT_EQ(options.boundary, Boundary::automatic);
  EXPECT_EQ(options.timeout, 2.5);
  EXPECT_EQ(options.check, true);
  EXPECT_EQ(to_string(parse_options(" route = node ,, route=pairwise\n")), "route=pairwise");
}

TEST(Options, GpuIsTheBackEndThatWasBuilt) {
  const Backend built = detail::gpu_backend();
  const Options options = parse_options("backend=gpu");
  if (built != Backend::host) {
    EXPECT_EQ(options.backend, built);
  } else {
    EXPECT_TRUE(fails(ErrorCode::unavailable, {"this build has no"},
                      [&] { GatherScatter(MPI_COMM_WORLD, {}, options); }));
  }
}

TEST(Options, AutomaticThreadsFollowOpenMp) {
  auto* const set_threads = detail::find_function<void(int)>(RTLD_DEFAULT, "omp_set_num_threads");
  if (set_threads != nullptr) set_threads(5);
  EXPECT_EQ(parse_options("threads=auto").threads, set_threads != nullptr ? 5 : 1);
}

TEST(Options, AMistakeListsWhatIsValid) {
  const auto refuses = [](const char* text, const std::vector<std::string>& words) {
    return fails(ErrorCode::invalid_option, words, [&] { detail::resolve(parse_options(text)); });
  };
  EXPECT_TRUE(refuses("rout=node", {"\"rout\"", "backend, route"}));
  EXPECT_TRUE(refuses("route=fast", {"\"fast\"", "auto, pairwise, crystal, node"}));
  EXPECT_TRUE(refuses("check", {"key=value"}));
  EXPECT_TRUE(refuses("threads=2x", {"threads"}));
  EXPECT_TRUE(refuses("timeout=nan", {"seconds"}));
  EXPECT_TRUE(refuses("send=nccl,receive=staged", {"both"}));
  EXPECT_TRUE(refuses("send=direct,receive=nvshmem", {"nvshmem sets both", "direct"}));
  EXPECT_TRUE(refuses("send=nccl,receive=nvshmem", {"nccl sets both", "nvshmem"}));
}

TEST(Options, TheEnvironmentFillsGapsButNeverTheBackEnd) {
  setenv("SEAM_OPTIONS", "backend=cuda,route=node,reduction=atomic,receive=nccl", 1);
  const detail::Settings settings = detail::resolve({.route = Route::crystal});
  EXPECT_EQ(settings.backend, Backend::host);
  EXPECT_EQ(settings.route, Route::crystal);
  EXPECT_EQ(settings.reduction, Reduction::atomic);
  EXPECT_EQ(settings.send, Path::nccl);
  EXPECT_EQ(detail::resolve({.send = Path::staged}).receive, Path::automatic);
  setenv("SEAM_OPTIONS", "route=scenic", 1);
  EXPECT_TRUE(
      fails(ErrorCode::invalid_option, {"SEAM_OPTIONS", "scenic"}, [] { detail::resolve({}); }));
  unsetenv("SEAM_OPTIONS");
}

// Every later release must read this text whole.
TEST(TuneCache, VersionOneReads) {
  const std::string key =
      "pattern=1234,word_bytes=8,nodes=5678,operation=apply/ordered,ranks=2,backend=cuda,"
      "device=NVIDIA_H100,candidates=9012";
  const std::string choice = "route=pairwise,send=mapped,receive=mapped,same_node=write";
  const std::string clean = "seam-tune-cache 1\n" + key + " " + choice + "\n";
  const std::string edited =
      "\xEF\xBB\xBFseam-tune-cache 1 \r\n\r\n" + key + "\t" + choice + " \r\n\1 2\r\ncut";
  for (const std::string& text : {clean, edited}) {
    const detail::TuneCache cache = detail::parse_tune_cache(text);
    EXPECT_EQ(cache.choices, (std::map<std::string, std::string>{{key, choice}}));
  }
  EXPECT_EQ(detail::with_choice("", key, choice), clean);
  EXPECT_EQ(detail::with_choice(clean, key, choice), clean);
}

}  // namespace
}  // namespace seam::test
