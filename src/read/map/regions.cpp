#include "read/map/regions.h"

#include "base/fail.h"
#include "base/prose.h"
#include "read/map/lines.h"

namespace sizediff {
namespace {

// A number as a linker script has it: decimal or 0x..., then K, M or G.
std::optional<std::uint64_t> script_number(std::string_view text) {
  text = trimmed(text);
  const bool hex = take_prefix(text, "0x") || take_prefix(text, "0X");
  int shift = 0;
  constexpr std::string_view kUnits = "KkMmGg";
  if (const std::size_t unit = text.find_first_of(kUnits); unit != std::string_view::npos) {
    const std::string_view rest = text.substr(unit + 1);
    if (!rest.empty() && rest != "B" && rest != "iB") return std::nullopt;
    shift = 10 * static_cast<int>(kUnits.find(text[unit]) / 2 + 1);
    text = trimmed(text.substr(0, unit));
  }
  const auto number = number_in(text, hex ? Notation::Hex : Notation::Decimal);
  if (!number || *number << shift >> shift != *number) return std::nullopt;
  return *number << shift;
}

}  // namespace

Region parse_region(std::string_view text) {
  const std::string_view name = trimmed(before(text, "="));
  const auto origin = script_number(before(after(text, "="), ":"));
  const auto length = script_number(after(after(text, "="), ":"));
  if (name.empty() || !origin || !length || *length == 0 || *length - 1 > ~*origin) {
    fail("--region {} is not NAME=ORIGIN:LENGTH, as in FLASH=0x08000000:512K.", printable(text));
  }
  return {std::string(name), *origin, *length};
}

}  // namespace sizediff
