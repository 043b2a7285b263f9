// The findings that a count and a few examples describe.

#include "explain/findings/sentences.h"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "base/hash.h"
#include "base/prose.h"
#include "explain/findings/dtype_inventory.h"
#include "explain/findings/strings.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

constexpr std::string_view kSharedCode = "shared code";

std::string_view new_or_gone(const Finding& finding) { return finding.delta > 0 ? "new" : "gone"; }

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
    default:
      return "unnamed range";
  }
}

// "2 functions, 1 variable and 5 strings", the one with the largest member first.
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

// Those that go the way of the delta explain it, so they come first. Returns how many they are.
std::size_t lead_with_direction(std::vector<Share>& shares, std::int64_t delta) {
  const auto leads = [&](const Share& share) { return (share.bytes > 0) == (delta > 0); };
  return std::stable_partition(shares.begin(), shares.end(), leads) - shares.begin();
}

// "9 operators, shared code and 3 other symbols".
std::string subjects(std::span<const Share> shares) {
  std::int64_t operators = 0;
  std::int64_t symbols = 0;
  for (const Share& share : shares) {
    operators += is_name(share.example->label().op) ? 1 : 0;
    symbols += share.example->label().op == Text::Empty ? 1 : 0;
  }
  std::vector<std::string> items;
  if (operators > 0) items.push_back(counted(operators, "operator"));
  if (operators + symbols < std::ssize(shares)) items.emplace_back(kSharedCode);
  if (symbols > 0) items.push_back(counted(symbols, items.empty() ? "symbol" : "other symbol"));
  return listed(items);
}

std::int64_t bytes_of(Changes changes, Content content) {
  std::int64_t bytes = 0;
  for (const Change& change : changes)
    bytes += change.piece().content == content ? change.bytes : 0;
  return bytes;
}

// A function's or an operator's name suggests code, but its bytes include what only it uses.
bool suggests_code(std::span<const Share> shares) {
  return std::any_of(shares.begin(), shares.end(), [](const Share& share) {
    const Change& change = *share.example;
    return change.label().op != Text::Empty ||
           change.ledger().owners[change.symbol()].kind == OwnerKind::Function;
  });
}

// Empty unless most of the delta is strings or data.
std::string main_content(Changes changes, std::int64_t delta) {
  const std::int64_t strings = bytes_of(changes, Content::String);
  const std::int64_t data = bytes_of(changes, Content::Data) + bytes_of(changes, Content::Zero);
  for (const auto& [what, bytes] : {std::pair("strings", strings), std::pair("data", data),
                                    std::pair("strings and data", strings + data)}) {
    if (!is_most_of(delta, bytes)) continue;
    if (bytes == delta) return fmt::format(", all in {}", what);
    return fmt::format(", mostly in {} ({})", what, with_sign(bytes));
  }
  return "";
}

// Names the role or the dtypes that account for most of the delta, where there are such.
std::string main_part(Changes changes, std::int64_t delta) {
  for (const Role role : {Role::Dispatch, Role::Registration}) {
    std::int64_t bytes = 0;
    for (const Change& change : changes) bytes += change.label().role == role ? change.bytes : 0;
    if (!is_most_of(delta, bytes)) continue;
    return fmt::format(
        ", mostly in {} ({})",
        role == Role::Dispatch ? "dtype switches and selection checks" : "registration",
        with_sign(bytes));
  }
  const auto dtype_of = [](const Change& change) {
    return change.ledger().texts[change.label().dtype];
  };
  std::vector<Share> dtypes = shares_of(changes, [&](const Change& change) {
    return is_name(change.label().dtype) ? std::optional(hash_text(dtype_of(change)))
                                         : std::nullopt;
  });
  dtypes.resize(std::min<std::size_t>(lead_with_direction(dtypes, delta), 2));
  std::vector<std::string> names;
  std::int64_t bytes = 0;
  for (const Share& share : dtypes) {
    names.emplace_back(dtype_of(*share.example));
    bytes += share.bytes;
    if (is_most_of(delta, bytes))
      return fmt::format(", mostly in {} ({})", listed(names), with_sign(bytes));
  }
  return "";
}

