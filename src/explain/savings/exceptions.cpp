#include "explain/savings/exceptions.h"

#include <algorithm>
#include <set>

namespace sizediff {
namespace {

// Of an error path that also logs or aborts: nothing tells its landing pads from the rest.
constexpr Share kPadsAmongErrors = {0.1, 0.5, 0.9};

bool catches_by_type(const Prospect& prospect, Index function) {
  const std::vector<Tie>& ties = prospect.ledger.ties;
  auto tie = std::ranges::lower_bound(ties, function, {}, &Tie::from_owner);
  for (; tie != ties.end() && tie->from_owner == function; ++tie) {
    if (prospect.build.name(tie->to_owner).find("_ZTI") != std::string_view::npos) return true;
  }
  return false;
}

bool only_cleans_up(const Prospect& prospect, Index piece, std::span<const Index> dropped) {
  return std::ranges::all_of(prospect.references_of(piece), [&](const Reference& reference) {
    const Owner& target = prospect.ledger.owners[reference.to_owner];
    return has(dropped, reference.to_owner) ||
           (target.behaviour == Behaviour::Ordinary && target.kind != OwnerKind::String);
  });
}

}  // namespace

ExceptionUse exception_use_in(const Prospect& prospect) {
  const Remedy* runtime = prospect.remedies("exception-runtime").step("runtime");
  if (runtime == nullptr) return {};
  const auto written = [&](std::string_view list) {
    std::vector<Use> uses = prospect.own_uses_of(prospect.symbols(*runtime, list));
    // Each takes a demangling, and a few prove as much as thousands.
    std::size_t found = 0;
    std::erase_if(uses, [&](const Use& use) {
      const bool is_written = found > 100 || !prospect.is_from_headers(use.from);
      found += is_written ? 1 : 0;
      return !is_written;
    });
    return uses;
  };
  ExceptionUse use = {prospect.symbols(*runtime, "core"), written("throws"), written("catches")};
  std::erase_if(use.core,
                [&](Index it) { return prospect.ledger.owners[it].kind == OwnerKind::Import; });
  // The headers' handlers, which may be inlined, catch all and throw it on.
  std::set<Index> passing_on;
  for (const Use& it : written("rethrows")) passing_on.insert(it.from);
  std::erase_if(use.catches, [&](const Use& it) {
    return passing_on.contains(it.from) && !catches_by_type(prospect, it.from);
  });
  return use;
}

void cut_weak_references(const Prospect& prospect, Cut& cut) {
  const Remedy* weak = prospect.remedies("link").step("weak");
  if (weak == nullptr) return;
  for (const Use& use : prospect.uses_of(prospect.symbols(weak->drops))) {
    const auto archive_of = [&](Index owner) {
      const Index object = prospect.ledger.owners[owner].object;
      return object == kNoIndex ? std::string_view() : prospect.ledger.objects[object].archive;
    };
    if (use.reference != nullptr && prospect.build.is_prebuilt(use.from) &&
        archive_of(use.from) != archive_of(use.to)) {
      cut.references.push_back(prospect.index_of(*use.reference));
    }
  }
}

void cut_unwinding(const Prospect& prospect, const Remedy& remedy, Offer& offer) {
  const Ledger& ledger = prospect.ledger;
  const std::vector<Index> dropped = prospect.symbols(remedy.drops);
  append(offer.cut.unused, dropped);
  // The start-up files' functions, where no map says so.
  const Remedy* link = prospect.remedies("link").step("start-up");
  const std::vector<Index> start_up = link ? prospect.symbols(link->needs) : std::vector<Index>();
  for (Index i = 0; i < ledger.pieces.size(); ++i) {
    const Piece& piece = ledger.pieces[i];
    if (piece.content != Content::Unwind || !prospect.is_own(piece.owner)) continue;
    if (ledger.owners[piece.owner].root != Root::Entry || ledger.provenance.detail.map) {
      if (!has(start_up, piece.owner)) offer.trims.push_back({i, kAll});
    }
  }
  std::set<Index> pads;
  for (const Use& use : prospect.own_uses_of(dropped)) {
    if (use.reference != nullptr && prospect.is_error_path(use.reference->from_piece)) {
      pads.insert(use.reference->from_piece);
    }
  }
  for (const Index piece : pads) {
    const bool is_whole = only_cleans_up(prospect, piece, dropped);
    offer.trims.push_back({piece, is_whole ? Share{0.9, 1.1, 1.5} : kPadsAmongErrors});
    if (is_whole) cut_references(prospect, piece, {}, offer.cut);
  }
}

}  // namespace sizediff
