// Which operators and symbols grew or shrank, and in what.

#include <fmt/format.h>

#include <iterator>
#include <set>

#include "base/hash.h"
#include "base/prose.h"
#include "explain/findings/clue_groups.h"
#include "explain/findings/items.h"
#include "explain/findings/sentences.h"
#include "explain/findings/strings.h"

namespace sizediff {
namespace {

constexpr std::string_view kSharedCode = "shared code";

bool has_operator(const Change& change) { return change.label().op != Text::Empty; }

Pool pool_of(const Change& change, const Context& context) {
  return has_operator(change) ? Pool::None : context.pool_of(change);
}

std::uint64_t subject_key(const Change& change, const Context& context,
                          std::uint64_t (*key_of_symbol)(const Change&)) {
  if (has_operator(change)) return hash_text(change.op());
  const Pool pool = context.pool_of(change);
  return pool != Pool::None ? static_cast<std::uint64_t>(pool) : key_of_symbol(change);
}

// "9 operators, shared code and 3 other symbols", "2 functions and 1 variable".
std::string subjects(std::span<const Share> shares, const Context& context) {
  std::int64_t operators = 0;
  std::int64_t symbols = 0;
  std::vector<std::string> items;
  for (const Share& share : shares) {
    if (const Pool pool = pool_of(*share.example, context); pool != Pool::None) {
      items.push_back(words_for(pool));
    } else if (!has_operator(*share.example)) {
      ++symbols;
    } else if (is_name(share.example->label().op)) {
      ++operators;
    } else {
      items.emplace_back(kSharedCode);
    }
  }
  if (operators > 0) items.insert(items.begin(), counted(operators, "operator"));
  if (items.empty()) return census(shares);
  if (symbols > 0) items.push_back(counted(symbols, "other symbol"));
  return listed(items, items.size());
}

struct Makeup {
  // How much of a symbol's share is its own code or data, in the share's direction.
  std::int64_t own = 0;
  // What serves it, where that outweighs those; else empty.
  std::string_view serving;
};

Makeup makeup_of(const Share& share, Changes changes) {
  // By Content.
  constexpr std::array<std::string_view, kContentNames.size()> kParts = {
      "stubs",          "strings",     "constants", "zeroed data",
      "unwind entries", "relocations", "padding",   "symbol table entries"};
  const std::uint64_t key = symbol_key(*share.example);
  std::array<std::int64_t, kParts.size()> bytes = {};
  Makeup makeup;
  for (const Change& change : changes) {
    if (has_operator(change) || symbol_key(change) != key) continue;
    const Piece& piece = change.piece();
    const bool is_own = piece.owner == change.symbol() && is_body(change.ledger(), piece);
    (is_own ? makeup.own : bytes[static_cast<std::size_t>(piece.content)]) +=
        share.bytes > 0 ? change.bytes : -change.bytes;
  }
  if (makeup.own * 2 < std::abs(share.bytes)) {
    makeup.serving = kParts[std::max_element(bytes.begin(), bytes.end()) - bytes.begin()];
  }
  return makeup;
}

struct Subject {
  Evidence item;
  // "f grew, mostly in its strings".
  std::string clause;
};

Subject subject_of(const Share& share, Changes changes, const Context& context) {
  const Change& example = *share.example;
  const std::string_view verb = share.bytes > 0 ? "grew" : "shrank";
  if (const Pool pool = pool_of(example, context); pool != Pool::None) {
    return {{words_for(pool), "", share.bytes}, fmt::format("{} {}", words_for(pool), verb)};
  }
  Evidence item =
      has_operator(example) ? operator_item(share, context) : symbol_item(share, context);
  if (example.label().op == Text::Shared) item.text = kSharedCode;
  if (!has_operator(example) && is_symbol(example.ledger().owners[example.symbol()])) {
    const std::string name = item.text;
    // Instances with one name match each other, so a further one is among the resized.
    if (example.side->diff.owner_partner[example.symbol()] == kNoIndex &&
        is_further_instance(example)) {
      add_remark(item, kFurtherInstance);
      return {item,
              fmt::format("{} has one instance {}", name, share.bytes > 0 ? "more" : "fewer")};
    }
    const auto [own, part] = makeup_of(share, changes);
    const std::int64_t body = context.body_delta(example);
    // The bare name must be true by the symbol table.
    if (own <= 0 || body == 0 || (body > 0) != (share.bytes > 0)) {
      item.text = part.empty() ? "a part of " + name : fmt::format("the {} of {}", part, name);
    } else if (!part.empty()) {
      item.text = fmt::format("{}, mostly its {}", name, part);
      return {item, fmt::format("{} {}, mostly in its {}", name, verb, part)};
    }
  }
  return {item, fmt::format("{} {}", item.text, verb)};
}

// Names the role, the dtypes or the content that account for most of the operators' change.
std::string main_part(Changes changes, std::int64_t delta) {
  const auto is_most = [&](const auto& is_part) {
    std::int64_t bytes = 0;
    for (const Change& change : changes) {
      bytes += has_operator(change) && is_part(change) ? change.bytes : 0;
    }
    return is_most_of(delta, bytes);
  };
  if (is_most([](const Change& it) { return it.label().role == Role::Dispatch; })) {
    return "dtype switches";
  }
  if (is_most([](const Change& it) { return it.label().role == Role::Registration; })) {
    return "registration";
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
    if (is_most_of(delta, bytes)) return listed(names);
  }
  if (is_most([](const Change& it) { return it.piece().content == Content::String; })) {
    return "strings";
  }
  return is_most([](const Change& it) { return it.piece().content == Content::Data; }) ? "data"
                                                                                       : "";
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
std::string nesting_change(const Share& share, const Sides& sides) {
  // Inlining alone changes the count by less.
  constexpr std::int64_t kLeastFactor = 4;
  if (!is_name(share.example->label().op)) return "";
  const std::int64_t before = instantiation_count(sides[0].ledger, share.example->op());
  const std::int64_t after = instantiation_count(sides[1].ledger, share.example->op());
  const bool grew = share.bytes > 0;
  const std::int64_t fewer = grew ? before : after;
  if (fewer == 0 || (grew ? after : before) < fewer * kLeastFactor) return "";
  return fmt::format("compiled for {} of dtypes, was {}", counted(after, "combination"),
                     with_commas(before));
}

}  // namespace

void describe_resized(Finding& finding, Changes changes, const Context& context) {
  const auto key_of = [&](const Change& change) { return subject_key(change, context, item_key); };
  std::vector<Share> items = shares_of(changes, key_of);
  std::vector<Share> shares = shares_of(
      changes, [&](const Change& change) { return subject_key(change, context, symbol_key); });
  const auto is_symbols = [&](const Change& change) {
    return !has_operator(change) && pool_of(change, context) == Pool::None;
  };
  std::vector<Change> of_symbols;
  std::ranges::copy_if(changes, std::back_inserter(of_symbols), is_symbols);
  // The largest that explains the delta comes first, and then the others by size.
  const auto leads = [&](const Share& share) { return (share.bytes > 0) == (finding.delta > 0); };
  const auto first = std::find_if(items.begin(), items.end(), leads);
  std::rotate(items.begin(), first, first + 1);
  finding.evidence = evidence_for(items, [&](const Share& share) {
    if (is_symbols(*share.example)) {
      if (const std::optional<Evidence> group = clue_item(share, of_symbols)) return *group;
    }
    Evidence item = subject_of(share, changes, context).item;
    add_remark(item, nesting_change(share, context.sides()));
    return item;
  });
  if (shares.size() > 1 || !finding.evidence[0].remark.empty()) list_first(finding.evidence);

  std::set<std::uint64_t> shown;
  for (std::size_t i = 0; i < finding.evidence.size(); ++i) {
    if (finding.evidence[i].listed) shown.insert(key_of(*items[i].example));
  }
  const std::string left_out = context.others_with(
      finding.kind, [&](const Change& change) { return shown.contains(key_of(change)); });
  if (!left_out.empty()) finding.summary = fmt::format("apart from {}, ", left_out);

  const std::size_t count = lead_with_direction(shares, finding.delta);
  const auto clause = [&](std::span<const Share> some) {
    if (some.size() == 1) return subject_of(some[0], changes, context).clause;
    return subjects(some, context) + (some[0].bytes > 0 ? " grew" : " shrank");
  };
  finding.summary += clause(std::span(shares).first(count));
  if (count < shares.size()) {
    finding.summary += "; " + clause(std::span(shares).subspan(count));
  } else if (const std::string part = main_part(changes, finding.delta); !part.empty()) {
    finding.summary += ", mostly in " + part;
  }

  std::int64_t strings = 0;
  for (const Change& change : changes) {
    strings += change.piece().content == Content::String ? change.bytes : 0;
  }
  if (is_most_of(finding.delta, strings)) {
    quote_strings(finding, changes, !finding.evidence[0].listed);
  }
}

}  // namespace sizediff
