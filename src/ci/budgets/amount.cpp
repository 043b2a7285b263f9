#include "ci/budgets/amount.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/size.h"

namespace sizediff {
namespace {

// Fractions are exact, as 0.1% of a size must not depend on how a double rounds.
__extension__ using Wide = __int128;

constexpr std::int64_t kMillion = 1'000'000;
constexpr std::int64_t kLargestAmount = std::int64_t{1} << 53;

}  // namespace

std::int64_t Amount::of(std::int64_t whole) const {
  if (!is_percentage) return number;
  const Wide share = Wide{whole} * number / (100 * kMillion);
  return static_cast<std::int64_t>(std::min<Wide>(share, kLargestAmount));
}

std::string Amount::percentage() const {
  return fmt::format("{}%", static_cast<double>(number) / kMillion);
}

std::optional<Amount> parse_amount(std::string_view text) {
  const std::optional<std::uint64_t> share = parse_percentage(text);
  const std::optional<std::uint64_t> number = share ? share : parse_size(text);
  if (!number || *number > kLargestAmount) return {};
  return Amount{static_cast<std::int64_t>(*number), share.has_value()};
}

}  // namespace sizediff
