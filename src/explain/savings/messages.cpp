// logging and assertions: a setting takes a call out of the source, and with it the code that
// gathers its arguments and the strings that it prints.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/prose.h"
#include "explain/savings/kinds.h"
#include "explain/tools.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

// These were fitted to rebuilds of the fixture, by GCC and Clang for four processors. Code for
// speed keeps a block for each check, where code for size has them share one.
constexpr double kKeptForSpeed = 0.12;
constexpr double kFrameBytes = 13;

bool is_text(const Prospect& prospect, Index owner) {
  const std::span<const Piece> pieces = prospect.pieces_of(owner);
  return prospect.ledger.owners[owner].kind != OwnerKind::Function &&
         std::ranges::count(pieces, Content::String, &Piece::content) > 0;
}

// For each piece, how often it calls one of them.
using Calls = std::map<Index, std::int64_t>;

Calls calls_in(std::span<const Use> uses) {
  Calls calls;
  for (const Use& use : uses) {
    if (use.reference != nullptr) calls[use.reference->from_piece] += use.reference->count;
  }
  return calls;
}

// Other pieces of a function that are error paths too: a pool of literals, or a block that jumps to
// another dtype's call.
void add_error_paths(const Prospect& prospect, Index function, Calls& calls) {
  for (const Piece& piece : prospect.pieces_of(function)) {
    const Index index = prospect.index_of(piece);
    if (piece.content <= Content::Data && prospect.is_error_path(index)) calls.emplace(index, 0);
  }
}

// A runtime may also report through a pointer, where only the message shows.
void add_indirect_reports(const Prospect& prospect, const Remedy& remedy, Calls& calls) {
  const std::span<const Pattern> reporters = names_in(remedy, "reporters");
  const Ledger& ledger = prospect.ledger;
  Index last = kNoIndex;
  for (std::size_t i = 0; !reporters.empty() && i < ledger.references.size(); ++i) {
    const Reference& reference = ledger.references[i];
    const Index from = ledger.pieces[reference.from_piece].owner;
    if (from == last || ledger.owners[reference.to_owner].kind != OwnerKind::String ||
        !prospect.is_error_path(reference.from_piece) ||
        ledger.owners[from].behaviour != Behaviour::Ordinary) {
      continue;
    }
    last = from;
    if (matches_any(reporters, prospect.build.name(from))) add_error_paths(prospect, from, calls);
  }
}

std::int64_t strings_freed(const Prospect& prospect, const Cut& cut) {
  const Saving saving = prospect.build.link().without(cut);
  std::int64_t count = 0;
  for (Index owner = 0; owner < prospect.ledger.owners.size(); ++owner) {
    count += saving.loses(owner) && prospect.ledger.owners[owner].kind == OwnerKind::String ? 1 : 0;
  }
  return count;
}

// The functions with the most bytes of such code.
std::vector<Evidence> evidence_of(const Prospect& prospect, const Calls& calls) {
  std::map<Index, std::int64_t> bytes;
  for (const auto& [piece, count] : calls) {
    const Piece& it = prospect.ledger.pieces[piece];
    if (prospect.is_error_path(piece)) bytes[it.owner] += it.size;
  }
  std::vector<std::pair<Index, std::int64_t>> largest(bytes.begin(), bytes.end());
  std::ranges::stable_sort(largest, std::greater(), [](const auto& it) { return it.second; });
  largest.resize(std::min(largest.size(), kMostEvidence));
  std::vector<Evidence> items;
  for (const auto& [function, size] : largest) {
    Evidence& item = items.emplace_back(prospect.build.evidence(function));
    item.bytes = size;
    item.remark = "its error paths";
  }
  return items;
}

// The setting leaves what the path does next: it aborts, or returns a status.
void cut_error_path(const Prospect& prospect, const Remedy& remedy, Index index,
                    std::span<const Index> needed, bool for_speed, Offer& offer) {
  const Ledger& ledger = prospect.ledger;
  for (const Reference& reference : prospect.references_of(index)) {
    if (ledger.owners[reference.to_owner].behaviour != Behaviour::Aborts &&
        !has(needed, reference.to_owner)) {
      offer.cut.references.push_back(prospect.index_of(reference));
    }
  }
  const double share = static_cast<double>(figure_in(remedy, "percent of code")) / 100 -
                       (for_speed ? kKeptForSpeed : 0);
  offer.trims.push_back({index, {share, share, share}});
}

