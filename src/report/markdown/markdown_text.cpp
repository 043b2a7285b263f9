#include "report/markdown/markdown_text.h"

#include <algorithm>

#include "base/characters.h"
#include "base/prose.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

constexpr std::size_t kLongestName = 100;
constexpr std::size_t kLongestSentence = 1000;
constexpr std::string_view kAnonymous = "(anonymous namespace)";
constexpr std::size_t kNowhere = std::string_view::npos;

bool may_be_letter(char c) { return is_letter(c) || !is_ascii(c); }

// Renderers give up on long fences, so the fence stays short and a run of backticks is broken up.
std::string code_span(std::string_view text) {
  if (text.find_first_not_of(' ') == kNowhere) return "` `";
  if (text.find('`') == kNowhere) return "`" + std::string(text) + "`";
  std::string span = "`` ";
  for (const char c : text) {
    if (c == '`' && span.back() == '`') {
      span += "\\x60";
    } else {
      span += c;
    }
  }
  return span + " ``";
}

// "float32", "log-and-abort", "x86-64", "+1,024" and "10.6%" are plain. "www.a.org", "GH-1" and a
// commit's hash are not, as they become links.
bool is_plain(std::string_view word) {
  if (word.size() >= 7 && word.find_first_not_of("0123456789abcdefABCDEF") == kNowhere)
    return false;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const char before = i > 0 ? word[i - 1] : ' ';
    const char c = word[i];
    const char after = i + 1 < word.size() ? word[i + 1] : ' ';
    const bool in_word = (c == '-' || c == '\'') && (may_be_letter(before) || is_digit(before)) &&
                         may_be_letter(after);
    const bool in_number =
        (c == ',' || c == '.' || c == '-') && is_digit(before) && is_digit(after);
    const bool sign = (c == '+' || c == '-') && i == 0 && is_digit(after);
    const bool percent = c == '%' && is_digit(before) && after == ' ';
    if (!may_be_letter(c) && !is_digit(c) && !in_word && !in_number && !sign && !percent)
      return false;
  }
  return true;
}

// Where the first word ends. Spaces in backticks, or in the brackets of a name, do not end it.
std::size_t word_length(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == ' ' && depth == 0 && !quoted) return i;
    if (c == '`') quoted = !quoted;
    if ((i > 0 || text.starts_with(kAnonymous)) && (c == '<' || c == '(')) ++depth;
    if (depth > 0 && (c == '>' || c == ')')) --depth;
  }
  return depth == 0 && !quoted ? text.size() : std::min(text.find(' '), text.size());
}

// The sentence's own punctuation stays outside the code span.
std::string markdown_word(std::string_view word) {
  const std::size_t start = word.starts_with(kAnonymous) ? 0 : word.find_first_not_of("(\"");
  if (start == kNowhere) return std::string(word);
  const bool has_parentheses = word.find('(', start) != kNowhere;
  const std::size_t last = word.find_last_not_of(has_parentheses ? ".,;:?\"" : ".,;:?\")");
  if (last == kNowhere || last < start) return std::string(word);
  std::string_view core = word.substr(start, last + 1 - start);
  if (is_plain(core)) return std::string(word);
  if (core.size() > 2 && core.front() == '`' && core.back() == '`') {
    core = core.substr(1, core.size() - 2);
  }
  return std::string(word.substr(0, start)) + code_span(core) + std::string(word.substr(last + 1));
}

}  // namespace

std::string markdown_code(std::string_view name) {
  return code_span(printable(shortened(name, kLongestName)));
}

std::string markdown_text(std::string_view sentence) {
  const std::string text = printable(shortened(sentence, kLongestSentence));
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t length = word_length(rest);
    if (length > 0 && !result.empty()) result += ' ';
    result += markdown_word(rest.substr(0, length));
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) {
    row += ' ';
    for (const char c : cell) {
      // Renderers disagree on whether a second backslash before a pipe cancels the first.
      if (c == '|') row += row.back() == '\\' ? "x5c\\" : "\\";
      row += c;
    }
    row += " |";
  }
  return row + '\n';
}

std::string markdown_head(const std::vector<std::string>& names, std::size_t figures) {
  std::vector<std::string> rules(names.size(), "--:");
  std::fill_n(rules.begin(), names.size() - figures, ":--");
  return markdown_row(names) + markdown_row(rules);
}

}  // namespace sizediff
