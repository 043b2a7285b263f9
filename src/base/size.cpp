#include "base/size.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>

#include "base/letter_case.h"

namespace sizediff {
namespace {

// Fractions are exact, as 0.1% of a size must not depend on how a double rounds.
__extension__ using Wide = __int128;

constexpr std::size_t kFractionDigits = 6;
constexpr std::int64_t kMillion = 1'000'000;

std::optional<std::int64_t> unit_size(std::string_view unit) {
  static const std::map<std::string, std::int64_t> kUnits = {{"", 1},
                                                             {"b", 1},
                                                             {"byte", 1},
                                                             {"bytes", 1},
                                                             {"kb", 1000},
                                                             {"mb", kMillion},
                                                             {"gb", 1000 * kMillion},
                                                             {"k", 1 << 10},
                                                             {"kib", 1 << 10},
                                                             {"m", 1 << 20},
                                                             {"mib", 1 << 20},
                                                             {"g", 1 << 30},
                                                             {"gib", 1 << 30}};
  const auto found = kUnits.find(lower_case(unit));
  return found == kUnits.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint64_t> digits_value(std::string_view digits, int base = 10) {
  std::uint64_t value = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (result.ec != std::errc() || result.ptr != digits.data() + digits.size()) return {};
  return value;
}

// Separators stand only between groups of three digits, so that "1,5 MB" is not 15 MB.
std::optional<std::uint64_t> grouped_value(std::string_view text) {
  std::string digits;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool separates =
        (text[i] == ',' || text[i] == '_') && i > 0 && (text.size() - i) % 4 == 0;
    if (!separates) digits += text[i];
  }
  return digits_value(digits);
}

std::optional<Wide> millionths(std::string_view number, bool hex) {
  const std::size_t point = number.find('.');
  std::string fraction(point == std::string_view::npos ? "" : number.substr(point + 1));
  if (fraction.size() > kFractionDigits) return {};
  fraction.resize(kFractionDigits, '0');
  const auto whole_part = hex ? digits_value(number, 16) : grouped_value(number.substr(0, point));
  const auto fraction_part = digits_value(fraction);
  if (!whole_part || !fraction_part) return {};
  return Wide{*whole_part} * kMillion + *fraction_part;
}

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::optional<std::uint64_t> parse_with(std::string_view text, const auto& size_of_unit) {
  text = without_blanks(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  const std::size_t end = std::min(
      text.find_first_not_of(hex ? "0123456789abcdefABCDEF" : "0123456789.,_"), text.size());
  const std::optional<std::int64_t> unit = size_of_unit(without_blanks(text.substr(end)));
  if (!unit) return {};
  const std::optional<Wide> number = millionths(text.substr(0, end), hex);
  if (!number || (*unit == 1 && *number % kMillion != 0)) return {};
  const Wide value = *number * *unit / kMillion;
  if (value > std::numeric_limits<std::uint64_t>::max()) return {};
  return static_cast<std::uint64_t>(value);
}

}  // namespace

std::optional<std::uint64_t> parse_size(std::string_view text) {
  return parse_with(text, unit_size);
}

std::optional<std::uint64_t> parse_percentage(std::string_view text) {
  return parse_with(text, [](std::string_view unit) {
    return unit == "%" ? std::optional(kMillion) : std::nullopt;
  });
}

}  // namespace sizediff
