#include "explain/clue_wording.h"

#include <fmt/format.h>

#include <array>

#include "base/prose.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

std::string relation_to_clue(const Ledger& ledger, const Owner& owner) {
  constexpr std::size_t kWidestClue = 48;
  // By ClueKind.
  constexpr std::array<std::string_view, 4> kRelations = {"", "in or under class", "in or under",
                                                          "under"};
  const std::string_view clue = ledger.texts[owner.clue];
  const std::string name =
      owner.clue_kind == ClueKind::Caller ? demangled(clue) : std::string(clue);
  return fmt::format("{} {}", kRelations[static_cast<std::size_t>(owner.clue_kind)],
                     shortened(name, kWidestClue));
}

}  // namespace

std::string functions_by_clue(const Ledger& ledger, const Owner& owner,
                              std::optional<std::int64_t> count) {
  const std::string functions = !count        ? "functions"
                                : *count == 1 ? "a function"
                                              : counted(*count, "function");
  return fmt::format("{} {} (inferred)", functions, relation_to_clue(ledger, owner));
}

std::string clue_label(const Ledger& ledger, const Owner& owner) {
  return fmt::format("[inferred: {}]", relation_to_clue(ledger, owner));
}

}  // namespace sizediff
