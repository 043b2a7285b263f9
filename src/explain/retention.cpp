#include "explain/retention.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "names/demangle.h"

namespace sizediff {
namespace {

// Of an exported symbol. A lambda or a local is exported only from an inline function or a
// template.
bool is_emitted_on_use(std::string_view name) {
  if (name.starts_with("_ZZ") || name.starts_with("_ZGVZ")) return true;
  const std::string label = demangled(name);
  // What has brackets in its parameters alone, or in `operator<`, is no template.
  return label.find('<') < std::min({label.find('('), label.find("operator<"),
                                     label.find("operator "), label.find("operator->")});
}

}  // namespace

std::vector<bool> referred_to(const Ledger& ledger) {
  std::vector<bool> referred(ledger.owners.size());
  for (const Reference& reference : ledger.references) {
    if (ledger.pieces[reference.from_piece].owner != reference.to_owner) {
      referred[reference.to_owner] = true;
    }
  }
  return referred;
}

std::vector<Index> lasting_roots(const ReferenceGraph& graph) {
  const Ledger& ledger = graph.ledger();
  const std::vector<bool> referred = referred_to(ledger);
  std::vector<Index> roots;
  std::vector<Index> instances;
  for (const Index root : graph.roots()) {
    const Owner& owner = ledger.owners[root];
    const bool is_instance = owner.root == Root::Exported && referred[root] &&
                             is_emitted_on_use(ledger.texts[owner.name]);
    (is_instance ? instances : roots).push_back(root);
  }
  if (instances.empty()) return roots;
  std::vector<bool> reached(ledger.owners.size());
  mark_reached(graph, roots, kEveryReference, reached);
  for (const Index instance : instances) {
    if (!reached[instance]) roots.push_back(instance);
  }
  return roots;
}

std::int64_t freed_in_lookup_tables(const Ledger& ledger, const std::vector<bool>& freed,
                                    Measure measure) {
  std::int64_t symbols = 0;
  std::int64_t freed_symbols = 0;
  std::int64_t tables = 0;
  for (Index i = 0; i < freed.size(); ++i) {
    const Piece& piece = ledger.pieces[i];
    const std::string_view section = ledger.texts[ledger.sections[piece.section].name];
    if (section == ".dynsym") {
      symbols += piece.size;
      if (freed[i]) freed_symbols += piece.size;
    } else if (!freed[i] &&
               (section == ".hash" || section == ".gnu.hash" || section == ".gnu.version")) {
      tables += ledger.size_in(piece, measure);
    }
  }
  if (symbols == 0) return 0;
  const double share = static_cast<double>(freed_symbols) / static_cast<double>(symbols);
  return static_cast<std::int64_t>(static_cast<double>(tables) * share);
}

Retention::Retention(const ReferenceGraph& graph) : graph_(graph), anchors_(lasting_roots(graph)) {
  const Ledger& ledger = graph.ledger();
  std::vector<bool> reached(ledger.owners.size());
  mark_reached(graph, anchors_, kEveryReference, reached);
  const std::vector<bool> referred = referred_to(ledger);
  // First what nothing refers to; what is left after that lies in or behind a cycle.
  for (const bool in_cycles : {false, true}) {
    for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
      if (reached[owner] || referred[owner] != in_cycles) continue;
      anchors_.push_back(owner);
      reached[owner] = true;
      if (!graph.from(owner).empty()) mark_reached(graph, {owner}, kEveryReference, reached);
    }
  }
}

std::vector<bool> Retention::still_reached(std::span<const Index> cuts) const {
  std::vector<bool> reached(graph_.ledger().owners.size());
  mark_reached(
      graph_, anchors_,
      [&](const Reference& reference) { return cuts[reference.from_piece] == kStays; }, reached);
  return reached;
}

std::vector<Index> Retention::freed_by(std::span<const Index> cuts) const {
  const Ledger& ledger = graph_.ledger();
  const std::vector<bool> stays = still_reached(cuts);

  // A claim goes from kStays to a cut and from there to kSeveralCuts, so each is passed on twice at
  // most.
  std::vector<Index> claims(ledger.owners.size(), kStays);
  std::vector<Index> pending;
  const auto claim = [&](Index owner, Index cut) {
    if (stays[owner] || claims[owner] == cut || claims[owner] == kSeveralCuts) return;
    claims[owner] = claims[owner] == kStays ? cut : kSeveralCuts;
    pending.push_back(owner);
  };
  for (const Reference& reference : ledger.references) {
    if (stays[ledger.pieces[reference.from_piece].owner]) {
      claim(reference.to_owner, cuts[reference.from_piece]);
    }
  }
  while (!pending.empty()) {
    const Index owner = pending.back();
    pending.pop_back();
    for (const Reference& reference : graph_.from(owner)) claim(reference.to_owner, claims[owner]);
  }

  std::vector<Index> freed(cuts.begin(), cuts.end());
  for (Index i = 0; i < freed.size(); ++i) {
    const Index claimed = claims[ledger.pieces[i].owner];
    if (claimed != kStays && (claimed != kSeveralCuts || freed[i] == kStays)) freed[i] = claimed;
  }
  return freed;
}

std::int64_t freed_bytes(const Ledger& ledger, std::span<const Index> freed, Measure measure) {
  std::int64_t bytes = 0;
  for (Index i = 0; i < freed.size(); ++i) {
    if (freed[i] != kStays) bytes += ledger.size_in(ledger.pieces[i], measure);
  }
  return bytes;
}

}  // namespace sizediff
