#include "rules/pattern.h"

#include <doctest/doctest.h>

#include <random>
#include <regex>
#include <set>

#include "rules/needle_set.h"

namespace sizediff {
namespace {

std::string random_text(std::mt19937& random, std::string_view alphabet, unsigned least,
                        unsigned most) {
  std::string text(least + random() % (most - least + 1), ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

std::string as_regex(std::string_view pattern, std::string_view star) {
  std::string regex;
  for (const char c : pattern) regex += c == '*' ? star : c == '?' ? "." : std::string_view(&c, 1);
  return regex;
}

TEST_CASE("a pattern matches and marks what the regular expression of the same meaning does") {
  std::mt19937 random(3);
  int matched = 0;
  for (int round = 0; round < 400; ++round) {
    const std::string before = random_text(random, "ab:*", 0, 3);
    const std::string inside = random_text(random, "ab**", 1, 3);
    const std::string after = random_text(random, "ab:*?", 0, 3);
    const Pattern pattern(before + "(" + inside + ")" + after);
    const std::regex regex(as_regex(before, ".*?") + "(" + as_regex(inside, "[^:]*?") + ")" +
                           as_regex(after, ".*?"));
    for (int attempt = 0; attempt < 30; ++attempt) {
      const std::string subject = random_text(random, "aab:", 1, 7);
      CAPTURE(pattern.text());
      CAPTURE(subject);
      std::smatch groups;
      REQUIRE(pattern.matches(subject) == std::regex_match(subject, groups, regex));
      if (groups.empty()) continue;
      REQUIRE(std::string(pattern.captured(subject).at(0)) == groups.str(1));
      ++matched;
    }
  }
  CHECK(matched > 300);
}

TEST_CASE("a needle set finds exactly the occurrences that a plain search does") {
  std::mt19937 random(5);
  for (unsigned round = 0; round < 200; ++round) {
    std::vector<std::string> needles(5);
    for (std::string& needle : needles) needle = random_text(random, "ab", 4 + round % 4, 8);
    const std::string text = random_text(random, "ab", 0, 300);
    std::multiset<std::pair<Index, std::size_t>> expected;
    for (Index needle = 0; needle < needles.size(); ++needle) {
      for (auto at = text.find(needles[needle]); at != text.npos;
           at = text.find(needles[needle], at + 1)) {
        expected.emplace(needle, at);
      }
    }
    decltype(expected) found;
    NeedleSet(needles).search(text,
                              [&](Index needle, std::size_t at) { found.emplace(needle, at); });
    REQUIRE(found == expected);
  }
}

}  // namespace
}  // namespace sizediff
