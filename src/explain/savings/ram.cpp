// const-tables and buffers: what takes RAM.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/prose.h"
#include "explain/savings/kinds.h"
#include "explain/savings/memory.h"
#include "explain/savings/savings.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

constexpr std::size_t kMostNamed = 5;

bool keeps_constants_out_of_ram(const Ledger& ledger) {
  return std::ranges::any_of(ledger.sections, [](const LedgerSection& it) {
    return it.purpose == Purpose::General && !it.writable && it.measures.has(Measure::Load) &&
           !it.measures.has(Measure::Ram);
  });
}

// With the file that it lies in as its remark.
Evidence variable_evidence(const Prospect& prospect, Index owner, std::int64_t bytes) {
  const Owner& it = prospect.ledger.owners[owner];
  Evidence item = prospect.build.evidence(owner);
  item.bytes = bytes;
  item.remark = prospect.ledger.texts[it.source];
  if (item.remark.empty() && it.object != kNoIndex) {
    item.remark = prospect.ledger.objects[it.object].member;
  }
  return item;
}

}  // namespace

Opening offer_constant_tables(const Prospect& prospect, const Remedies& remedies) {
  const Ledger& ledger = prospect.ledger;
  const Remedy* remedy = remedies.step("const");
  if (remedy == nullptr || !prospect.ram_matters || !keeps_constants_out_of_ram(ledger)) return {};
  std::vector<Index> tables;
  for (Index i = 0; i < ledger.pieces.size(); ++i) {
    const Piece& piece = ledger.pieces[i];
    // A table of pointers that a loader sets stays writable.
    if (ledger.owners[piece.owner].is_only_read && prospect.is_own(piece.owner) &&
        piece.content <= Content::Data && ledger.size_in(piece, Measure::Ram) > 0 &&
        std::ranges::count(prospect.pieces_of(piece.owner), Content::Relocation, &Piece::content) ==
            0) {
      tables.push_back(i);
    }
  }
  if (tables.empty()) return {};
  std::ranges::stable_sort(tables, std::greater(),
                           [&](Index it) { return ledger.pieces[it].size; });
  tables.resize(std::min(tables.size(), kMostNamed));
  Offer offer = {.spread = 0.01};
  std::vector<std::string> names;
  for (const Index table : tables) {
    const Piece& piece = ledger.pieces[table];
    offer.trims.push_back({.piece = table, .share = kAll, .only_ram = true});
    names.push_back(
        offer.evidence.emplace_back(variable_evidence(prospect, piece.owner, piece.size)).text);
  }
  offer.summary = fmt::format("{} copied to RAM, and only ever read.",
                              counted_with_verb(tables.size(), "table"));
  apply_words(*remedy, offer, names);
  return {std::move(offer)};
}

// How large a buffer must be does not show, so this promises nothing.
Opening point_to_buffers(const Prospect& prospect, const Remedies&) {
  const Ledger& ledger = prospect.ledger;
  if (!prospect.ram_matters) return {};
  const Region* full = full_ram_region(ledger);
  // By owner; what has no name, such as a stack, by section.
  std::map<std::pair<Index, Index>, std::int64_t> sizes;
  std::int64_t all = 0;
  for (const Piece& piece : ledger.pieces) {
    const Index region = ledger.sections[piece.section].runs_in;
    const std::uint32_t size = ledger.size_in(piece, Measure::Ram);
    if (size == 0 || (full != nullptr && region != full - ledger.provenance.regions.data()))
      continue;
    all += size;
    const bool is_named = is_symbol(ledger.owners[piece.owner]);
    if (!is_named && ledger.sections[piece.section].purpose != Purpose::Custom) continue;
    sizes[is_named ? std::pair(piece.owner, kNoIndex) : std::pair(kNoIndex, piece.section)] += size;
  }
  Lead lead;
  for (const auto& [key, size] : sizes) {
    if (!is_worthwhile(size, all * 4)) continue;
    lead.evidence.push_back(
        key.first != kNoIndex
            ? variable_evidence(prospect, key.first, size)
            : Evidence{fmt::format("section {}", ledger.texts[ledger.sections[key.second].name]),
                       "", size});
  }
  keep_largest(lead.evidence);
  if (lead.evidence.empty()) return {};
  for (std::size_t i = 0; i < std::min(lead.evidence.size(), kMostNamed); ++i) {
    lead.evidence[i].listed = true;
  }
  lead.summary =
      full == nullptr
          ? "The largest things in RAM:"
          : fmt::format("{} is {:.0f}% full. The largest things in it:", full->name,
                        100 * static_cast<double>(full->used) / static_cast<double>(full->length));
  return {.lead = std::move(lead)};
}

}  // namespace sizediff
