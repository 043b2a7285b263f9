#include "rules/yaml_file.h"

#include <algorithm>

#include "base/fail.h"
#include "base/prose.h"

namespace sizediff {
namespace {

// The first line, up to `last`, with a tab in its indent or after a list's dash; 0 for none.
int line_with_tab(std::string_view text, int last) {
  for (int number = 1; number <= last && !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::size_t start = line.find_first_not_of(" \t\r-");
    if (start != line.npos && line[start] != '#' && line.find('\t') < start) return number;
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return 0;
}

// YAML takes them for part of the value, which then matches nothing.
void refuse_curly_quotes(const std::string& path, std::string_view text) {
  for (const std::string_view quote : {"\u201c", "\u2018", "\u201e"}) {
    for (std::size_t at = 0; (at = text.find(quote, at)) != text.npos; ++at) {
      const std::string_view before = text.substr(0, at);
      const std::string_view line = before.substr(before.rfind('\n') + 1);
      const std::size_t last = line.find_last_not_of(' ');
      const bool starts_value =
          last == line.npos || std::string_view(":-,[{").find(line[last]) != line.npos;
      if (!starts_value || line.find_first_of("#\"'") != line.npos) continue;
      fail("{}:{}: {} is a typographic quotation mark. Write \" or ' in its place.", path,
           std::ranges::count(before, '\n') + 1, quote);
    }
  }
}

}  // namespace

std::string as_if_typed(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> kLookalikes[] = {
      {"\u00a0", " "}, {"\u2002", " "}, {"\u2003", " "}, {"\u2007", " "}, {"\u2009", " "},
      {"\u202f", " "}, {"\u3000", " "}, {"\u200b", ""},  {"\u2060", ""},  {"\ufeff", ""}};
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const auto* found = std::ranges::find_if(kLookalikes, [&](const auto& it) {
      return text[0] == it.first[0] && text.starts_with(it.first);
    });
    const bool is_plain = found == std::end(kLookalikes);
    plain += is_plain ? text.substr(0, 1) : found->second;
    text.remove_prefix(is_plain ? 1 : found->first.size());
  }
  for (std::size_t at = 0; (at = plain.find("```", at)) != std::string::npos; ++at) {
    if (at == 0 || plain[at - 1] == '\n') plain[at] = '#';
  }
  return plain;
}

YAML::Node load_yaml(const std::string& path, std::string_view pasted) {
  const std::string text = as_if_typed(pasted);
  refuse_curly_quotes(path, text);
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    const int line = std::max(1, error.mark.line + 1);
    if (const int tab = line_with_tab(text, line)) {
      fail("{}:{}: this line is indented with a tab, which YAML does not allow. Use spaces.", path,
           tab);
    }
    const bool is_alias = error.msg.find("alias") != std::string::npos ||
                          error.msg.find("anchor") != std::string::npos;
    fail("{}:{}: {}.", path, line,
         is_alias ? "a pattern that starts with * needs quotes"
                  : "not YAML: " + printable(error.msg));
  }
}

}  // namespace sizediff