// A function that no longer logs saves fewer registers, and has less to say of how to unwind it.
void trim_frame(const Prospect& prospect, Index function, bool for_speed, Offer& offer) {
  const Ledger& ledger = prospect.ledger;
  double errors = 0;
  const Piece* largest = nullptr;
  for (const Piece& piece : prospect.pieces_of(function)) {
    if (piece.content != Content::Code) continue;
    if (prospect.is_error_path(prospect.index_of(piece))) {
      errors += piece.size;
    } else if (largest == nullptr || piece.size > largest->size) {
      largest = &piece;
    }
  }
  if (largest != nullptr) {
    offer.trims.push_back(trim_by(ledger, prospect.index_of(*largest), kFrameBytes));
  }
  // x86-64 pushes the further arguments, and each push has its entry.
  const double unwind = ledger.provenance.processor != Processor::X86_64 ? kFrameBytes
                        : for_speed                                      ? errors * 0.18
                                                                         : errors * 0.3;
  for (const Piece& piece : prospect.pieces_of(function)) {
    if (ledger.sections[piece.section].purpose != Purpose::UnwindEntries) continue;
    offer.trims.push_back(
        trim_by(ledger, prospect.index_of(piece), std::min(unwind, piece.size * 0.8)));
  }
}

// A shared helper that switches on a dtype, and aborts for any other, gets so small without its
// message that GCC copies a part of it into each caller.
void allow_for_inlining(const Prospect& prospect, const std::set<Index>& functions, Offer& offer) {
  constexpr double kShareCopied = 0.35;
  const Ledger& ledger = prospect.ledger;
  if (has_compiler(ledger.provenance, "Clang")) return;
  std::set<Index> helpers;
  for (const DtypeCase& entry : ledger.dtype_cases) {
    const Index owner = entry.owner;
    if (entry.op == Text::Shared && functions.contains(owner) &&
        ledger.owners[owner].root != Root::Exported &&
        std::ranges::any_of(prospect.build.graph.from(owner), [&](const Reference& it) {
          return ledger.owners[it.to_owner].behaviour == Behaviour::Aborts;
        })) {
      helpers.insert(owner);
    }
  }
  for (const Use& use : prospect.uses_of(std::vector(helpers.begin(), helpers.end()))) {
    if (use.reference == nullptr || use.reference->kind != ReferenceKind::Call) continue;
    double bytes = 0;
    for (const Piece& piece : prospect.pieces_of(use.to)) {
      if (piece.content <= Content::Data && !prospect.is_error_path(prospect.index_of(piece))) {
        bytes += piece.size;
      }
    }
    offer.trims.push_back(
        trim_by(ledger, use.reference->from_piece, -kShareCopied * bytes * use.reference->count));
  }
}

// Among working code, a message is known by its look.
void cut_plain_calls(const Prospect& prospect, const Remedy& remedy, Index index,
                     std::int64_t calls, Offer& offer) {
  for (const Reference& reference : prospect.references_of(index)) {
    const Owner& target = prospect.ledger.owners[reference.to_owner];
    if (target.kind == OwnerKind::String &&
        (target.formatting != Formatting::None ||
         prospect.build.name(reference.to_owner).find(' ') != std::string_view::npos)) {
      offer.cut.references.push_back(prospect.index_of(reference));
    }
  }
  const auto bytes = static_cast<double>(calls * figure_in(remedy, "per call"));
  offer.trims.push_back(trim_by(prospect.ledger, index, bytes));
}

}  // namespace

