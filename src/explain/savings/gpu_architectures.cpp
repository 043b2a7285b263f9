// gpu-architecture: every kernel is there once for each architecture. The driver takes from each
// fatbin the latest machine code that the card can run, and failing that compiles the latest PTX.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "base/prose.h"
#include "explain/savings/kinds.h"
#include "explain/wording.h"
#include "ledger/gpu_lookup.h"

namespace sizediff {
namespace {

using Architectures = std::set<GpuArchitecture>;
// Their names, by compute capability.
using Cards = std::map<std::uint32_t, std::string>;

constexpr std::uint32_t kLaterCards = 9999;
// No real build has more, and each costs a pass over the ledger.
constexpr std::size_t kMostArchitectures = 64;

Cards cards_of(const Remedies& remedies, std::span<const GpuTotal> totals) {
  Cards cards = {{kLaterCards, "later cards"}};
  for (const Remedy* remedy : remedies.all) {
    std::uint32_t number = 0;
    std::from_chars(remedy->step.data(), remedy->step.data() + remedy->step.size(), number);
    if (number != 0) cards.emplace(number, remedy->what);
  }
  for (const GpuTotal& total : totals) {
    const std::uint32_t number = total.architecture.number;
    cards.emplace(number,
                  fmt::format("cards of compute capability {}.{}", number / 10, number % 10));
  }
  return cards;
}

// What the build's fatbins are compiled for, each choice once.
std::set<Architectures> choices_in(const Ledger& ledger) {
  std::map<Index, Architectures> by_owner;
  for (const GpuPiece& it : ledger.gpu.pieces) {
    const Piece& piece = ledger.pieces[it.piece];
    const Owner& owner = ledger.owners[piece.owner];
    if (owner.kind != OwnerKind::GpuRest) continue;
    const auto architecture = gpu_architecture_named(gpu_architecture_of(ledger, piece));
    if (architecture) by_owner[piece.owner].insert(*architecture);
  }
  std::set<Architectures> choices;
  for (const auto& [owner, architectures] : by_owner) choices.insert(architectures);
  return choices;
}

std::optional<GpuArchitecture> loaded_by(std::uint32_t card, const Architectures& choice) {
  for (const GpuCodeKind kind : {GpuCodeKind::Machine, GpuCodeKind::Ptx}) {
    for (auto it = choice.rbegin(); it != choice.rend(); ++it) {
      if (it->kind == kind && runs_on(*it, card)) return *it;
    }
  }
  return std::nullopt;
}

// The worst that befalls a card in any fatbin; empty for nothing.
std::string fate_of(std::uint32_t card, const GpuArchitecture& dropped,
                    const std::set<Architectures>& choices) {
  std::optional<GpuArchitecture> fallback;
  bool is_lost = false;
  bool runs_some = false;
  for (Architectures choice : choices) {
    const bool is_loaded = loaded_by(card, choice) == dropped;
    choice.erase(dropped);
    const std::optional<GpuArchitecture> next = loaded_by(card, choice);
    runs_some |= next.has_value();
    if (!is_loaded) continue;
    is_lost |= !next;
    if (next && (!fallback || next->kind > fallback->kind)) fallback = next;
  }
  if (is_lost)
    return runs_some ? "can no longer run some of the kernels" : "can no longer run the kernels";
  if (!fallback) return "";
  if (fallback->kind == dropped.kind) {
    return fmt::format("must fall back on {}, which may be slower", name_of(*fallback));
  }
  return fmt::format("must compile the PTX of {} at first use, which can take minutes",
                     name_of(*fallback));
}

std::string risk_of(const GpuArchitecture& dropped, const Cards& cards,
                    const std::set<Architectures>& choices) {
  if (dropped.kind == GpuCodeKind::Intermediate) {
    return "A link can then no longer optimise device code across files.";
  }
  std::vector<std::pair<std::string, std::vector<std::string>>> by_fate;
  for (const auto& [number, name] : cards) {
    const std::string fate = fate_of(number, dropped, choices);
    if (fate.empty()) continue;
    auto same = std::ranges::find_if(by_fate, [&](const auto& it) { return it.first == fate; });
    if (same == by_fate.end()) same = by_fate.insert(same, {fate, {}});
    same->second.push_back(name);
  }
  if (by_fate.empty()) return "No card loads it, as each has code that fits it better.";
  std::vector<std::string> clauses;
  clauses.reserve(by_fate.size());
  for (const auto& [fate, names] : by_fate)
    clauses.push_back(listed(names, names.size()) + " " + fate);
  return fmt::format("Without it, {}.", fmt::join(clauses, "; "));
}

// To CMake a number alone means both machine code and PTX.
std::string change_for(const GpuArchitecture& dropped, std::span<const GpuTotal> totals) {
  const std::string number = number_with_suffix(dropped);
  const std::string flag =
      fmt::format("Compile without -gencode arch=compute_{},code={}.", number, name_of(dropped));
  if (dropped.kind == GpuCodeKind::Intermediate) return flag;
  const bool is_ptx = dropped.kind == GpuCodeKind::Ptx;
  GpuArchitecture twin = dropped;
  twin.kind = is_ptx ? GpuCodeKind::Machine : GpuCodeKind::Ptx;
  if (std::ranges::count(totals, twin, &GpuTotal::architecture) > 0) {
    return fmt::format("{} In CMAKE_CUDA_ARCHITECTURES keep only {}-{} of {}.", flag, number,
                       is_ptx ? "real" : "virtual", number);
  }
  return fmt::format("{} In CMAKE_CUDA_ARCHITECTURES leave out {}-{}.", flag, number,
                     is_ptx ? "virtual" : "real");
}

// One must stay: the PTX that the most cards can run, or else the smallest.
const GpuTotal& last_to_go(std::span<const GpuTotal> totals) {
  return *std::ranges::min_element(totals, {}, [](const GpuTotal& it) {
    const auto& [kind, number, reach] = it.architecture;
    const bool is_general = kind == GpuCodeKind::Ptx && reach == GpuReach::Usual;
    return std::tuple(!is_general, kind > GpuCodeKind::Ptx, is_general ? number : it.bytes);
  });
}

Offer offer_without(const GpuTotal& total, const Ledger& ledger) {
  // By GpuCodeKind.
  constexpr std::array<std::string_view, 3> kForms = {"Machine code", "PTX", "Intermediate code"};
  Offer offer = {.spread = 0};
  std::set<Index> kernels;
  std::map<Text, std::int64_t> operators;
  for (const GpuPiece& it : ledger.gpu.pieces) {
    const Piece& piece = ledger.pieces[it.piece];
    if (gpu_architecture_of(ledger, piece) != total.name) continue;
    offer.trims.push_back({it.piece, kAll});
    if (ledger.owners[piece.owner].kind == OwnerKind::GpuKernel) kernels.insert(piece.owner);
    operators[ledger.labels[piece.label].op] += piece.size;
  }
  for (const auto& [op, bytes] : operators) {
    if (is_name(op)) offer.evidence.push_back({std::string(ledger.texts[op]), "", bytes});
  }
  keep_largest(offer.evidence);
  offer.summary = fmt::format(
      "{} for {}{}.", kForms[static_cast<std::size_t>(total.architecture.kind)], total.name,
      kernels.empty() ? "" : ", of " + counted(std::ssize(kernels), "GPU kernel"));
  return offer;
}

}  // namespace

Opening offer_fewer_gpu_architectures(const Prospect& prospect, const Remedies& remedies) {
  std::vector<GpuTotal> totals = gpu_totals(prospect.ledger);
  std::erase_if(totals,
                [](const GpuTotal& it) { return it.architecture.kind == GpuCodeKind::Unknown; });
  if (totals.size() < 2 || totals.size() > kMostArchitectures) return {};
  const Cards cards = cards_of(remedies, totals);
  const std::set<Architectures> choices = choices_in(prospect.ledger);
  Opening opening;
  for (const GpuTotal& total : totals) {
    Offer& offer = opening.alternatives.emplace_back(offer_without(total, prospect.ledger));
    offer.change.edit = change_for(total.architecture, totals);
    offer.risk = risk_of(total.architecture, cards, choices);
    offer.is_left_out = &total == &last_to_go(totals);
    if (offer.is_left_out)
      offer.risk += " One architecture must stay, so the total drops all but this.";
  }
  return opening;
}

}  // namespace sizediff
