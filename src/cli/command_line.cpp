#include "cli/command_line.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "base/fail.h"
#include "base/version.h"
#include "cli/output_file.h"
#include "report/text/terminal.h"

namespace sizediff {
namespace {

constexpr std::size_t kHelpIndent = 26;

// The help is laid out here, as CLI11's versions each do it their own way.
std::string help_entry(const std::string& term, const std::string& help) {
  const std::string lead = fmt::format("  {:<{}}", term, kHelpIndent - 2);
  if (term.size() + 4 <= kHelpIndent) return paragraph(help, {}, Ink::Plain, kHelpIndent, lead);
  return fmt::format("  {}\n{}", term, paragraph(help, {}, Ink::Plain, kHelpIndent));
}

std::vector<std::string> each_of(const std::string& flags) {
  const std::size_t comma = flags.find(',');
  if (comma == std::string::npos) return {flags};
  return {flags.substr(0, comma), flags.substr(comma + 1)};
}

}  // namespace

struct CommandLine::State {
  CLI::App app;
  Usage usage;
  std::optional<std::vector<std::string>> words;
  std::string synopsis;
  std::string entries;

  void declare(const Usage::Entry& entry) {
    const bool both = !entry.flags.empty() && !entry.value_name.empty();
    entries += help_entry(
        fmt::format("{}{}{}", fmt::join(entry.flags, ", "), both ? " " : "", entry.value_name),
        entry.help);
    usage.entries.push_back(entry);
  }

  CLI::Option* add(const std::string& flags, const Usage::Entry& entry, const Take& take) {
    declare(entry);
    const CLI::callback_t take_all = [take](const CLI::results_t& values) {
      for (const std::string& value : values) take(value);
      return true;
    };
    return app.add_option(flags, take_all, "");
  }

  CLI::Option* add_argument(const std::string& argument, const std::string& term,
                            const std::string& help, const Take& take) {
    synopsis += " " + term;
    return add(argument, {{}, term, help}, take)->required();
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    fail("{}\nUsage: {} [OPTIONS]. For more, run `{} --help`.", problem, synopsis, usage.name);
  }
};

CommandLine::CommandLine(const std::string& name, const std::string& summary)
    : state_(std::make_unique<State>()) {
  state_->usage = {name, summary};
  state_->synopsis = name;
  state_->app.allow_extras();
}

CommandLine::CommandLine(const std::string& name, const std::string& summary,
                         std::vector<std::string> arguments)
    : CommandLine(name, summary) {
  state_->words = std::move(arguments);
}

CommandLine::~CommandLine() = default;

void CommandLine::argument(const std::string& name, const std::string& help, std::string& value) {
  state_->add_argument(name, name, help, [&value](const std::string& given) { value = given; });
}

void CommandLine::arguments(const std::string& name, const std::string& help,
                            std::vector<std::string>& values) {
  const Take take = [&values](const std::string& given) { values.push_back(given); };
  state_->add_argument(name, name + "...", help, take)->expected(1, -1)->allow_extra_args();
}

void CommandLine::optional_arguments(const std::string& name, const std::string& help,
                                     std::vector<std::string>& values) {
  const Take take = [&values](const std::string& given) { values.push_back(given); };
  state_->add_argument(name, "[" + name + "...]", help, take)
      ->required(false)
      ->expected(1, -1)
      ->allow_extra_args();
}

void CommandLine::option(const std::string& flags, const std::string& value_name,
                         const std::string& help, const Take& take) {
  state_->add(flags, {each_of(flags), value_name, help}, take)->take_last();
}

void CommandLine::option(const std::string& flags, const std::string& value_name,
                         const std::string& help, std::optional<std::string>& value) {
  option(flags, value_name, help, [&value](const std::string& given) { value = given; });
}

void CommandLine::repeated_option(const std::string& flags, const std::string& value_name,
                                  const std::string& help, const Take& take) {
  state_->add(flags, {each_of(flags), value_name, help}, take)->take_all();
}

void CommandLine::number_option(const std::string& flags, const std::string& help,
                                std::uint64_t least,
                                const std::function<void(std::uint32_t)>& take) {
  option(flags, "N", help, [=](const std::string& given) {
    std::uint32_t number = 0;
    const char* end = given.data() + given.size();
    const auto [stop, error] = std::from_chars(given.data(), end, number);
    if (error != std::errc() || stop != end || number < least) {
      fail("{} takes a whole number from {} up, not '{}'.", flags.substr(flags.find("--")), least,
           given);
    }
    take(number);
  });
}

void CommandLine::flag(const std::string& flags, const std::string& help,
                       const std::function<void()>& take) {
  state_->declare({each_of(flags), "", help});
  state_->app.add_flag_callback(flags, take);
}

void CommandLine::heading(const std::string& title) { state_->entries += "\n" + title + ":\n"; }

void CommandLine::footer(const std::string& text) { state_->usage.footer += "\n" + text; }

bool CommandLine::parse() {
  State& state = *state_;
  state.declare({{"-h", "--help"}, "", "Print this help"});
  state.declare({{"--version"}, "", "Print the version"});
  if (!state.words) return false;
  if (std::count(state.words->begin(), state.words->end(), "--version") > 0) {
    write_output("-", fmt::format("sizediff {}\n", version()));
    return false;
  }
  std::string problem;
  try {
    std::vector<std::string> reversed(state.words->rbegin(), state.words->rend());
    state.app.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    write_output("-",
                 fmt::format("{}\nUsage: {} [OPTIONS]\n\n{}{}", paragraph(state.usage.summary, {}),
                             state.synopsis, state.entries, state.usage.footer));
    return false;
  } catch (const CLI::ParseError& error) {
    problem = error.what();
    // "--by: 1 required  missing"
    if (const std::size_t end = problem.find(": 1 required"); end != std::string::npos) {
      problem = problem.substr(0, end) + " needs a value";
    }
  }
  for (const std::string& word : state.app.remaining()) {
    if (word == "--") continue;
    state.refuse(word.size() > 1 && word[0] == '-'
                     ? fmt::format("unknown option '{}'.", word)
                     : fmt::format("one argument too many: '{}'.", word));
  }
  if (!problem.empty()) state.refuse(problem + ".");
  return true;
}

const Usage& CommandLine::usage() const { return state_->usage; }

}  // namespace sizediff
