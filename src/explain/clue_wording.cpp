#include "explain/clue_wording.h"

#include <fmt/format.h>

#include <array>

#include "base/prose.h"
#include "names/demangle.h"

namespace sizediff {

std::string functions_by_clue(const Ledger& ledger, const Owner& owner,
                              std::optional<std::int64_t> count) {
  constexpr std::size_t kWidestClue = 48;
  // By ClueKind.
  constexpr std::array<std::string_view, 4> kRelations = {"", "in or under class", "in or under",
                                                          "under"};
  const std::string_view clue = ledger.texts[owner.clue];
  const std::string name =
      owner.clue_kind == ClueKind::Caller ? demangled(clue) : std::string(clue);
  return fmt::format("{} {} {} (inferred)",
                     !count        ? "functions"
                     : *count == 1 ? "a function"
                                   : counted(*count, "function"),
                     kRelations[static_cast<std::size_t>(owner.clue_kind)],
                     shortened(name, kWidestClue));
}

}  // namespace sizediff
