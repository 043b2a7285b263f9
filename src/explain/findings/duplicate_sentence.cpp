// Which templates and data the copies that came or went are copies of.

#include <fmt/format.h>

#include <cctype>
#include <map>

#include "base/prose.h"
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
};

// The last word of a template's name, which its instances' mangled names hold as it is.
std::string_view last_word(std::string_view name) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const auto end = std::find_if(name.rbegin(), name.rend(), in_word);
  const std::string_view word(std::find_if_not(end, name.rend(), in_word).base(), end.base());
  return word == "operator" ? "" : word;
}

std::int64_t count_instances(const Ledger& ledger, const std::string& template_name) {
  const std::string_view word = last_word(template_name);
  return std::count_if(ledger.owners.begin(), ledger.owners.end(), [&](const Owner& owner) {
    const std::string_view name = ledger.texts[owner.name];
    return is_symbol(owner) && name.find(word) != std::string_view::npos &&
           outer_template_of(name) == template_name;
  });
}

std::vector<Family> families_of(std::span<const Share> copies, std::int64_t delta) {
  std::map<std::string, Family> by_name;
  for (const Share& copy : copies.first(std::min(copies.size(), kMostCopiesNamed))) {
    const Ledger& ledger = copy.example->ledger();
    const Owner& owner = ledger.owners[copy.example->symbol()];
    const std::string name = is_symbol(owner) ? outer_template_of(ledger.texts[owner.name]) : "";
    const std::string text = !name.empty()                       ? name
                             : owner.kind == OwnerKind::Function ? "unnamed functions"
                                                                 : symbol_evidence(copy).text;
    Family& family = by_name.try_emplace(text, Family{{text, "", 0}, name}).first->second;
    family.evidence.bytes = family.evidence.bytes.value_or(0) + copy.bytes;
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

std::string lead_sentence(const Family& family, const Sides& sides) {
  const std::string name = brief(family.evidence.text);
  const std::int64_t bytes = family.evidence.bytes.value_or(0);
  if (family.per_operator && !last_word(family.template_name).empty()) {
    const std::int64_t before = count_instances(sides[0].ledger, family.template_name);
    const std::int64_t after = count_instances(sides[1].ledger, family.template_name);
    if (bytes > 0 ? after > before : after < before) {
      return fmt::format("{} ({}) {} instantiated per operator: {} (was {})", name,
                         with_sign(bytes), bytes > 0 ? "is" : "was", counted(after, "instance"),
                         with_commas(before));
    }
  }
  const bool several = std::abs(family.copies) > 1 && (family.copies > 0) == (bytes > 0);
  return fmt::format("The largest part is {} ({}{})", name, with_sign(bytes),
                     several ? ", " + copies_phrase(family.copies) : "");
}

}  // namespace

void describe_duplicates(Finding& finding, Changes changes, const Sides& sides) {
  const std::vector<Share> copies = shares_of(changes, symbol_key);
  const std::vector<Family> families = families_of(copies, finding.delta);
  std::int64_t count = 0;
  for (const Share& copy : copies) count += (copy.bytes > 0) == (finding.delta > 0) ? 1 : -1;

  const bool grew = finding.delta > 0;
  finding.summary =
      count > 0 ? fmt::format("duplicates: {} of the same code or data",
                              copies_phrase(grew ? count : -count))
                : fmt::format("duplicates of the same code or data {}", grew ? "grew" : "shrank");
  if (families.empty()) return;
  finding.summary += ". " + lead_sentence(families[0], sides);
  for (const Family& family : std::span(families).first(std::min(families.size(), kMostEvidence))) {
    Evidence& item = finding.evidence.emplace_back(family.evidence);
    if (family.copies != 0) item.text += ": " + copies_phrase(family.copies);
  }
  if (families.size() > 1 && (families[1].evidence.bytes > 0) == grew) {
    finding.summary += fmt::format("; next is {} ({})", brief(families[1].evidence.text),
                                   with_sign(families[1].evidence.bytes.value_or(0)));
  }
}

}  // namespace sizediff