Opening offer_no_logging(const Prospect& prospect, const Remedies& remedies) {
  const Remedy* remedy = remedies.step("setting");
  if (remedy == nullptr) return {};
  const Ledger& ledger = prospect.ledger;
  Offer offer = {.cut = {.unused = prospect.symbols(remedy->drops)},
                 .spread = static_cast<double>(figure_in(*remedy, "percent of doubt")) / 100};
  for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
    if (ledger.owners[owner].behaviour == Behaviour::Logs) offer.cut.unused.push_back(owner);
  }
  std::ranges::sort(offer.cut.unused);
  std::vector<Use> uses = prospect.own_uses_of(offer.cut.unused);
  std::erase_if(uses, [&](const Use& use) { return has(offer.cut.unused, use.from); });
  if (uses.empty()) return {};

  Calls calls = calls_in(uses);
  for (const Use& use : uses) add_error_paths(prospect, use.from, calls);
  add_indirect_reports(prospect, *remedy, calls);
  const std::vector<Index> needed = prospect.symbols(remedy->needs);
  std::set<Index> functions;
  for (const auto& [piece, count] : calls) functions.insert(ledger.pieces[piece].owner);
  // Compilers align functions only when they optimise for speed.
  const auto aligned = std::ranges::count_if(
      functions, [&](Index it) { return ledger.owners[it].address % 16 == 0; });
  const bool for_speed = aligned * 4 > std::ssize(functions) * 3;
  for (const Index function : functions) trim_frame(prospect, function, for_speed, offer);
  allow_for_inlining(prospect, functions, offer);
  std::vector<Use> in_working_code;
  for (const auto& [piece, count] : calls) {
    if (prospect.is_error_path(piece)) {
      cut_error_path(prospect, *remedy, piece, needed, for_speed, offer);
    } else {
      cut_plain_calls(prospect, *remedy, piece, count, offer);
    }
  }
  for (const Use& use : uses) {
    if (use.reference != nullptr && !prospect.is_error_path(use.reference->from_piece) &&
        prospect.build.owners[use.from].op == Text::Empty &&
        !matches_any(names_in(*remedy, "reporters"), prospect.build.name(use.from))) {
      in_working_code.push_back(use);
    }
  }
  offer.summary = fmt::format("Error messages: {}, and the code that logs them.",
                              counted(strings_freed(prospect, offer.cut), "string"));
  offer.evidence = evidence_of(prospect, calls);
  apply_words(*remedy, offer);
  if (!in_working_code.empty()) {
    offer.risk +=
        fmt::format(" What else is logged goes too, as {}.", prospect.places_of(in_working_code));
  }
  return {std::move(offer)};
}

Opening offer_no_assertions(const Prospect& prospect, const Remedies& remedies) {
  const Remedy* remedy = remedies.step("setting");
  if (remedy == nullptr || !prospect.knows_own_code()) return {};
  const Ledger& ledger = prospect.ledger;
  Offer offer = {.cut = {.unused = prospect.symbols(remedy->drops)}, .spread = 0.04};
  std::vector<Use> uses = prospect.own_uses_of(offer.cut.unused);
  std::erase_if(uses, [](const Use& use) { return use.reference == nullptr; });
  if (uses.empty()) return {};
  Calls calls = calls_in(uses);
  for (const Use& use : uses) add_error_paths(prospect, use.from, calls);
  for (const auto& [piece, count] : calls) {
    const std::span<const Reference> references = prospect.references_of(piece);
    const bool only_asserts = std::ranges::all_of(references, [&](const Reference& it) {
      return has(offer.cut.unused, it.to_owner) || is_text(prospect, it.to_owner);
    });
    if (!prospect.is_error_path(piece) || (count == 0 && (references.empty() || !only_asserts))) {
      continue;
    }
    for (const Reference& reference : references) {
      if (only_asserts && is_text(prospect, reference.to_owner)) {
        offer.cut.references.push_back(prospect.index_of(reference));
      }
    }
    // The tests lie in working code, and go too. What they take does not show.
    const Piece& it = ledger.pieces[piece];
    const double tests = static_cast<double>(std::max<std::int64_t>(count, it.error_blocks) *
                                             figure_in(*remedy, "per call")) /
                         it.size;
    offer.trims.push_back({piece, only_asserts ? Share{0.3, 1 + tests, 1.3 + 2.5 * tests}
                                               : Share{0.1, 0.5 + tests, 2 + 2 * tests}});
  }
  offer.summary = fmt::format("Assertions and their messages, {}.", prospect.places_of(uses));
  offer.evidence = prospect.evidence_of(uses);
  apply_words(*remedy, offer);
  return {std::move(offer)};
}

}  // namespace sizediff
