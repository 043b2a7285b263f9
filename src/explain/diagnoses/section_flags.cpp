#include "explain/diagnoses/section_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "explain/diagnoses/recorded_flags.h"
#include "explain/ledger_lookup.h"

namespace sizediff {

std::string section_advice(const Survey& build, std::span<const Index> symbols) {
  const RecordedFlags recorded(build);
  // The bytes that lack each flag, and those that may. A few odd ones, as from a library that is
  // not known for one, do not speak for the build.
  std::map<std::string_view, std::int64_t, std::greater<>> lacking;
  std::map<std::string_view, std::int64_t, std::greater<>> in_doubt;
  std::int64_t all = 0;
  for (const Index symbol : symbols) {
    const Owner& owner = build.ledger.owners[symbol];
    const Holds::Traits& traits = build.link().holds().traits(symbol);
    if (traits.is_prebuilt) continue;
    const std::int64_t bytes = build.owners[symbol].load;
    all += bytes;
    const std::string_view flag =
        owner.kind == OwnerKind::Function ? "-ffunction-sections" : "-fdata-sections";
    const std::string_view command = recorded.of(symbol);
    if (!last_flag(command, {flag}).empty()) continue;
    if (traits.shares_section || !command.empty()) {
      lacking[flag] += bytes;
    } else if (owner.input_section == kNoIndex) {
      in_doubt[flag] += bytes;
    }
  }
  std::vector<std::string_view> flags;
  std::int64_t sure = 0;
  for (const auto& [flag, bytes] : lacking) {
    sure += bytes;
    in_doubt[flag] += bytes;
  }
  for (const auto& [flag, bytes] : in_doubt) {
    if (bytes * 20 > all) flags.push_back(flag);
  }
  if (flags.empty()) return "";
  // Only a map tells the build's own code from that of the toolchain's libraries.
  const bool is_sure = sure * 2 > all && build.ledger.provenance.detail.map;
  // With LTO the code is made at the link.
  const bool at_link = has_lto(build.ledger);
  return fmt::format("Compile {}with {}{}. ", at_link ? "and link " : "", fmt::join(flags, " "),
                     is_sure ? "" : ", where you do not yet");
}

}  // namespace sizediff