std::int64_t instantiation_count(const Ledger& ledger, std::string_view op) {
  const std::optional<Text> text = ledger.texts.find(op);
  std::set<DtypeList> instantiations;
  for (const Label& label : ledger.labels) {
    if (label.op == text && !label.instantiation.empty() && label.role != Role::Error) {
      instantiations.insert(label.instantiation);
    }
  }
  return std::ssize(instantiations);
}

// A kernel that switches on each tensor's dtype in turn is compiled for every combination. One that
// starts or stops doing so handles the same dtypes, at a very different size.
std::string nesting_change(const Change& change, bool grew) {
  // Inlining alone changes the count by less.
  constexpr std::int64_t kLeastFactor = 4;
  if (!is_name(change.label().op)) return "";
  const Side& side = *change.side;
  const std::int64_t before =
      instantiation_count(side.is_new ? side.other : side.ledger, change.op());
  const std::int64_t after =
      instantiation_count(side.is_new ? side.ledger : side.other, change.op());
  const std::int64_t fewer = grew ? before : after;
  if (fewer == 0 || (grew ? after : before) < fewer * kLeastFactor) return "";
  return fmt::format("; {} is compiled for {} of dtypes (was {})", change.op(),
                     counted(after, "combination"), with_commas(before));
}

}  // namespace

void describe_operators(Finding& finding, Changes changes, const Sides& /*sides*/) {
  const std::vector<Share> shares = shares_of(changes, operator_key);
  finding.evidence = evidence_for(shares, operator_evidence);
  finding.summary = fmt::format("{} {}: {}", counted_with_verb(shares.size(), "operator"),
                                new_or_gone(finding), examples(finding.evidence, shares.size()));
}

void describe_dtypes(Finding& finding, Changes changes, const Sides& /*sides*/) {
  const Side& side = *changes[0].side;
  const DtypeInventory others(side.other);
  std::map<Index, std::int64_t> by_label;
  for (const Change& change : changes) by_label[change.piece().label] += change.bytes;

  struct Cases {
    std::set<std::string_view> operators;
    std::int64_t bytes = 0;
  };
  std::map<DtypeInventory::Dtypes, Cases> by_dtype;
  for (const auto& [index, bytes] : by_label) {
    const Label& label = side.ledger.labels[index];
    Cases& cases = by_dtype[others.lacks(side.ledger, label)];
    cases.operators.insert(is_name(label.op) ? side.ledger.texts[label.op] : "common code");
    cases.bytes += bytes;
  }
  std::size_t count = 0;
  for (const auto& [dtype, cases] : by_dtype) {
    count += cases.operators.size();
    const std::string where = cases.operators.size() == 1
                                  ? std::string(*cases.operators.begin())
                                  : counted(std::ssize(cases.operators), "operator");
    finding.evidence.push_back(
        {fmt::format("{} in {}", fmt::join(dtype, "+"), where), "", cases.bytes});
  }
  std::stable_sort(finding.evidence.begin(), finding.evidence.end(),
                   [](const Evidence& a, const Evidence& b) {
                     return std::abs(a.bytes.value_or(0)) > std::abs(b.bytes.value_or(0));
                   });
  finding.evidence.resize(std::min(finding.evidence.size(), kMostEvidence));
  finding.summary = fmt::format("{} {}: {}", counted_with_verb(count, "dtype case"),
                                new_or_gone(finding), examples(finding.evidence, by_dtype.size()));
}

void describe_symbols(Finding& finding, Changes changes, const Sides& /*sides*/) {
  const std::vector<Share> shares = shares_of(changes, symbol_key);
  finding.evidence = evidence_for(shares, symbol_evidence);
  finding.summary = fmt::format("{} {} {}{}: {}", census(shares), shares.size() == 1 ? "is" : "are",
                                new_or_gone(finding),
                                suggests_code(shares) ? main_content(changes, finding.delta) : "",
                                examples(finding.evidence, shares.size()));
  note_unused_strings(finding, changes);
}

