// `seam-bench peers`: the host back end beside gslib and PetscSF.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "bench/commands.hpp"
#include "bench/peers/race.hpp"
#include "tools/support/terminal.hpp"

namespace seam::bench {
namespace {

using tool::Json;

// In the order of `Work`.
const std::vector<std::string> work_names{"sum", "gather", "scatter", "flagged", "transposed"};

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

Json by_layout(const LayoutSeconds& seconds) {
  Json object;
  for (std::size_t k = 0; k < seconds.size(); ++k) object[race_layouts[k].name] = seconds[k];
  return object;
}

void add_race(Json& row, const Race& race) {
  row["points"] = race.points;
  row["floor_seconds"] = by_layout(race.floor_seconds);
  for (const Finisher& finisher : race.finishers) {
    Json& entry = row["contenders"].emplace_back();
    entry["library"] = finisher.library;
    entry["method"] = finisher.method;
    entry["verified"] = finisher.verified;
    entry["setup_seconds"] = finisher.setup_seconds;
    const auto& bytes = finisher.setup_bytes_per_point;
    entry["setup_bytes_per_point"] = bytes ? Json(*bytes) : Json();
    entry["apply_seconds"] = by_layout(finisher.apply_seconds);
  }
}

std::string race_table(const Race& race) {
  using tool::padded;
  constexpr std::size_t wide = 18;
  constexpr std::size_t narrow = 10;
  std::string text = padded("", wide);
  for (const RaceLayout& layout : race_layouts) text += padded(layout.name, wide);
  text += padded("set-up", narrow) + "bytes a point\n" + padded("floor", wide);
  for (const double seconds : race.floor_seconds) text += padded(tool::as_duration(seconds), wide);
  for (const Finisher& finisher : race.finishers) {
    text += '\n';
    text += padded(detail::concat(finisher.library, " ", finisher.method), wide);
    for (std::size_t k = 0; k < race_layouts.size(); ++k) {
      const double seconds = finisher.apply_seconds[k];
      text += padded(tool::as_duration(seconds) + " (" +
                         tool::with_decimals(seconds / race.floor_seconds[k], 2) + ")",
                     wide);
    }
    const auto& bytes = finisher.setup_bytes_per_point;
    text += padded(tool::as_duration(finisher.setup_seconds), narrow) +
            (bytes ? tool::with_decimals(*bytes, 1) : "unknown") +
            (finisher.verified ? "" : "  WRONG RESULT");
  }
  return text + "\n\n";
}

class PeersCommand final : public tool::Command {
 public:
  void declare(tool::Arguments& arguments) override {
    arguments.texts("MESH", meshes_, "Files, box:NXxNYxNZ or pipe:SIZE");
    arguments.numbers("--order", orders_, 1, mesh::max_order, "Polynomial orders");
    arguments.choice("--work", work_, work_names,
                     "What to time; the last two are sums with one unflagged copy of each id");
    arguments.choice("--interiors", interiors_, {"numbered", "zero"},
                     "The ids of element interiors: their own as in Neko, or 0 as in Nek5000");
    arguments.text("--only", only_, "Libraries or methods to run, as in seam,gslib:pairwise");
    arguments.number("--samples", samples_, 1, 10'000, "Timed batches of sums, for the median");
    arguments.number("--setups", setups_, 1, 1'000, "Timed set-ups, for the median");
    arguments.flag("--cpu-time", cpu_time_, "Count CPU time, on a core that other programs share");
    arguments.library_options();
  }

  bool run(const tool::Session& session) override {
    if (session.backend() != Backend::host) {
      detail::fail(ErrorCode::invalid_option, "peers times the host back end; local times a GPU");
    }
    const auto contenders = chosen_contenders(session);
    RaceRules rules{
        .work = static_cast<Work>(std::ranges::find(work_names, work_) - work_names.begin()),
        .interiors = interiors_ == "zero" ? mesh::Interiors::zero : mesh::Interiors::numbered,
        .samples = samples_,
        .setups = setups_,
        .threads = session.options.threads.value_or(1),
        .cpu_time = cpu_time_};
    if (cpu_time_ && (session.comm.size() > 1 || rules.threads > 1)) {
      detail::fail(ErrorCode::invalid_option,
                   "--cpu-time needs one rank and one thread, since waiting would count as work");
    }
    Json report;
    report["processor"] = processor_name();
    report["ranks"] = session.comm.size();
    report["threads"] = rules.threads;
    report["clock"] = cpu_time_ ? "cpu" : "wall";
    report["work"] = work_;
    report["interiors"] = interiors_;
    std::string text = "Work: " + work_ + ". Doubles on " +
                       tool::counted(session.comm.size(), "rank") +
                       "; three components unless scalar. In brackets: time over the floor.\n\n";
    bool verified = true;
    for (const std::string& spec : meshes_) {
      const auto share = tool::distribute_mesh(
          session, {.spec = spec, .order = *std::max_element(orders_.begin(), orders_.end())});
      const std::string name = std::filesystem::path(spec).filename();
      for (const int order : orders_) {
        rules.order = order;
        const Race race = run_race(session, share, rules, contenders);
        Json& row = report["cases"].emplace_back();
        row["mesh"] = name;
        row["order"] = order;
        add_race(row, race);
        text += detail::concat(name, ", order ", order, ", ", tool::counted(race.points, "point"),
                               "\n", race_table(race));
        for (const Finisher& finisher : race.finishers) verified &= finisher.verified;
      }
    }
    report["verified"] = verified;
    text.pop_back();
    session.report(report, text);
    return verified;
  }

 private:
  [[nodiscard]] std::vector<Contender> chosen_contenders(const tool::Session& session) const {
    auto all = seam_contenders(session.options);
#ifdef SEAM_WITH_GSLIB
    for (const Contender& contender : gslib_contenders()) all.push_back(contender);
#endif
#ifdef SEAM_WITH_PETSC
    for (const Contender& contender : petsc_contenders()) all.push_back(contender);
#endif
    if (only_.empty()) {
      // One rank sends nothing, so a library's methods are all the same.
      const auto same = [&](const Contender& a, const Contender& b) {
        return session.comm.size() == 1 && a.library == b.library;
      };
      all.erase(std::unique(all.begin(), all.end(), same), all.end());
      return all;
    }
    std::vector<Contender> chosen;
    std::istringstream names(only_);
    for (std::string name; std::getline(names, name, ',');) {
      const std::size_t before = chosen.size();
      std::string known;
      for (const Contender& contender : all) {
        const std::string full_name = contender.library + ":" + contender.method;
        if (name == contender.library || name == full_name) chosen.push_back(contender);
        known += detail::concat(" ", full_name);
      }
      if (chosen.size() > before) continue;
      detail::fail(ErrorCode::invalid_option, "--only names '", name, "', but this build has",
                   known);
    }
    return chosen;
  }

  std::vector<std::string> meshes_{"box:16"};
  std::vector<int> orders_{7};
  std::string work_ = "sum";
  std::string interiors_ = "numbered";
  std::string only_;
  int samples_ = 9;
  int setups_ = 1;
  bool cpu_time_ = false;
};

}  // namespace

std::unique_ptr<tool::Command> make_peers_command() { return std::make_unique<PeersCommand>(); }

}  // namespace seam::bench
