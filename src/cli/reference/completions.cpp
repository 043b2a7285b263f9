#include <fmt/ranges.h>

#include "api/formats.h"
#include "cli/reference/reference.h"
#include "ledger/dimension.h"

namespace sizediff {
namespace {

using Entry = Usage::Entry;

// `text` with a backslash before each of the `special` characters.
std::string backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// Empty for `sizediff OLD NEW`.
std::string word_of(const Usage& usage) {
  const std::size_t space = usage.name.find(' ');
  return space == std::string::npos ? "" : usage.name.substr(space + 1);
}

std::string all_words(const std::vector<Usage>& usages) {
  std::string words;
  for (const Usage& usage : usages) words += (words.empty() ? "" : " ") + word_of(usage);
  return words;
}

// The values that an option takes, with spaces between; empty where they are not a fixed set.
std::string choices_of(const Entry& option) {
  const std::string& flag = option.flags.back();
  if (flag == "--by") return fmt::format("{}", fmt::join(kDimensionNames, " "));
  if (flag == "--measure") return fmt::format("{}", fmt::join(kMeasureNames, " "));
  if (flag == "--provider") return "github gitlab";
  if (flag != "--format") return "";
  std::vector<std::string_view> formats;
  for (const ReportFormat& format : report_formats()) {
    // The help lists those that this command has.
    if (option.help.find(format.name) != std::string::npos) formats.push_back(format.name);
  }
  return fmt::format("{}", fmt::join(formats, " "));
}

bool takes_file(const Entry& option) {
  return option.value_name == "FILE" || option.value_name == "PROGRAM";
}

std::string short_help(const Entry& option) { return option.help.substr(0, option.help.find(';')); }

// `render` gets each option of the command, and none of its arguments.
template <typename Render>
std::string each_option(const Usage& usage, const Render& render) {
  std::string text;
  for (const Entry& entry : usage.entries) {
    if (!entry.flags.empty()) text += render(entry);
  }
  return text;
}

// A shell's `case` has the command with no word last, as its default.
template <typename Render>
std::string each_branch(const std::vector<Usage>& usages, const Render& render) {
  std::string text;
  for (auto usage = usages.rbegin(); usage != usages.rend(); ++usage) {
    const std::string word = word_of(*usage);
    text += fmt::format("    {})\n{}      ;;\n", word.empty() ? "*" : word, render(*usage));
  }
  return text;
}

std::string bash_branch(const Usage& usage) {
  const std::string flags = each_option(
      usage, [](const Entry& option) { return fmt::format(" {}", fmt::join(option.flags, " ")); });
  const std::string values = each_option(usage, [](const Entry& option) {
    const std::string choices = choices_of(option);
    if (choices.empty()) return std::string();
    return fmt::format("      [[ $3 == {} ]] && words='{}'\n", option.flags.back(), choices);
  });
  return fmt::format("      [[ $2 == -* ]] && words='{}'\n{}", flags.substr(1), values);
}

std::string zsh_specs(const Entry& option) {
  std::string value;
  if (!option.value_name.empty()) {
    const std::string choices = choices_of(option);
    const std::string action = takes_file(option)              ? "_files"
                               : choices.empty()               ? " "
                               : option.flags.back() == "--by" ? "_values -s , dimension " + choices
                                                               : "(" + choices + ")";
    value = fmt::format(":{}:{}", backslashed(option.value_name, ":"), action);
  }
  std::string specs;
  for (const std::string& flag : option.flags) {
    const std::string spec =
        fmt::format("*{}[{}]{}", flag, backslashed(short_help(option), "[]:"), value);
    specs += fmt::format("        \"{}\"\n", backslashed(spec, "\"$`\\"));
  }
  return specs;
}

std::string fish_line(const std::string& condition, const Entry& option) {
  std::string line = fmt::format("complete -c sizediff -n '{}'", condition);
  for (const std::string& flag : option.flags) {
    line += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
  }
  if (!option.value_name.empty()) line += takes_file(option) ? " -r" : " -x";
  if (const std::string choices = choices_of(option); !choices.empty()) {
    line += fmt::format(" -a '{}'", choices);
  }
  return line + fmt::format(" -d '{}'\n", backslashed(short_help(option), "'\\"));
}

}  // namespace

std::string bash_completion(const std::vector<Usage>& usages) {
  return fmt::format(R"sh(_sizediff() {{
  local words=
  ((COMP_CWORD == 1)) && words='{}'
  case ${{COMP_WORDS[1]}} in
{}  esac
  # The values of --by are a list with commas.
  local last=${{2##*,}}
  mapfile -t COMPREPLY < <(compgen -P "${{2%"$last"}}" -W "$words" -- "$last")
  ((COMP_CWORD == 1)) && mapfile -t -O "${{#COMPREPLY[@]}}" COMPREPLY < <(compgen -f -- "$2")
  return 0
}}
complete -o default -o filenames -F _sizediff sizediff
)sh",
                     all_words(usages), each_branch(usages, bash_branch));
}

std::string zsh_completion(const std::vector<Usage>& usages) {
  const auto branch = [](const Usage& usage) {
    return fmt::format("      options_here=(\n{}      )\n", each_option(usage, zsh_specs));
  };
  return fmt::format(R"sh(#compdef sizediff
local -a options_here
((CURRENT == 2)) && compadd {}
case $words[2] in
{}esac
_arguments $options_here '*:file:_files'
)sh",
                     all_words(usages), each_branch(usages, branch));
}

std::string fish_completion(const std::vector<Usage>& usages) {
  std::string text;
  for (const Usage& usage : usages) {
    const std::string word = word_of(usage);
    if (!word.empty()) {
      text += fmt::format("complete -c sizediff -n __fish_use_subcommand -a {} -d '{}'\n", word,
                          backslashed(usage.summary, "'\\"));
    }
    const std::string condition = word.empty()
                                      ? "not __fish_seen_subcommand_from " + all_words(usages)
                                      : "__fish_seen_subcommand_from " + word;
    text += each_option(usage, [&](const Entry& option) { return fish_line(condition, option); });
  }
  return text;
}

}  // namespace sizediff
