#include "explain/findings/items.h"

#include <cctype>

#include "base/prose.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

constexpr std::size_t kMostListed = 5;
// Finding instances means demangling every name that has the right word.
constexpr std::size_t kMostOwnersSearched = 200'000;

std::string_view noun_for(const Owner& owner) {
  switch (owner.kind) {
    case OwnerKind::Function:
      return "function";
    case OwnerKind::Variable:
      return "variable";
    case OwnerKind::String:
      return "string";
    case OwnerKind::Import:
      return "import";
    case OwnerKind::GpuKernel:
      return "GPU kernel";
    case OwnerKind::GpuSymbol:
      return "GPU symbol";
    default:
      return "unnamed range";
  }
}

Evidence with_whole(Evidence item, std::int64_t whole) {
  if (item.bytes != whole) add_remark(item, with_sign(whole) + " in all");
  return item;
}

// The last word of a template's name, which its instances' mangled names hold as it is.
std::string_view last_word(std::string_view name) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const auto end = std::find_if(name.rbegin(), name.rend(), in_word);
  const std::string_view word(std::find_if_not(end, name.rend(), in_word).base(), end.base());
  return word == "operator" ? "" : word;
}

}  // namespace

void list_first(std::vector<Evidence>& evidence) {
  for (std::size_t i = 0; i < std::min(evidence.size(), kMostListed); ++i) {
    evidence[i].listed = true;
  }
}

void add_remark(Evidence& item, std::string_view remark) {
  if (!item.remark.empty() && !remark.empty()) item.remark += "; ";
  item.remark += remark;
}

Evidence symbol_item(const Share& share, const Context& context) {
  const Evidence item = symbol_evidence(share);
  return item.symbol.empty() ? item : with_whole(item, context.symbol_delta(*share.example));
}

Evidence operator_item(const Share& share, const Context& context) {
  return with_whole(operator_evidence(share), context.operator_delta(*share.example));
}

std::string census(std::span<const Share> shares) {
  std::vector<std::pair<std::string_view, std::int64_t>> counts;
  for (const Share& share : shares) {
    const std::string_view noun = noun_for(share.example->ledger().owners[share.example->symbol()]);
    auto entry =
        std::find_if(counts.begin(), counts.end(), [&](auto it) { return it.first == noun; });
    if (entry == counts.end()) entry = counts.insert(entry, {noun, 0});
    ++entry->second;
  }
  std::vector<std::string> items;
  items.reserve(counts.size());
  for (const auto& [noun, count] : counts) items.push_back(counted(count, noun));
  return listed(items, items.size());
}

std::size_t lead_with_direction(std::vector<Share>& shares, std::int64_t delta) {
  const auto leads = [&](const Share& share) { return (share.bytes > 0) == (delta > 0); };
  return std::stable_partition(shares.begin(), shares.end(), leads) - shares.begin();
}

std::int64_t count_instances(const Ledger& ledger, const std::string& template_name,
                             std::int64_t most) {
  const std::string_view word = last_word(template_name);
  std::int64_t count = 0;
  for (std::size_t i = 0; !word.empty() && i < ledger.owners.size() && count < most; ++i) {
    const std::string_view name = ledger.texts[ledger.owners[i].name];
    if (is_symbol(ledger.owners[i]) && name.find(word) != std::string_view::npos &&
        outer_template_of(name) == template_name) {
      ++count;
    }
  }
  return count;
}

bool is_further_instance(const Change& change) {
  const Owner& owner = change.ledger().owners[change.symbol()];
  if (!is_symbol(owner) || owner.kind == OwnerKind::Import ||
      change.ledger().owners.size() > kMostOwnersSearched) {
    return false;
  }
  const std::string_view name = change.ledger().texts[owner.name];
  const std::string label = demangled(name);
  if (label == name) return false;
  const std::string generic = outer_template_of(name);
  const bool has_arguments =
      label.find(generic + "(") == std::string::npos && label.find('<') != std::string::npos;
  const bool hides_arguments = label.find('(') == std::string::npos;
  if (!has_arguments && !(hides_arguments && owner.kind == OwnerKind::Function)) return false;
  const std::int64_t there = count_instances(change.side->other, generic);
  return there > 0 && count_instances(change.ledger(), generic, there + 1) > there;
}

}  // namespace sizediff
