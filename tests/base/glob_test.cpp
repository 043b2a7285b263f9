#include "base/glob.h"

#include <doctest/doctest.h>
#include <fnmatch.h>

#include <random>
#include <string>

using namespace sizediff;

TEST_CASE("stars and question marks match as fnmatch has them") {
  std::mt19937 random(5);
  const auto word = [&](std::string_view letters) {
    std::string text(random() % 7, ' ');
    for (char& c : text) c = letters[random() % letters.size()];
    return text;
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string pattern = word("ab*?");
    const std::string text = word("ab");
    REQUIRE(glob_matches(pattern, text) == (fnmatch(pattern.c_str(), text.c_str(), 0) == 0));
  }
}

TEST_CASE("brackets are plain characters") {
  CHECK(glob_matches("[none]", "[none]"));
  CHECK_FALSE(glob_matches("[none]", "n"));
}
