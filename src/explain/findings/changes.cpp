#include "explain/findings/changes.h"

#include <fmt/format.h>

#include "base/file_name.h"
#include "base/hash.h"
#include "explain/clue_wording.h"
#include "ledger/dimension.h"

namespace sizediff {
namespace {

constexpr std::size_t kWidestName = 60;

}  // namespace

std::uint64_t symbol_key(const Change& change) {
  const Index owner = change.symbol();
  const Index partner = change.side->diff.owner_partner[owner];
  if (change.side->is_new) return mix(1, owner);
  return partner != kNoIndex ? mix(1, partner) : mix(0, owner);
}

std::optional<std::uint64_t> operator_key(const Change& change) {
  if (!is_name(change.label().op)) return std::nullopt;
  return hash_text(change.op());
}

Evidence symbol_evidence(const Share& share) {
  const Ledger& ledger = share.example->ledger();
  const Owner& owner = ledger.owners[share.example->symbol()];
  const std::string label = symbol_label(ledger, owner);
  if (owner.name != Text::Empty) return {brief(label, kWidestName), label, share.bytes};

  if (owner.clue_kind != ClueKind::None) return {functions_by_clue(ledger, owner), "", share.bytes};
  if (owner.kind == OwnerKind::Function) {
    return {fmt::format("the function at {:#x}", owner.address), "", share.bytes};
  }
  // By Content.
  constexpr std::array<std::string_view, kContentNames.size()> kUnnamed = {
      "unnamed code",  "unnamed strings", "unnamed data", "unnamed zeroed data",
      "unwind tables", "relocations",     "padding",      "metadata"};
  const auto content = static_cast<std::size_t>(share.example->piece().content);
  std::string_view section = ledger.texts[ledger.sections[share.example->piece().section].name];
  if (owner.input_section != kNoIndex) {
    // One that is named for a compiler's label tells nothing.
    const std::string_view input = ledger.texts[ledger.input_sections[owner.input_section].name];
    if (input.find(".L") == std::string_view::npos) section = input;
  }
  // A name in brackets stands for a file that the compiler has deleted.
  const std::string_view object =
      owner.object != kNoIndex ? file_name_of(ledger.objects[owner.object].member) : "";
  const bool tells = !object.empty() && !object.starts_with('[');
  return {fmt::format("{} in {}{}{}", kUnnamed[content], section, tells ? " of " : "",
                      tells ? object : ""),
          "", share.bytes};
}

Evidence operator_evidence(const Share& share) {
  return {std::string(share.example->op()), "", share.bytes};
}

}  // namespace sizediff
