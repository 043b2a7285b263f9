// logging-differs: code that both builds have reports its failures in one and is silent in the
// other.
//
// It gives no saving. A function that no longer logs is inlined or merged with others, and that
// moves the real figure by up to a quarter either way.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/wording.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// What a reference shows of logging. A stripped build has no names for the first two.
enum class Sign : std::uint8_t { LogCall, Assertion, Message };

// Inlining moves calls between an operator's functions, so an operator is compared as a whole.
// Any other function is compared with its counterpart.
struct Part {
  std::string_view op;
  // In the new build.
  Index function = kNoIndex;

  bool operator<(const Part& other) const {
    return std::tie(op, function) < std::tie(other.op, other.function);
  }
};

using Counts = std::map<Part, std::int64_t>;

struct Speaker {
  const Survey& build;
  const Survey& other;
  bool is_new;

  std::optional<Part> part_of(Index owner) const {
    const std::string_view op = build.operator_of(owner);
    if (!op.empty()) return other.operators.contains(op) ? std::optional(Part{op}) : std::nullopt;
    const Index partner = build.partner(owner);
    if (partner == kNoIndex || !other.operator_of(partner).empty()) return std::nullopt;
    return Part{{}, is_new ? owner : partner};
  }
};

// The references that show the sign.
std::vector<const Reference*> signs_in(const Survey& build, Sign sign) {
  const Ledger& ledger = build.ledger;
  std::vector<bool> is_target(ledger.owners.size());
  std::vector<bool> is_thrower(ledger.owners.size());
  for (Index i = 0; i < is_target.size(); ++i) {
    const Owner& owner = ledger.owners[i];
    const auto aborts_as = [&](std::vector<Pattern> RuleFile::*list) {
      return owner.behaviour == Behaviour::Aborts && build.listing(list, i) != nullptr;
    };
    is_target[i] = sign == Sign::LogCall     ? owner.behaviour == Behaviour::Logs
                   : sign == Sign::Assertion ? aborts_as(&RuleFile::assertions)
                                             : owner.kind == OwnerKind::String;
    is_thrower[i] = sign == Sign::Message && aborts_as(&RuleFile::throwers);
  }
  const auto throws = [&](Index function) {
    return std::ranges::any_of(build.graph.from(function), [&](const Reference& it) -> bool {
      return is_thrower[it.to_owner];
    });
  };
  std::vector<const Reference*> signs;
  for (Index from = 0; from < ledger.owners.size(); ++from) {
    if (is_target[from] || build.is_prebuilt(from)) continue;
    if (sign == Sign::Message && (!is_name(build.owners[from].op) || throws(from))) continue;
    for (const Reference& reference : build.graph.from(from)) {
      if (!is_target[reference.to_owner]) continue;
      const Role role = ledger.labels[ledger.pieces[reference.from_piece].label].role;
      if (sign != Sign::Message || role == Role::Error) signs.push_back(&reference);
    }
  }
  return signs;
}

Counts count_by_part(const Speaker& speaker, std::span<const Reference* const> signs) {
  Counts counts;
  for (const Reference* sign : signs) {
    const auto part = speaker.part_of(speaker.build.ledger.pieces[sign->from_piece].owner);
    if (part) counts[*part] += sign->count;
  }
  return counts;
}

// Of the parts that speak in one build, those that are silent in the other.
struct Contrast {
  std::int64_t signs = 0;
  std::int64_t operators = 0;
  std::int64_t functions = 0;
};

// A new check adds a message here and there. A setting changes most of them.
std::optional<Contrast> contrast_of(const Counts& loud, const Counts& quiet) {
  Contrast contrast;
  Contrast all;
  for (const auto& [part, count] : loud) {
    for (Contrast* tally : {&all, quiet.contains(part) ? nullptr : &contrast}) {
      if (tally == nullptr) continue;
      tally->signs += count;
      ++(part.op.empty() ? tally->functions : tally->operators);
    }
  }
  const bool several = contrast.signs >= 3 && contrast.operators + contrast.functions >= 2;
  const bool most = contrast.signs * 2 > all.signs ||
                    (contrast.operators >= 3 && contrast.operators * 2 > all.operators);
  return several && most ? std::optional(contrast) : std::nullopt;
}

// Without names the log function can be missed in one build, but its messages cannot.
bool has_same_messages(const Survey& build, std::span<const Reference* const> signs) {
  std::set<Index> pieces;
  for (const Reference* sign : signs) pieces.insert(sign->from_piece);
  std::int64_t lead = 0;
  for (const Reference& reference : build.ledger.references) {
    if (build.ledger.owners[reference.to_owner].kind == OwnerKind::String &&
        pieces.contains(reference.from_piece)) {
      lead += build.partner(reference.to_owner) != kNoIndex ? 1 : -1;
    }
  }
  return lead > 0;
}

struct Cost {
  std::int64_t strings = 0;
  std::int64_t bytes = 0;
};

// The error paths of the functions that speak in this build alone, and what only they use. All of a
// function's count, as compilers let several share one call.
Cost cost_of(const Speaker& speaker, std::span<const Reference* const> signs, const Counts& quiet) {
  const Ledger& ledger = speaker.build.ledger;
  std::vector<bool> speaks(ledger.owners.size());
  for (const Reference* sign : signs) {
    const Index owner = ledger.pieces[sign->from_piece].owner;
    const auto part = speaker.part_of(owner);
    speaks[owner] = !part || !quiet.contains(*part);
  }
  Cut cut;
  for (Index i = 0; i < ledger.pieces.size(); ++i) {
    const Piece& piece = ledger.pieces[i];
    if (speaks[piece.owner] && ledger.labels[piece.label].role == Role::Error)
      cut.pieces.push_back(i);
  }
  const Saving saving = speaker.build.link().without(cut);
  Cost cost = {0, saving.in(Measure::Load).bytes};
  for (Index i = 0; i < ledger.pieces.size(); ++i) {
    if (saving.loses_piece(i) && ledger.pieces[i].content == Content::String) {
      cost.strings += ledger.pieces[i].size;
    }
  }
  return cost;
}

