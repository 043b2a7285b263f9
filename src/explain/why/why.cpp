#include "explain/why/why.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>

#include "diff/diff.h"
#include "explain/ledger_lookup.h"
#include "explain/retention.h"
#include "explain/why/map_record.h"
#include "explain/why/relink.h"
#include "explain/why/starts.h"
#include "ledger/dimension.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// The references to each owner.
class Referrers {
 public:
  explicit Referrers(const Ledger& ledger)
      : starts_(ledger.owners.size() + 1), pieces_(ledger.references.size()) {
    for (const Reference& reference : ledger.references) ++starts_[reference.to_owner + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<Index> next = starts_;
    for (const Reference& reference : ledger.references) {
      pieces_[next[reference.to_owner]++] = reference.from_piece;
    }
  }

  // The pieces that make them.
  std::span<const Index> of(Index owner) const {
    return std::span(pieces_).subspan(starts_[owner], starts_[owner + 1] - starts_[owner]);
  }

 private:
  std::vector<Index> starts_;
  std::vector<Index> pieces_;
};

class Explainer {
 public:
  Explainer(const Ledger& ledger, const Subject& subject)
      : ledger_(ledger),
        subject_(subject),
        graph_(ledger),
        starts_(starts_of(graph_)),
        referrers_(ledger),
        own_pieces_(pieces_of(ledger, subject)),
        labels_(ledger.owners.size()),
        is_target_(ledger.owners.size()) {
    label_owners();
    choose_targets();
  }

  Why explain(Measure measure, std::size_t most) const {
    Why why;
    const std::vector<std::vector<Index>> chains = shortest_chains();
    why.referrer_count = count_referrers();
    for (std::size_t i = 0; i < std::min(most, chains.size()); ++i) {
      why.chains.push_back(describe(chains[i]));
    }
    if (!chains.empty()) why.dominator = dominator_on(chains[0]);
    why.pulls = pulls(chains.empty() ? kNoIndex : chains[0].back());
    why.operators = operators();
    why.aliases = aliases();
    why.ram = ram_of(own_pieces_);
    why.indispensable = indispensable();
    why.exported = exported();
    if (ledger_.provenance.detail.code && why.indispensable.empty()) {
      add_retained(measure, most, why);
    }
    return why;
  }

 private:
  std::string symbol(Index owner) const {
    const bool is_subject = subject_.kind == SubjectKind::Symbol && owner == subject_.index;
    return is_subject ? subject_.name : linked_name(ledger_, owner);
  }

  std::string start_name(Index owner) const {
    return std::string(kStartNames[static_cast<std::size_t>(starts_[owner])]);
  }

  std::vector<Index> roots() const {
    std::vector<Index> roots;
    for (Index owner = 0; owner < starts_.size(); ++owner) {
      if (starts_[owner] != Start::None) roots.push_back(owner);
    }
    std::stable_sort(roots.begin(), roots.end(),
                     [&](Index a, Index b) { return starts_[a] < starts_[b]; });
    return roots;
  }

  std::string indispensable() const {
    if (subject_.kind == SubjectKind::Operator) return "";
    for (const Index owner : roots()) {
      const bool is_needed = starts_[owner] == Start::Entry || starts_[owner] == Start::VectorTable;
      if (is_needed && is_target_[owner]) return start_name(owner);
    }
    return "";
  }

  std::vector<std::string> exported() const {
    if (subject_.kind != SubjectKind::Operator) return {};
    std::vector<std::string> names;
    for (const Index owner : roots()) {
      if (starts_[owner] == Start::Exported && is_target_[owner]) names.push_back(symbol(owner));
    }
    return names;
  }

  // An owner takes the label of its largest piece of code or data.
  void label_owners() {
    std::vector<std::uint32_t> largest(labels_.size());
    for (const Piece& piece : ledger_.pieces) {
      const Label& label = ledger_.labels[piece.label];
      if (piece.content > Content::Zero || piece.size <= largest[piece.owner]) continue;
      if (label.role == Role::Error && largest[piece.owner] > 0) continue;
      largest[piece.owner] = label.role == Role::Error ? 1 : piece.size;
      labels_[piece.owner] = label;
    }
  }

  // Where chains end. An operator's end at its kernels, past the entry that registers them. A
  // merged string is listed under any object that has it, and says nothing of why that one is
  // linked.
  void choose_targets() {
    if (subject_.kind == SubjectKind::Symbol) {
      is_target_[subject_.index] = true;
      return;
    }
    const bool is_operator = subject_.kind == SubjectKind::Operator;
    std::array<std::vector<Index>, 2> by_preference;
    for (Index i = 0; i < ledger_.pieces.size(); ++i) {
      const Index owner = ledger_.pieces[i].owner;
      const OwnerKind kind = ledger_.owners[owner].kind;
      if (!own_pieces_[i] || (is_operator && labels_[owner].op != Text{subject_.index})) continue;
      const bool preferred =
          is_operator ? kind == OwnerKind::Function && labels_[owner].role != Role::Registration
                      : kind == OwnerKind::Function || kind == OwnerKind::Variable;
      by_preference[preferred ? 0 : 1].push_back(owner);
    }
    for (const Index owner : by_preference[by_preference[0].empty() ? 1 : 0]) {
      is_target_[owner] = true;
    }
  }

