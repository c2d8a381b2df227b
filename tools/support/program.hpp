// The frame of `seam` and `seam-bench`: arguments, MPI's lifetime, the choice of GPU, and errors.
//
// A subcommand is a Command, listed in its program's `main`:
//
//     return run_program(argc, argv, "seam", "...", {{"run", "Sums on a mesh", make_run_command}});
#pragma once

#include <array>
#include <functional>
#include <initializer_list>
#include <memory>
#include <nlohmann/json.hpp>
#include <seam/options.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "backend/device.hpp"
#include "base/communicator.hpp"

namespace CLI {
class App;
}

namespace seam::tool {

/// Members keep their order. A reference to one lasts until its parent gains another.
using Json = nlohmann::ordered_json;

/// Declares a command's arguments without the compile time of CLI11's header. A name without
/// dashes is positional. Targets hold their defaults, and must live as long as the command.
class Arguments {
 public:
  Arguments(CLI::App& app, Options& options) : app_(app), options_(options) {}

  void flag(const std::string& name, bool& target, const std::string& help);
  void text(const std::string& name, std::string& target, const std::string& help);
  void texts(const std::string& name, std::vector<std::string>& target, const std::string& help);
  /// Separated by commas.
  void words(const std::string& name, std::vector<std::string>& target, const std::string& help);
  void choice(const std::string& name, std::string& target, const std::vector<std::string>& choices,
              const std::string& help);
  void number(const std::string& name, int& target, int least, int most, const std::string& help);
  /// Separated by commas.
  void numbers(const std::string& name, std::vector<int>& target, int least, int most,
               const std::string& help);
  /// A number for each of x, y, z and t, as in 1x1x2x4.
  void shape(const std::string& name, std::array<int, 4>& target, int least, int most,
             const std::string& help);

  /// Makes an argument that is already declared compulsory.
  void require(const std::string& name);

  /// Adds a flag for every key of seam::Options. They arrive in `Session::options`.
  void library_options();

 private:
  CLI::App& app_;
  Options& options_;
};

/// What a running command works with.
struct Session {
  const detail::Communicator& comm;  ///< All ranks.
  Options options{};  ///< If `backend` names a GPU, this rank's is already the current one.
  bool json = false;
  std::shared_ptr<detail::Device>
      kokkos{};  ///< Set under `--backend kokkos`, for a handle to take.

  [[nodiscard]] bool is_root() const { return comm.rank() == 0; }
  [[nodiscard]] Backend backend() const { return options.backend.value_or(Backend::host); }

  /// Collective. The device that the options name, for a handle to take.
  [[nodiscard]] std::shared_ptr<detail::Device> make_device() const;

  /// Collective. Rank 0 runs `step`; if that throws, all ranks do.
  void on_root(const std::function<void()>& step) const;

  /// Rank 0 prints `object` under --json, and otherwise `text`, which ends in a newline.
  void report(const Json& object, std::string_view text) const;

  /// Rank 0 shows `step` on the terminal, if there is one, until the next step or the report.
  void progress(std::string_view step) const;
};

class Command {
 public:
  virtual ~Command() = default;
  /// --json is there already.
  virtual void declare(Arguments& arguments) = 0;
  /// Collective. False on any rank means that a check failed, and the exit status is 1. An
  /// exception, on some ranks or on all, becomes one line on standard error and the status 2.
  virtual bool run(const Session& session) = 0;
};

struct Subcommand {
  const char* name;
  const char* summary;
  std::unique_ptr<Command> (*make)();
};

/// Returns the exit status.
int run_program(int argc, char** argv, const char* name, const char* summary,
                std::initializer_list<Subcommand> subcommands);

/// Collective. Deals the node's GPUs, if it has any, to its ranks in turn.
void select_node_gpu(const detail::Communicator& comm);

}  // namespace seam::tool
