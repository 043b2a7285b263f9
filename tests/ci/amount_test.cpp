#include "ci/budgets/amount.h"

#include <doctest/doctest.h>

namespace sizediff {
namespace {

std::int64_t bytes(std::string_view text, std::int64_t whole = 0) {
  const std::optional<Amount> amount = parse_amount(text);
  return amount ? amount->of(whole) : -1;
}

TEST_CASE("sizes take decimal and binary units, with or without a space") {
  CHECK(bytes("0") == 0);
  CHECK(bytes("4096") == 4096);
  CHECK(bytes("51,752") == 51752);
  CHECK(bytes("0x1000") == 4096);
  CHECK(bytes("4KiB") == 4096);
  CHECK(bytes("4 kB") == 4000);
  CHECK(bytes("512K") == 524288);
  CHECK(bytes("1 MB") == 1000000);
  CHECK(bytes("1.5MiB") == 1572864);
  CHECK(bytes("12 bytes") == 12);
}

TEST_CASE("a percentage is exact, and rounds down") {
  CHECK(bytes("2%", 1000) == 20);
  CHECK(bytes("2 %", 1049) == 20);
  // In doubles, 0.29 * 100 is just under 29.
  CHECK(bytes("29%", 100) == 29);
  CHECK(bytes("0.07%", 10000) == 7);
  CHECK(bytes("150%", std::int64_t{1} << 40) == std::int64_t{3} << 39);
  CHECK(parse_amount("2.5%").value_or(Amount()).percentage() == "2.5%");
}

TEST_CASE("what is not plainly a size is refused") {
  for (const char* text : {"", "%", "KiB", "-1", "1.5", "1,5 MB", "1.2.3k", "4 XB", "4KiB more",
                           "1e3", "0x", "0x-1", "nan", "99999999999999999999", "9999999999 GiB"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_amount(text));
  }
}

}  // namespace
}  // namespace sizediff
