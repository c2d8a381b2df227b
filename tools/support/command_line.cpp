// The only file that includes CLI11.
#include "tools/support/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <seam/capabilities.hpp>

#include "base/settings.hpp"

namespace seam::tool {
namespace {

using detail::concat;
using detail::fail;

/// Every argument arrives as text, which spares CLI11's conversions and gives messages in one
/// voice.
CLI::Option* add_argument(CLI::App& app, const std::string& name, const std::string& help,
                          const std::function<void(const std::string&)>& take) {
  const auto take_all = [name, take](const CLI::results_t& values) {
    for (const std::string& value : values) {
      // CLI11 takes the next word for the value, whatever it is.
      if (name.starts_with('-') && value.starts_with("--")) {
        fail(ErrorCode::invalid_argument, name, " needs a value, but ", value, " follows it");
      }
      take(value);
    }
    return true;
  };
  return app.add_option(name, take_all, help)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

int number_in_range(const std::string& name, const std::string& text, int least, int most) {
  int number = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end || number < least || number > most) {
    fail(ErrorCode::invalid_argument, name, " takes a whole number from ", least, " to ", most,
         ", not \"", text, "\"");
  }
  return number;
}

/// Binds a list, whose default the first value given replaces.
template <class T, class Convert>
CLI::Option* add_list(CLI::App& app, const std::string& name, std::vector<T>& target,
                      const std::string& help, const Convert& convert) {
  const auto take_all = [&target, convert](const CLI::results_t& values) {
    target.clear();
    for (const std::string& value : values) target.push_back(convert(value));
    return true;
  };
  return app.add_option(name, take_all, help)
      ->expected(1, -1)
      ->allow_extra_args(!name.starts_with('-'));
}

bool is_switch(const detail::OptionHelp& option) { return option.values == "off, on"; }

/// The option's flag, and its spelling with underscores if that differs.
std::vector<std::string> flags_of(const detail::OptionHelp& option) {
  const std::string plain = concat("--", option.key);
  std::string dashed = plain;
  std::replace(dashed.begin(), dashed.end(), '_', '-');
  if (dashed == plain) return {plain};
  return {dashed, plain};
}

bool is_switch_flag(const std::string& word) {
  return std::ranges::any_of(detail::option_help(), [&](const detail::OptionHelp& option) {
    return is_switch(option) && std::ranges::count(flags_of(option), word) > 0;
  });
}

/// The arguments, last first as CLI11 wants them. A switch takes the next word only if that is one
/// of its values, which CLI11 cannot express, so `--check off` becomes `--check=off`, and a bare
/// `--check` becomes `--check=on`.
std::vector<std::string> words_to_parse(int argc, char** argv) {
  std::vector<std::string> words;
  bool flags_ended = false;
  for (int k = 1; k < argc; ++k) {
    std::string& word = words.emplace_back(argv[k]);
    flags_ended |= word == "--";
    if (flags_ended || !is_switch_flag(word)) continue;
    const std::string_view next = k + 1 < argc ? argv[k + 1] : "";
    word += concat("=", next == "on" || next == "off" ? argv[++k] : "on");
  }
  std::ranges::reverse(words);
  return words;
}

}  // namespace

void Arguments::flag(const std::string& name, bool& target, const std::string& help) {
  app_.add_flag_callback(name, [&target] { target = true; }, help);
}

void Arguments::text(const std::string& name, std::string& target, const std::string& help) {
  add_argument(app_, name, help, [&target](const std::string& value) { target = value; })
      ->type_name("TEXT")
      ->default_str(target);
}

void Arguments::texts(const std::string& name, std::vector<std::string>& target,
                      const std::string& help) {
  add_list(app_, name, target, help, [](const std::string& value) {
    return value;
  })->type_name("TEXT");
}

void Arguments::words(const std::string& name, std::vector<std::string>& target,
                      const std::string& help) {
  add_list(app_, name, target, help, [](const std::string& value) { return value; })
      ->delimiter(',')
      ->type_name("WORD,WORD");
}

void Arguments::choice(const std::string& name, std::string& target,
                       const std::vector<std::string>& choices, const std::string& help) {
  const std::string listed = CLI::detail::join(choices, "|");
  add_argument(app_, name, help,
               [=, &target](const std::string& value) {
                 if (std::find(choices.begin(), choices.end(), value) == choices.end()) {
                   fail(ErrorCode::invalid_argument, name, " takes ", listed, ", not \"", value,
                        "\"");
                 }
                 target = value;
               })
      ->type_name(listed)
      ->default_str(target);
}

void Arguments::number(const std::string& name, int& target, int least, int most,
                       const std::string& help) {
  add_argument(app_, name, help,
               [=, &target](const std::string& value) {
                 target = number_in_range(name, value, least, most);
               })
      ->type_name("N")
      ->default_str(target >= least && target <= most ? concat(target) : "");
}

void Arguments::numbers(const std::string& name, std::vector<int>& target, int least, int most,
                        const std::string& help) {
  add_list(app_, name, target, help,
           [=](const std::string& value) { return number_in_range(name, value, least, most); })
      ->delimiter(',')
      ->type_name("N,N")
      ->default_str(CLI::detail::join(target, ","));
}

void Arguments::shape(const std::string& name, std::array<int, 4>& target, int least, int most,
                      const std::string& help) {
  add_argument(app_, name, help, [=, &target](const std::string& value) {
    const std::vector<std::string> parts = CLI::detail::split(value, 'x');
    if (parts.size() != target.size() || value.ends_with('x')) {
      fail(ErrorCode::invalid_argument, name, " ", value, " is not of the form 2x2x4x8");
    }
    for (std::size_t k = 0; k < target.size(); ++k) {
      target[k] = number_in_range(concat("each part of ", name), parts[k], least, most);
    }
  })->type_name("NxNxNxN");
}

void Arguments::require(const std::string& name) {
  app_.get_option(name)->required()->default_str("");
}

void Arguments::library_options() {
  for (const detail::OptionHelp& option : detail::option_help()) {
    const auto set = [&options = options_, option](const std::string& value) {
      detail::set_option(options, option.key, value);
    };
    add_argument(app_, CLI::detail::join(flags_of(option)), std::string(option.meaning), set)
        ->type_name(concat("{", option.values, "}"))
        ->group("Library options");
  }
}

Invocation parse_command_line(int argc, char** argv, const char* name, const char* summary,
                              std::initializer_list<Subcommand> subcommands) {
  Invocation invocation;
  CLI::App app(summary, name);
  app.set_version_flag("--version", concat(name, " ", version()));
  app.require_subcommand(0, 1);

  std::vector<std::unique_ptr<Command>> commands;
  for (const Subcommand& subcommand : subcommands) {
    Arguments arguments(*app.add_subcommand(subcommand.name, subcommand.summary),
                        invocation.options);
    arguments.flag("--json", invocation.json, "Print one JSON object instead of the report");
    commands.emplace_back(subcommand.make())->declare(arguments);
  }

  try {
    app.parse(words_to_parse(argc, argv));
  } catch (const CLI::CallForVersion&) {
    return {.answer = app.version() + "\n"};
  } catch (const CLI::CallForHelp&) {
    return {.answer = app.help()};
  } catch (const CLI::ParseError& error) {
    fail(ErrorCode::invalid_argument, error.what(), "; see --help");
  }

  for (std::size_t k = 0; k < commands.size(); ++k) {
    if (app.got_subcommand(subcommands.begin()[k].name))
      invocation.command = std::move(commands[k]);
  }
  if (!invocation.command) invocation.answer = app.help();
  return invocation;
}

}  // namespace seam::tool
