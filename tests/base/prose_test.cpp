#include "base/prose.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <vector>

using namespace sizediff;

TEST_CASE("numbers are grouped by thousands, with their sign") {
  CHECK(with_commas(999) == "999");
  CHECK(with_commas(-100000) == "-100,000");
  CHECK(with_sign(1234567) == "+1,234,567");
  CHECK(with_sign(0) == "0");
  CHECK(counted(1, "copy", "copies") == "1 copy");
  CHECK(counted(2000, "byte") == "2,000 bytes");
}

TEST_CASE("a long list ends with a count of the rest") {
  const std::vector<std::string> items = {"a", "b", "c"};
  CHECK(listed(items) == "a, b and c");
  CHECK(listed(items, 2) == "a, b and 1 more");
}

TEST_CASE("printable text keeps UTF-8 and escapes what could steer a terminal") {
  CHECK(printable("größe 大小") == "größe 大小");
  CHECK(printable("\x1b[2J\n") == "\\x1b[2J\\x0a");
  CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
  CHECK(printable("\xed\xa0\x80") == "\\xed\\xa0\\x80");
  CHECK(printable("ns::f(int[2]) # [x]") == "ns::f(int[2]) # [x]");
  CHECK(printable(" \u00a0::error::x") == " \u00a0:\\x3aerror::x");
  CHECK(printable("a ###[error]") == "a ###\\x5berror]");

  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string noise(16, '\0');
    for (char& c : noise) c = static_cast<char>(random());
    const std::string clean = printable(noise);
    CHECK(printable(clean) == clean);
    CHECK(std::none_of(clean.begin(), clean.end(), [](unsigned char c) { return c < 0x20; }));
  }
}
