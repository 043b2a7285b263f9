#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "base/fail.h"
#include "base/version.h"
#include "cli/output_file.h"
#include "report/terminal.h"

namespace sizediff {
namespace {

constexpr std::size_t kHelpIndent = 26;

// The help is laid out here, as CLI11's versions each do it their own way.
std::string help_entry(const std::string& term, const std::string& help) {
  const std::string lead = fmt::format("  {:<{}}", term, kHelpIndent - 2);
  if (term.size() + 4 <= kHelpIndent) return paragraph(help, {}, Ink::Plain, kHelpIndent, lead);
  return fmt::format("  {}\n{}", term, paragraph(help, {}, Ink::Plain, kHelpIndent));
}

std::string spaced(std::string flags) {
  if (const std::size_t comma = flags.find(','); comma != std::string::npos) {
    flags.insert(comma + 1, " ");
  }
  return flags;
}

}  // namespace

struct CommandLine::State {
  CLI::App app;
  std::string name;
  std::string summary;
  std::vector<std::string> words;
  std::string usage;
  std::string entries;
  std::string footer;

  CLI::Option* add(const std::string& flags, const std::string& term, const std::string& help,
                   const Take& take) {
    entries += help_entry(term, help);
    const CLI::callback_t take_all = [take](const CLI::results_t& values) {
      for (const std::string& value : values) take(value);
      return true;
    };
    return app.add_option(flags, take_all, "");
  }

  CLI::Option* add_argument(const std::string& argument, const std::string& term,
                            const std::string& help, const Take& take) {
    usage += " " + term;
    return add(argument, term, help, take)->required();
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    fail("{}\nUsage: {}{} [OPTIONS]. For more, run `{} --help`.", problem, name, usage, name);
  }
};

CommandLine::CommandLine(const std::string& name, const std::string& summary,
                         std::vector<std::string> arguments)
    : state_(std::make_unique<State>()) {
  state_->name = name;
  state_->summary = summary;
  state_->words = std::move(arguments);
  state_->app.allow_extras();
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

void CommandLine::option(const std::string& flags, const std::string& value_name,
                         const std::string& help, const Take& take) {
  state_->add(flags, spaced(flags) + " " + value_name, help, take)->take_last();
}

void CommandLine::option(const std::string& flags, const std::string& value_name,
                         const std::string& help, std::optional<std::string>& value) {
  option(flags, value_name, help, [&value](const std::string& given) { value = given; });
}

void CommandLine::repeated_option(const std::string& flags, const std::string& value_name,
                                  const std::string& help, const Take& take) {
  state_->add(flags, spaced(flags) + " " + value_name, help, take)->take_all();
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
  state_->entries += help_entry(spaced(flags), help);
  state_->app.add_flag_callback(flags, take);
}

void CommandLine::heading(const std::string& title) { state_->entries += "\n" + title + ":\n"; }

void CommandLine::footer(const std::string& text) { state_->footer += "\n" + text; }

bool CommandLine::parse() {
  State& state = *state_;
  if (std::count(state.words.begin(), state.words.end(), "--version") > 0) {
    write_output("-", fmt::format("sizediff {}\n", version()));
    return false;
  }
  std::string problem;
  try {
    std::vector<std::string> reversed(state.words.rbegin(), state.words.rend());
    state.app.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    write_output("-", fmt::format("{}\nUsage: {}{} [OPTIONS]\n\n{}{}{}{}",
                                  paragraph(state.summary, {}), state.name, state.usage,
                                  state.entries, help_entry("-h, --help", "Print this help"),
                                  help_entry("--version", "Print the version"), state.footer));
    return false;
  } catch (const CLI::ParseError& error) {
    problem = error.what();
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

}  // namespace sizediff
