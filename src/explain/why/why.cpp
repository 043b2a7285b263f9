#include "explain/why/why.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/buckets.h"
#include "diff/diff.h"
#include "explain/clue_wording.h"
#include "explain/ledger_lookup.h"
#include "explain/link/chains.h"
#include "explain/link/link_model.h"
#include "explain/link/map_record.h"
#include "ledger/dimension.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

class Explainer {
 public:
  Explainer(const Ledger& ledger, const Subject& subject)
      : ledger_(ledger),
        subject_(subject),
        link_(ledger),
        holds_(link_.holds()),
        roots_(roots_of(holds_)),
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
    why.labels = labels_by_evidence(ledger_, pieces_of(ledger_, subject_), measure);
    why.ram = own_ram();
    why.gpu = gpu_totals(ledger_, own_pieces_);
    why.indispensable = indispensable();
    why.exported = exported();
    if (why.indispensable.empty()) add_retained(measure, most, why);
    return why;
  }

 private:
  std::string symbol(Index owner) const {
    const bool is_subject = subject_.kind == SubjectKind::Symbol && owner == subject_.index;
    if (is_subject) return subject_.name;
    const Owner& it = ledger_.owners[owner];
    return it.clue_kind != ClueKind::None ? "[" + functions_by_clue(ledger_, it) + "]"
                                          : linked_name(ledger_, owner);
  }

  Root root(Index owner) const { return holds_.traits(owner).root; }

  std::string indispensable() const {
    if (subject_.kind == SubjectKind::Operator) return "";
    for (const Index owner : roots_) {
      const bool is_needed = root(owner) == Root::Entry || root(owner) == Root::VectorTable;
      if (is_needed && is_target_[owner]) return std::string(name_of(root(owner)));
    }
    return "";
  }

  std::vector<std::string> exported() const {
    if (subject_.kind != SubjectKind::Operator) return {};
    std::vector<std::string> names;
    for (const Index owner : roots_) {
      if (root(owner) == Root::Exported && is_target_[owner]) names.push_back(symbol(owner));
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

  std::vector<Index> subject_and_stubs() const {
    std::vector<Index> owners;
    for (Index i = 0; i < ledger_.owners.size(); ++i) {
      if (i == subject_.index || kernel_or_itself(ledger_, i) == subject_.index)
        owners.push_back(i);
    }
    return owners;
  }

  // Where chains end. An operator's end at its kernels, past the entry that registers them. A
  // merged string is listed under any object that has it, and says nothing of why that one is
  // linked.
  void choose_targets() {
    if (subject_.kind == SubjectKind::Symbol) {
      for (const Index owner : subject_and_stubs()) is_target_[owner] = true;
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
    std::int64_t count = 0;
    for (Index owner = 0; owner < is_target_.size(); ++owner) {
      count += !is_target_[owner] && target_used_by(owner) != kNoIndex ? 1 : 0;
    }
    return count;
  }

  Index target_used_by(Index owner) const {
    Index target = kNoIndex;
    holds_.for_each(owner, [&](const Hold& hold) {
      if (is_use(hold) && is_target_[hold.to]) target = std::min(target, hold.to);
    });
    return target;
  }

  // One for each target that is a start, and for each owner that enters the targets from outside.
  std::vector<std::vector<Index>> chains_from(std::span<const Index> starts) const {
    const ShortestChains shortest(holds_, starts);
    std::vector<std::vector<Index>> chains;
    Index first_target = kNoIndex;
    std::vector<bool> is_behind_target(is_target_.size());
    for (const Index owner : shortest.reached()) {
      const Index previous = shortest.previous(owner);
      is_behind_target[owner] = is_target_[owner] || is_behind_target[previous];
      if (is_target_[owner] && previous == owner) chains.push_back({owner});
      if (is_target_[owner] && first_target == kNoIndex) first_target = owner;
      // A handler's chain says that the vector table points to it.
      if (is_behind_target[owner] || root(owner) == Root::VectorTable) continue;
      const Index entrance = target_used_by(owner);
      if (entrance == kNoIndex) continue;
      chains.push_back(shortest.chain_to(owner));
      chains.back().push_back(entrance);
    }
    if (chains.empty() && first_target != kNoIndex)
      chains.push_back(shortest.chain_to(first_target));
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
    std::vector<std::vector<Index>> chains = chains_from(roots_);
    if (!chains.empty()) return chains;
    std::vector<Index> unreferred;
    for (Index owner = 0; owner < is_target_.size(); ++owner) {
      if (!is_target_[owner] && !holds_.traits(owner).is_referred_to) unreferred.push_back(owner);
    }
    return chains_from(unreferred);
  }

  // A table holds many operators' entries, of which a chain goes through one.
  const Label& label_towards(Index owner, Index next) const {
    for (const Reference& reference : holds_.graph().from(owner)) {
      const Label& label = ledger_.labels[ledger_.pieces[reference.from_piece].label];
      if (reference.to_owner == next && label.role == Role::Registration) return label;
    }
    return labels_[owner];
  }

  std::string via(Index from, Index to) const {
    Bond bond = Bond::Section;
    holds_.for_each(from, [&](const Hold& hold) {
      if (hold.to == to) bond = std::min(bond, hold.bond);
    });
    if (bond == Bond::Section) return "same input section";
    if (is_on_gpu(ledger_.owners[to].kind)) return "GPU code";
    const bool unwinds = bond == Bond::Tie && ledger_.owners[from].kind == OwnerKind::Function;
    return unwinds ? "unwind table" : "";
  }

  // Nothing refers to it, and yet its specially named section has outlived the removal of unused
  // ones.
  bool is_kept_by_script(Index owner) const {
    const Index input = ledger_.owners[owner].input_section;
    const Provenance& build = ledger_.provenance;
    return root(owner) == Root::None && build.removes_unused && build.detail.code &&
           input != kNoIndex && ledger_.input_sections[input].keeping == Keeping::ByScript &&
           ledger_.owners[owner].kind == OwnerKind::Variable;
  }

  Chain describe(std::span<const Index> owners) const {
    Chain chain = {
        std::string(name_of(is_kept_by_script(owners[0]) ? Root::Forced : root(owners[0])))};
    for (std::size_t i = 0; i < owners.size(); ++i) {
      const Index owner = owners[i];
      const Label& label = label_towards(owner, i + 1 < owners.size() ? owners[i + 1] : kNoIndex);
      const bool registers = label.role == Role::Registration && is_name(label.op);
      chain.links.push_back({symbol(owner), object_label_of(ledger_, owner),
                             registers ? std::string(ledger_.texts[label.op]) : "",
                             i > 0 ? via(owners[i - 1], owner) : ""});
      if (registers && root(owners[0]) != Root::Entry && chain.links.size() > 1) {
        chain.root = "registration table";
      }
    }
    return chain;
  }

  // A dominator lies on every chain, so on this one.
  std::string dominator_on(std::span<const Index> chain) const {
    if (root(chain[0]) == Root::None) return "";
    for (std::size_t i = chain.size() - 1; i-- > 0;) {
      const ShortestChains others(holds_, roots_, chain[i]);
      if (std::none_of(others.reached().begin(), others.reached().end(),
                       [&](Index owner) -> bool { return is_target_[owner]; })) {
        return symbol(chain[i]);
      }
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
    Buckets referrers(
        ledger_.references.size(), is_target_.size(),
        [&](Index i) { return ledger_.references[i].to_owner; },
        [&](Index i) { return ledger_.references[i].from_piece; });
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
      for (const Index from : referrers[owner]) {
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

  std::optional<std::int64_t> own_ram() const {
    if (!ledger_.provenance.measures.has(Measure::Ram)) return std::nullopt;
    std::int64_t bytes = 0;
    for (Index i = 0; i < own_pieces_.size(); ++i) {
      if (own_pieces_[i]) bytes += ledger_.size_in(ledger_.pieces[i], Measure::Ram);
    }
    return bytes;
  }

  Cut cut() const {
    if (subject_.kind == SubjectKind::Symbol) return {.symbols = subject_and_stubs()};
    if (subject_.kind == SubjectKind::Object) return {.objects = {subject_.index}};
    Cut cut;
    for (Index i = 0; subject_.kind == SubjectKind::Archive && i < ledger_.objects.size(); ++i) {
      if (ledger_.objects[i].archive == subject_.name) cut.objects.push_back(i);
    }
    for (Index i = 0; subject_.kind == SubjectKind::Operator && i < own_pieces_.size(); ++i) {
      if (own_pieces_[i]) cut.pieces.push_back(i);
    }
    return cut;
  }

  // For a symbol that would stay: the nearest one in use that the linker takes it with.
  std::string keeper(const Saving& saving) const {
    if (subject_.kind != SubjectKind::Symbol || saving.loses(subject_.index)) return "";
    const Owner& own = ledger_.owners[subject_.index];
    const ShortestChains others(holds_, roots_, subject_.index);
    for (const Index index : others.reached()) {
      const Owner& other = ledger_.owners[index];
      if (index != subject_.index && is_symbol(other) && other.object == own.object &&
          (other.input_section == own.input_section || keeps_unused(ledger_.provenance))) {
        return symbol(index);
      }
    }
    return "";
  }

  // Without the code, all that is known is which file was the first to need each member.
  bool drops_recorded_member(const Saving& saving) const {
    for (Index i = 0; i < ledger_.objects.size(); ++i) {
      if (!ledger_.objects[i].pulled_for.empty() && saving.of(holds_.taken(i)) != Fate::Stays)
        return true;
    }
    return false;
  }

  void add_retained(Measure measure, std::size_t most, Why& why) const {
    const Saving saving = link_.without(cut());
    const bool by_record = !ledger_.provenance.detail.code;
    if (by_record && !drops_recorded_member(saving)) return;
    const auto figure = by_record ? &Estimate::high : &Estimate::bytes;
    const Estimate estimate = saving.in(measure);
    why.retained = estimate.*figure;
    if (why.ram) why.retained_ram = saving.in(Measure::Ram).*figure;
    const bool is_low = (estimate.high - estimate.bytes) * 10 > estimate.bytes;
    why.retained_is = by_record ? Retained::ByRecord
                      : is_low  ? Retained::LowerBound
                                : Retained::Estimate;
    why.knows_sections = !ledger_.input_sections.empty();
    why.kept_by = keeper(saving);
    std::map<Index, std::int64_t> by_symbol;
    for (Index i = 0; i < own_pieces_.size(); ++i) {
      const Piece& piece = ledger_.pieces[i];
      if (saving.of_piece(i) < (by_record ? Fate::MayGo : Fate::LikelyGoes) || own_pieces_[i] ||
          saving.freed_by(i, measure) == 0) {
        continue;
      }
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
  const LinkModel link_;
  const Holds& holds_;
  const std::vector<Index> roots_;
  const std::vector<bool> own_pieces_;
  std::vector<Label> labels_;
  std::vector<bool> is_target_;
};

// The compiler was asked for it, and nothing refers to it or goes with it.
Why explain_architecture(const Ledger& ledger, const Subject& subject, Measure measure) {
  const std::vector<bool> pieces = pieces_of(ledger, subject);
  return {.retained = subject.bytes,
          .labels = labels_by_evidence(ledger, pieces, measure),
          .gpu = gpu_totals(ledger, pieces)};
}

}  // namespace

Why explain_why(const Ledger& ledger, const Subject& subject, Measure measure, std::size_t most) {
  if (subject.kind == SubjectKind::Architecture)
    return explain_architecture(ledger, subject, measure);
  return Explainer(ledger, subject).explain(measure, most);
}

}  // namespace sizediff
