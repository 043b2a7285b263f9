#include "rules/pattern.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"

namespace sizediff {
namespace {

// Longer subjects match nothing, which bounds the work on a hostile name.
constexpr std::size_t kLongestSubject = 1024;
constexpr std::size_t kLongestPattern = 256;

// Once a wildcard has tried every length, no other length of an earlier one of its kind can help.
enum class Outcome : std::uint8_t { Match, Mismatch, NotInThisIdentifier, Hopeless };

// `opened` is where the open bracket was met, or null outside brackets.
Outcome match(std::string_view pattern, std::string_view subject, const char* opened,
              std::vector<std::string_view>* captured) {
  for (; !pattern.empty() && pattern[0] != '*'; pattern.remove_prefix(1)) {
    const char c = pattern[0];
    if (c == '(') {
      opened = subject.data();
    } else if (c == ')') {
      const Outcome rest = match(pattern.substr(1), subject, nullptr, captured);
      if (rest == Outcome::Match && captured != nullptr) {
        captured->emplace(captured->begin(), opened, subject.data());
      }
      return rest;
    } else if (subject.empty() || (c != subject[0] && c != '?')) {
      return Outcome::Mismatch;
    } else {
      subject.remove_prefix(1);
    }
  }
  if (pattern.empty()) return subject.empty() ? Outcome::Match : Outcome::Mismatch;
  pattern.remove_prefix(1);
  if (pattern.empty()) return Outcome::Match;
  const char next = pattern[0];
  const bool is_plain = next != '(' && next != ')' && next != '*' && next != '?';
  for (;; subject.remove_prefix(1)) {
    if (!is_plain || subject.starts_with(next)) {
      const Outcome rest = match(pattern, subject, opened, captured);
      if (rest == Outcome::Match || rest == Outcome::Hopeless) return rest;
      if (rest == Outcome::NotInThisIdentifier && opened != nullptr) return rest;
    }
    if (subject.empty()) return Outcome::Hopeless;
    if (opened != nullptr && subject[0] == ':') return Outcome::NotInThisIdentifier;
  }
}

// The longest first.
std::vector<std::string> runs_of(std::string text, std::string_view breaks) {
  std::erase_if(text, [](char c) { return c == '(' || c == ')'; });
  std::vector<std::string> runs;
  for (std::size_t at = 0; at <= text.size(); at += runs.back().size() + 1) {
    runs.push_back(text.substr(at, text.find_first_of(breaks, at) - at));
  }
  std::stable_sort(runs.begin(), runs.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  return runs;
}

}  // namespace

Pattern::Pattern(std::string text) : text_(std::move(text)) {
  if (text_.empty()) fail("the pattern is empty");
  if (text_.size() > kLongestPattern) fail("the pattern is over {} characters", kLongestPattern);
  bool open = false;
  bool paired = true;
  for (const char c : text_) {
    if (c == '(' || c == ')') paired &= std::exchange(open, c == '(') != (c == '(');
  }
  if (open || !paired) fail("the round brackets in '{}' do not pair", text_);
}

bool Pattern::matches(std::string_view subject) const {
  // A null view would read as "outside brackets".
  if (subject.empty()) subject = "";
  return subject.size() <= kLongestSubject &&
         match(text_, subject, nullptr, nullptr) == Outcome::Match;
}

std::vector<std::string_view> Pattern::captured(std::string_view subject) const {
  std::vector<std::string_view> parts;
  if (!subject.empty()) match(text_, subject, nullptr, &parts);
  return parts;
}

std::string Pattern::literal() const { return runs_of(text_, "*?").front(); }

std::vector<std::string> Pattern::identifiers() const {
  // Operators and lambdas are mangled as codes.
  if (text_.starts_with("operator")) return {};
  return runs_of(text_.substr(0, std::min(text_.find("::operator"), text_.find('{'))), "*?:~ ");
}

bool matches_any(std::span<const Pattern> patterns, std::string_view subject) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const Pattern& pattern) { return pattern.matches(subject); });
}

}  // namespace sizediff
