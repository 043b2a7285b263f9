// Walking through a map's text by lines and words, without copying any of it.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/characters.h"

namespace sizediff {

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

inline bool is_hex_digit(char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::size_t indent_of(std::string_view text) {
  std::size_t count = 0;
  while (count < text.size() && is_blank(text[count])) ++count;
  return count;
}

inline std::string_view trimmed_right(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string_view trimmed(std::string_view text) {
  return trimmed_right(text.substr(indent_of(text)));
}

// The text before the first `mark`, or all of it.
inline std::string_view before(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

// The text after the first `mark`, or none of it.
inline std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
}

inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// Removes the first word and the blanks before it.
inline std::string_view take_word(std::string_view& text) {
  text.remove_prefix(indent_of(text));
  std::size_t length = 0;
  while (length < text.size() && !is_blank(text[length])) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

// Removes the last word and the blanks before it.
inline std::string_view take_last_word(std::string_view& text) {
  std::size_t start = text.size();
  while (start > 0 && !is_blank(text[start - 1])) --start;
  const std::string_view word = text.substr(start);
  text = trimmed_right(text.substr(0, start));
  return word;
}

inline std::string_view first_word(std::string_view text) { return take_word(text); }

// Whether the line's first words are those of `words`, however they are spaced.
inline bool starts_with_words(std::string_view line, std::string_view words) {
  while (!words.empty()) {
    if (take_word(line) != take_word(words)) return false;
  }
  return true;
}

// Where the parenthesis opens that closes at the end of `text`; npos where none does.
inline std::size_t last_group_of(std::string_view text) {
  if (!text.ends_with(')')) return std::string_view::npos;
  std::size_t depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return std::string_view::npos;
}

enum class Notation : std::uint8_t { Decimal, Hex, HexWith0x };

inline std::optional<std::uint64_t> number_in(std::string_view word, Notation notation) {
  if (notation != Notation::Decimal && !take_prefix(word, "0x") && notation != Notation::Hex) {
    return std::nullopt;
  }
  std::uint64_t number = 0;
  const auto result = std::from_chars(word.data(), word.data() + word.size(), number,
                                      notation == Notation::Decimal ? 10 : 16);
  if (result.ec != std::errc() || result.ptr != word.data() + word.size()) return std::nullopt;
  return number;
}

// Removes the first word if it is a number.
inline std::optional<std::uint64_t> take_number(std::string_view& text, Notation notation) {
  std::string_view rest = text;
  const auto number = number_in(take_word(rest), notation);
  if (number) text = rest;
  return number;
}

class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  // Gives the next line without its trailing blanks; false at the end of the text.
  bool next(std::string_view& line) {
    if (rest_.empty()) return false;
    const std::size_t length = std::min(rest_.find('\n'), rest_.size());
    line = trimmed_right(rest_.substr(0, length));
    rest_.remove_prefix(std::min(length + 1, rest_.size()));
    ++number_;
    return true;
  }

  // Of the line given last, from 1.
  std::uint64_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::uint64_t number_ = 0;
};

}  // namespace sizediff
