// Which templates and data the copies that came or went are copies of.

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/prose.h"
#include "explain/clue_wording.h"
#include "explain/findings/items.h"
#include "explain/findings/sentences.h"
#include "explain/wording.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// Naming a copy costs a demangling, and beyond the largest it does not change which leads.
constexpr std::size_t kMostCopiesNamed = 2000;

// The copies of one template's instances, or of one string or constant.
struct Family {
  Evidence evidence;
  // Empty for what has no symbol.
  std::string template_name;
  std::int64_t copies = 0;
  bool per_operator = false;
  bool by_clue = false;
};

std::vector<Family> families_of_copies(std::span<const Share> copies, std::int64_t delta) {
  std::map<std::string, Family> by_name;
  for (const Share& copy : copies.first(std::min(copies.size(), kMostCopiesNamed))) {
    const Ledger& ledger = copy.example->ledger();
    const Owner& owner = ledger.owners[copy.example->symbol()];
    const std::string name = is_symbol(owner) ? outer_template_of(ledger.texts[owner.name]) : "";
    const std::string text = !name.empty() ? name
                             : owner.clue_kind != ClueKind::None
                                 ? functions_by_clue(ledger, owner, {})
                             : owner.kind == OwnerKind::Function ? "unnamed functions"
                                                                 : symbol_evidence(copy).text;
    Family& family = by_name.try_emplace(text, Family{{text, "", 0}, name}).first->second;
    family.evidence.bytes = family.evidence.bytes.value_or(0) + copy.bytes;
    family.by_clue = owner.clue_kind != ClueKind::None;
    family.copies += copy.bytes > 0 ? 1 : -1;
    family.per_operator = family.per_operator || owner.per_operator;
  }
  std::vector<Family> families;
  for (auto& [text, family] : by_name) {
    if (family.evidence.bytes != 0) families.push_back(std::move(family));
  }
  std::stable_sort(families.begin(), families.end(), [&](const Family& a, const Family& b) {
    return delta > 0 ? a.evidence.bytes > b.evidence.bytes : a.evidence.bytes < b.evidence.bytes;
  });
  return families;
}

// "3 more copies", "1 fewer copy".
std::string copies_phrase(std::int64_t change) {
  return fmt::format("{} {} {}", with_commas(std::abs(change)), change > 0 ? "more" : "fewer",
                     std::abs(change) == 1 ? "copy" : "copies");
}

std::string remark_on(const Family& family, const Sides& sides) {
  const bool grew = family.evidence.bytes > 0;
  if (family.per_operator) {
    const std::int64_t before = count_instances(sides[0].ledger, family.template_name);
    const std::int64_t after = count_instances(sides[1].ledger, family.template_name);
    if (grew ? after > before : after < before) {
      return fmt::format("{} per operator: {}, was {}", grew ? "one" : "was one",
                         counted(after, "instance"), with_commas(before));
    }
  }
  return family.copies != 0 && (family.copies > 0) == grew ? copies_phrase(family.copies) : "";
}

}  // namespace

void describe_duplicates(Finding& finding, Changes changes, const Context& context) {
  const std::vector<Share> copies = shares_of(changes, symbol_key);
  const std::vector<Family> families = families_of_copies(copies, finding.delta);
  const bool grew = finding.delta > 0;
  std::int64_t count = 0;
  std::set<std::uint64_t> keys;
  for (const Share& copy : copies) {
    count += (copy.bytes > 0) == grew ? 1 : -1;
    keys.insert(symbol_key(*copy.example));
  }
  finding.summary =
      count > 0 ? fmt::format("duplicates: {} of the same code or data",
                              copies_phrase(grew ? count : -count))
                : fmt::format("duplicates of the same code or data {}", grew ? "grew" : "shrank");
  const std::string left_out = context.others_with(
      finding.kind, [&](const Change& change) { return keys.contains(symbol_key(change)); });
  if (!left_out.empty()) finding.summary += ", apart from their " + left_out;
  for (const Family& family : std::span(families).first(std::min(families.size(), kMostEvidence))) {
    Evidence& item = finding.evidence.emplace_back(family.evidence);
    if (!family.by_clue) item.text = brief(item.text);
    item.remark = remark_on(family, context.sides());
  }
  list_first(finding.evidence);
}

}  // namespace sizediff
