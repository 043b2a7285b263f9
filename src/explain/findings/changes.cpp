#include "explain/findings/changes.h"

#include <fmt/format.h>

#include "base/hash.h"
#include "base/prose.h"
#include "diff/objects.h"
#include "ledger/dimension.h"
#include "names/demangle.h"

namespace sizediff {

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

std::string outer_template_of(std::string_view name) {
  std::string outer = template_of(name);
  for (const std::string_view mark : {"::'lambda", "::{lambda", "::$_"}) {
    outer.resize(std::min(outer.size(), outer.find(mark)));
  }
  return outer;
}

void keep_largest(std::vector<Evidence>& evidence) {
  std::stable_sort(evidence.begin(), evidence.end(),
                   [](const Evidence& a, const Evidence& b) { return a.bytes > b.bytes; });
  evidence.resize(std::min(evidence.size(), kMostEvidence));
}

std::string brief(std::string_view label, std::size_t width) {
  std::string text = shortened(label, width);
  if (text.starts_with('"') && !text.ends_with('"')) text += '"';
  return text;
}

Evidence symbol_evidence(const Share& share) {
  const Ledger& ledger = share.example->ledger();
  const Owner& owner = ledger.owners[share.example->symbol()];
  const std::string label = symbol_label(ledger, owner);
  if (owner.name != Text::Empty) return {brief(label), label, share.bytes};

  const std::string_view place =
      owner.object != kNoIndex ? file_name_of(ledger.objects[owner.object].member)
                               : ledger.texts[ledger.sections[share.example->piece().section].name];
  if (owner.kind == OwnerKind::Function) {
    return {fmt::format("the function at {:#x}", owner.address), "", share.bytes};
  }
  // By Content.
  constexpr std::array<std::string_view, kContentNames.size()> kUnnamed = {
      "unnamed code",  "unnamed strings", "unnamed data", "unnamed zeroed data",
      "unwind tables", "relocations",     "padding",      "metadata"};
  const auto content = static_cast<std::size_t>(share.example->piece().content);
  return {fmt::format("{} in {}", kUnnamed[content], place), "", share.bytes};
}

Evidence operator_evidence(const Share& share) {
  return {std::string(share.example->op()), "", share.bytes};
}

std::string examples(std::span<const Evidence> evidence, std::size_t count) {
  if (count == 1) return evidence[0].text;
  std::vector<std::string> items;
  for (const Evidence& item : evidence.first(std::min(evidence.size(), kMostExamples))) {
    items.push_back(fmt::format("{} ({})", item.text, with_sign(item.bytes.value_or(0))));
  }
  if (count > items.size()) {
    items.push_back(with_commas(static_cast<std::int64_t>(count - items.size())) + " more");
  }
  return listed(items, items.size());
}

std::string counted_with_verb(std::size_t count, std::string_view noun) {
  return counted(static_cast<std::int64_t>(count), noun) + (count == 1 ? " is" : " are");
}

}  // namespace sizediff