void describe_resized(Finding& finding, Changes changes, const Sides& /*sides*/) {
  std::vector<Share> shares = shares_of(changes, [](const Change& change) {
    return change.label().op != Text::Empty ? hash_text(change.op()) : symbol_key(change);
  });
  const std::size_t count = lead_with_direction(shares, finding.delta);
  const std::span<const Share> leading = std::span(shares).first(count);
  const std::span<const Share> opposed = std::span(shares).subspan(count);
  const auto evidence_of = [](const Share& share) {
    const Text op = share.example->label().op;
    if (op == Text::Shared) return Evidence{std::string(kSharedCode), "", share.bytes};
    return op != Text::Empty ? operator_evidence(share) : symbol_evidence(share);
  };
  finding.evidence = evidence_for(leading, evidence_of);

  const bool grew = finding.delta > 0;
  const std::string content = suggests_code(leading) ? main_content(changes, finding.delta) : "";
  const std::string part = main_part(changes, finding.delta);
  // A switch's table or an operator's registration is best called by that name.
  finding.summary =
      fmt::format("{} {}{}", count == 1 ? finding.evidence[0].text : subjects(leading),
                  grew ? "grew" : "shrank", part.empty() ? content : part);
  if (count > 1) finding.summary += ": " + examples(finding.evidence, count);
  finding.summary += nesting_change(*leading[0].example, grew);
  if (!opposed.empty()) {
    const std::vector<Evidence> against = evidence_for(opposed, evidence_of);
    std::int64_t offset = 0;
    for (const Share& share : opposed) offset += share.bytes;
    finding.summary +=
        fmt::format("; {} {} ({})", opposed.size() == 1 ? against[0].text : subjects(opposed),
                    grew ? "shrank" : "grew", with_sign(offset));
    finding.evidence.insert(finding.evidence.end(), against.begin(), against.end());
  }
  if (!content.empty() && is_most_of(finding.delta, bytes_of(changes, Content::String))) {
    quote_strings(finding, changes, count == 1);
  }
}

void describe_layout(Finding& finding, Changes changes, const Sides& /*sides*/) {
  const auto part_of = [](const Change& change) {
    const Ledger& ledger = change.ledger();
    const Piece& piece = change.piece();
    return piece.content == Content::Padding ? "padding"
                                             : ledger.texts[ledger.sections[piece.section].name];
  };
  std::vector<Share> shares =
      shares_of(changes, [&](const Change& change) { return hash_text(part_of(change)); });
  lead_with_direction(shares, finding.delta);
  finding.evidence = evidence_for(shares, [&](const Share& share) {
    return Evidence{std::string(part_of(*share.example)), "", share.bytes};
  });
  std::int64_t gaps = finding.delta;
  std::int64_t reserved = 0;
  for (const Change& change : changes) {
    const Piece& piece = change.piece();
    gaps -= change.bytes;
    if (piece.content == Content::Zero && change.ledger().size_in(piece, Measure::Ram) != 0) {
      reserved += change.bytes;
    }
  }
  if (gaps != 0) {
    const bool leads = is_most_of(finding.delta, gaps);
    finding.evidence.insert(leads ? finding.evidence.begin() : finding.evidence.end(),
                            {"gaps between sections", "", gaps});
  }
  const std::string_view subject = reserved == finding.delta
                                       ? "reserved space, as for a stack or a heap"
                                   : reserved != 0 ? "layout and reserved space"
                                                   : "layout";
  finding.summary = fmt::format("{}: {}", subject,
                                examples(finding.evidence, shares.size() + (gaps != 0 ? 1 : 0)));
}

void describe_other(Finding& finding, Changes changes, const Sides& /*sides*/) {
  std::vector<Share> shares = shares_of(changes, symbol_key);
  lead_with_direction(shares, finding.delta);
  finding.evidence = evidence_for(shares, symbol_evidence);
  finding.summary =
      fmt::format("bytes that both builds have moved {} the filter: {}",
                  finding.delta > 0 ? "into" : "out of", examples(finding.evidence, shares.size()));
}

}  // namespace sizediff