  std::int64_t count_referrers() const {
    std::set<Index> outside;
    for (const Reference& reference : ledger_.references) {
      const Index from = ledger_.pieces[reference.from_piece].owner;
      if (is_target_[reference.to_owner] && !is_target_[from]) outside.insert(from);
    }
    return std::ssize(outside);
  }

  // One for each target that is a start, and for each owner that enters the targets from outside.
  std::vector<std::vector<Index>> chains_from(std::span<const Index> starts) const {
    const ShortestChains shortest(graph_, starts);
    std::vector<std::vector<Index>> chains;
    std::vector<bool> is_behind_target(is_target_.size());
    for (const Index owner : shortest.reached()) {
      const Index previous = shortest.previous(owner);
      is_behind_target[owner] = is_target_[owner] || is_behind_target[previous];
      if (is_target_[owner] && previous == owner) chains.push_back({owner});
      // A handler's chain says that the vector table points to it.
      if (is_behind_target[owner] || starts_[owner] == Start::VectorTable) continue;
      const auto references = graph_.from(owner);
      const auto entrance =
          std::find_if(references.begin(), references.end(),
                       [&](const Reference& reference) { return is_target_[reference.to_owner]; });
      if (entrance == references.end()) continue;
      chains.push_back(shortest.chain_to(owner));
      chains.back().push_back(entrance->to_owner);
    }
    // An operator is linked because it is registered, whatever else refers to a part of it.
    const auto rank = [&](const std::vector<Index>& chain) {
      const bool registers = subject_.kind == SubjectKind::Operator && chain.size() > 1 &&
                             labels_[chain[chain.size() - 2]].role == Role::Registration;
      return std::pair(!registers, chain.size());
    };
    std::stable_sort(chains.begin(), chains.end(),
                     [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    return chains;
  }

  std::vector<std::vector<Index>> shortest_chains() const {
    std::vector<std::vector<Index>> chains = chains_from(roots());
    if (!chains.empty()) return chains;
    std::vector<Index> unreferred;
    for (Index owner = 0; owner < is_target_.size(); ++owner) {
      if (!is_target_[owner] && referrers_.of(owner).empty()) unreferred.push_back(owner);
    }
    return chains_from(unreferred);
  }

  // A table holds many operators' entries, of which a chain goes through one.
  const Label& label_towards(Index owner, Index next) const {
    for (const Reference& reference : graph_.from(owner)) {
      const Label& label = ledger_.labels[ledger_.pieces[reference.from_piece].label];
      if (reference.to_owner == next && label.role == Role::Registration) return label;
    }
    return labels_[owner];
  }

  Chain describe(std::span<const Index> owners) const {
    Chain chain = {start_name(owners[0])};
    for (std::size_t i = 0; i < owners.size(); ++i) {
      const Index owner = owners[i];
      const Label& label = label_towards(owner, i + 1 < owners.size() ? owners[i + 1] : kNoIndex);
      const bool registers = label.role == Role::Registration && is_name(label.op);
      chain.links.push_back({symbol(owner), object_label_of(ledger_, owner),
                             registers ? std::string(ledger_.texts[label.op]) : ""});
      if (registers && starts_[owners[0]] != Start::Entry && chain.links.size() > 1) {
        chain.root = "registration table";
      }
    }
    return chain;
  }

  // A dominator lies on every chain, so on this one.
  std::string dominator_on(std::span<const Index> chain) const {
    if (starts_[chain[0]] == Start::None) return "";
    const std::vector<Index> from = roots();
    for (std::size_t i = chain.size() - 1; i-- > 0;) {
      const auto avoids = [&](const Reference& reference) {
        return ledger_.pieces[reference.from_piece].owner != chain[i];
      };
      std::vector<bool> reached(is_target_.size());
      mark_reached(graph_, from, avoids, reached);
      Index owner = 0;
      while (owner < reached.size() && !(reached[owner] && is_target_[owner])) ++owner;
      if (owner == reached.size()) return symbol(chain[i]);
    }
    return "";
  }

  // For an archive, its first member to be taken for something outside it.
  Index first_object(Index target) const {
    if (subject_.kind == SubjectKind::Object) return subject_.index;
    if (subject_.kind != SubjectKind::Archive) {
      if (target == kNoIndex) {
        target = std::find(is_target_.begin(), is_target_.end(), true) - is_target_.begin();
      }
      return target < is_target_.size() ? ledger_.owners[target].object : kNoIndex;
    }
    for (Index i = 0; i < ledger_.objects.size(); ++i) {
      const Object& object = ledger_.objects[i];
      if (object.archive == subject_.name && !object.pulled_for.empty() &&
          !object.pulled_by.starts_with(subject_.name + "(")) {
        return i;
      }
    }
    return kNoIndex;
  }

  std::vector<Pull> pulls(Index target) const {
    std::map<std::string_view, Index> unvisited;
    for (Index i = 0; i < ledger_.objects.size(); ++i)
      unvisited.emplace(ledger_.objects[i].label, i);
    std::vector<Pull> pulls;
    for (Index next = first_object(target); next != kNoIndex;) {
      const Object& object = ledger_.objects[next];
      if (object.pulled_for.empty()) break;
      pulls.push_back(
          {object.label, demangled(object.pulled_for), object.pulled_by, is_forced(object)});
      unvisited.erase(object.label);
      const auto referrer = unvisited.find(object.pulled_by);
      next = referrer == unvisited.end() ? kNoIndex : referrer->second;
    }
    return pulls;
  }

  // Walks up from the subject, as far as the first operator on each way.
  std::vector<std::string> operators() const {
    std::set<std::string> names;
    std::vector<bool> seen = is_target_;
    std::vector<Index> pending;
    for (Index owner = 0; owner < seen.size(); ++owner) {
      if (!seen[owner]) continue;
      pending.push_back(owner);
      if (is_name(labels_[owner].op)) names.emplace(ledger_.texts[labels_[owner].op]);
    }
    while (!pending.empty()) {
      const Index owner = pending.back();
      pending.pop_back();
      for (const Index from : referrers_.of(owner)) {
        const Piece& piece = ledger_.pieces[from];
        const Text op = ledger_.labels[piece.label].op;
        if (is_name(op)) names.emplace(ledger_.texts[op]);
        if (is_name(op) || seen[piece.owner]) continue;
        seen[piece.owner] = true;
        pending.push_back(piece.owner);
      }
    }
    if (subject_.kind == SubjectKind::Operator) names.erase(subject_.name);
    return {names.begin(), names.end()};
  }

  std::vector<std::string> aliases() const {
    if (subject_.kind != SubjectKind::Symbol) return {};
    std::set<std::string> names = {symbol_label(ledger_, ledger_.owners[subject_.index])};
    for (const Alias& alias : ledger_.aliases) {
      if (alias.owner == subject_.index) names.insert(demangled(ledger_.texts[alias.name]));
    }
    names.erase(subject_.name);
    return {names.begin(), names.end()};
  }

  std::int64_t bytes_of(const std::vector<bool>& pieces, Measure measure) const {
    std::int64_t bytes = 0;
    for (Index i = 0; i < pieces.size(); ++i) {
      if (pieces[i]) bytes += ledger_.size_in(ledger_.pieces[i], measure);
    }
    return bytes;
  }

  std::optional<std::int64_t> ram_of(const std::vector<bool>& pieces) const {
    if (!ledger_.provenance.measures.has(Measure::Ram)) return std::nullopt;
    return bytes_of(pieces, Measure::Ram);
  }

  void add_retained(Measure measure, std::size_t most, Why& why) const {
    const Relink relink(graph_, starts_);
    const Saving saving = relink.without(own_pieces_);
    const std::vector<bool>& freed = saving.freed;
    const std::int64_t retained =
        bytes_of(freed, measure) + freed_in_lookup_tables(ledger_, freed, measure);
    why.retained = retained;
    why.retained_ram = ram_of(freed);
    // Without a map, any function that nothing calls may share a section with one that goes.
    why.is_lower_bound = bytes_of(saving.doubtful, measure) * 10 > retained ||
                         (!ledger_.provenance.detail.map && relink.has_unexplained_code());
    std::map<Index, std::int64_t> by_symbol;
    for (Index i = 0; i < freed.size(); ++i) {
      const Piece& piece = ledger_.pieces[i];
      if (!freed[i] || own_pieces_[i] || ledger_.size_in(piece, measure) == 0) continue;
      by_symbol[listed_under(ledger_, piece)] += piece.size;
    }
    std::vector<std::pair<Index, std::int64_t>> parts(by_symbol.begin(), by_symbol.end());
    std::stable_sort(parts.begin(), parts.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    parts.resize(std::min(most, parts.size()));
    for (const auto& [owner, bytes] : parts) {
      why.retains.push_back({symbol(owner), object_label_of(ledger_, owner), bytes});
    }
  }

  const Ledger& ledger_;
  const Subject& subject_;
  const ReferenceGraph graph_;
  const std::vector<Start> starts_;
  const Referrers referrers_;
  const std::vector<bool> own_pieces_;
  std::vector<Label> labels_;
  std::vector<bool> is_target_;
};

}  // namespace

Why explain_why(const Ledger& ledger, const Subject& subject, Measure measure, std::size_t most) {
  return Explainer(ledger, subject).explain(measure, most);
}

}  // namespace sizediff