std::string advice_for(const Survey& build, Sign sign, Index callee) {
  if (sign != Sign::Assertion) {
    return fmt::format("Build both with the same {}.",
                       build.rules.first(&RuleFile::log_setting, "logging setting"));
  }
  const std::string& flag = build.listing(&RuleFile::assertions, callee)->assertions_off;
  return fmt::format("Build both with {}, or both without.", flag.empty() ? "assertions" : flag);
}

Cause describe(const Speaker& speaker, Sign sign, std::span<const Reference* const> signs,
               const Counts& quiet, const Contrast& contrast) {
  const Survey& build = speaker.build;
  std::vector<std::string> parts;
  if (contrast.operators > 0) parts.push_back(counted(contrast.operators, "operator"));
  if (contrast.functions > 0) {
    parts.push_back(counted(contrast.functions, parts.empty() ? "function" : "other function"));
  }
  const Index callee = signs.front()->to_owner;
  std::int64_t all = 0;
  for (const Reference* reference : signs) all += reference->count;
  const std::string what =
      sign == Sign::Message
          ? counted(all, "reference") + " to error messages"
          : fmt::format("{} to {}", counted(all, "call"),
                        build.name(callee).empty() ? "the log function"
                                                   : brief(template_of(build.name(callee))));
  // The others are in new code, or in code that has some in both builds.
  const std::string share =
      contrast.signs == all ? "have"
                            : fmt::format("that are silent in the {} build have {} of the",
                                          side_name(!speaker.is_new), with_commas(contrast.signs));
  const Cost cost = cost_of(speaker, signs, quiet);
  const std::string strings =
      cost.strings == 0 ? "" : fmt::format(", with {} of strings", counted(cost.strings, "byte"));
  const std::string_view headline = sign != Sign::Assertion ? "Logging is on"
                                    : quiet.empty()         ? "Assertions are on"
                                                            : "Some of the code has assertions";
  return {{.summary = fmt::format("{} in the {} build only: {} {} {}{}.", headline,
                                  side_name(speaker.is_new), listed(parts), share, what, strings),
           .advice = advice_for(build, sign, callee),
           .evidence = {{what + ", and the error paths around them",
                         sign == Sign::Message ? "" : build.evidence(callee).symbol,
                         cost.bytes - cost.strings},
                        {"strings that only they use", "", cost.strings}}},
          cost.bytes};
}

Index logger_of(const Ledger& ledger) {
  const auto found =
      std::find_if(ledger.owners.begin(), ledger.owners.end(),
                   [](const Owner& owner) { return owner.behaviour == Behaviour::Logs; });
  return found == ledger.owners.end() ? kNoIndex
                                      : static_cast<Index>(found - ledger.owners.begin());
}

// Without the code: one build alone links the log function, and has far more strings.
std::optional<Cause> by_names(const Speaker& speaker) {
  const Ledger& ledger = speaker.build.ledger;
  const Index logger = logger_of(ledger);
  if (logger == kNoIndex || logger_of(speaker.other.ledger) != kNoIndex) return std::nullopt;
  const std::int64_t fewer = speaker.other.string_bytes();
  const std::int64_t more = speaker.build.string_bytes() - fewer;
  if (more * 2 <= fewer) return std::nullopt;
  return Cause{
      {.summary = fmt::format("Logging is on in the {} build only: it alone links {}, and "
                              "has {} more bytes of strings.",
                              side_name(speaker.is_new),
                              brief(template_of(speaker.build.name(logger))), with_commas(more)),
       .advice = advice_for(speaker.build, Sign::LogCall, logger),
       .evidence = {speaker.build.evidence(logger), {"more strings", "", more}}},
      more};
}

}  // namespace

std::optional<Cause> find_logging_change(const Inquiry& inquiry) {
  const std::array speakers = {Speaker{inquiry.build, *inquiry.old_build, true},
                               Speaker{*inquiry.old_build, inquiry.build, false}};
  if (!inquiry.build.ledger.provenance.detail.code) {
    const std::optional<Cause> cause = by_names(speakers[0]);
    return cause ? cause : by_names(speakers[1]);
  }
  for (const Sign sign : {Sign::LogCall, Sign::Assertion, Sign::Message}) {
    const std::array signs = {signs_in(speakers[0].build, sign), signs_in(speakers[1].build, sign)};
    std::array counts = {count_by_part(speakers[0], signs[0]),
                         count_by_part(speakers[1], signs[1])};
    // Functions without names pair up badly, so a silent one's calls may only lie in another.
    const bool pairs_badly = !inquiry.build.is_named() && !signs[0].empty() && !signs[1].empty();
    for (Counts& of_build : counts) {
      std::erase_if(of_build, [&](const auto& it) { return pairs_badly && it.first.op.empty(); });
    }
    for (const std::size_t loud : {0, 1}) {
      if (pairs_badly && signs[1 - loud].size() * 4 > signs[loud].size() * 3) continue;
      if (!inquiry.build.is_named() && sign == Sign::LogCall &&
          has_same_messages(speakers[loud].build, signs[loud]))
        continue;
      if (const auto contrast = contrast_of(counts[loud], counts[1 - loud])) {
        return describe(speakers[loud], sign, signs[loud], counts[1 - loud], *contrast);
      }
    }
  }
  return find_printed_log(inquiry);
}

}  // namespace sizediff
