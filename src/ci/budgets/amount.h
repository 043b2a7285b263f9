// A limit as users write it: bytes, or a percentage of some other size.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sizediff {

struct Amount {
  // Bytes, or millionths of a percent.
  std::int64_t number = 0;
  bool is_percentage = false;

  // In bytes, rounded down. `whole` is what a percentage is of.
  std::int64_t of(std::int64_t whole) const;
  // "2.5%".
  std::string percentage() const;
};

// A size or a percentage, as base/size.h reads them.
std::optional<Amount> parse_amount(std::string_view text);

// Ends a sentence that refuses an amount.
inline constexpr std::string_view kAmountForms = "Write it as 4096, 4KiB, 1 MB or 2%";

}  // namespace sizediff
