#include "explain/link/link_model.h"

#include <algorithm>
#include <utility>

#include "explain/link/removal.h"

namespace sizediff {
namespace {

std::vector<bool> flags_for(std::span<const Index> indices, std::size_t count) {
  std::vector<bool> flags(count);
  for (const Index index : indices) flags[index] = true;
  return flags;
}

// Marks what stays, as the linker does, in three rounds: by what is known, by what is guessed, and
// by what cannot be ruled out. The round that reaches a node gives it its fate.
class Walk {
 public:
  Walk(const Holds& holds, const Cut& cut)
      : holds_(holds),
        ledger_(holds.ledger()),
        sweeps_(cut.sweeps),
        pieces_(flags_for(cut.pieces, ledger_.pieces.size())),
        references_(flags_for(cut.references, ledger_.references.size())),
        unwanted_(flags_for(cut.symbols, holds.start() + 1)),
        unused_(flags_for(cut.unused, holds.start() + 1)),
        hidden_(flags_for(cut.hidden, holds.start() + 1)),
        needed_(cut.needed),
        deleted_(holds.start() + 1),
        recompiled_(ledger_.objects.size() + 1),
        fates_(holds.start() + 1, Fate::Goes) {
    for (const Index piece : cut.pieces) deleted_[ledger_.pieces[piece].owner] = true;
    for (Index i = 0; !cut.pieces.empty() && i < ledger_.pieces.size(); ++i) {
      const Piece& piece = ledger_.pieces[i];
      if (!pieces_[i] && piece.content <= Content::Zero) deleted_[piece.owner] = false;
    }
    for (const Index piece : cut.pieces) recompiled_[unit_of(ledger_.pieces[piece].owner)] = true;
    for (const Index owner : cut.symbols) {
      if (!holds.traits(owner).is_prebuilt) deleted_[owner] = recompiled_[unit_of(owner)] = true;
    }
    for (Index i = 0; !cut.unused.empty() && i < ledger_.references.size(); ++i) {
      const Reference& reference = ledger_.references[i];
      if (!unused_[reference.to_owner]) continue;
      const Index user = ledger_.pieces[reference.from_piece].owner;
      if (is_given_up(user, reference.to_owner)) recompiled_[unit_of(user)] = true;
    }
    for (const Index object : cut.objects) {
      deleted_[holds.taken(object)] = deleted_[holds.used(object)] = true;
    }
    for (Index i = 0; !cut.objects.empty() && i < ledger_.owners.size(); ++i) {
      if (holds.traits(i).is_unique && deleted_[holds.taken(unit_of(i))]) deleted_[i] = true;
    }
  }

  std::vector<Fate> run() {
    keep(holds_.start());
    for (const Index node : needed_) {
      if (is_wanted(node)) keep(node);
    }
    spread();
    round_ = Fate::MayGo;
    for (const Index node : std::exchange(guessed_, {})) keep(node);
    spread();
    // A missed reference may come from anywhere, and a discarded section may need any member.
    round_ = Fate::LikelyGoes;
    if (!is_seen_to_keep_unused(holds_)) {
      for (const Hold& guess : holds_.guesses()) follow(guess);
      for (Index i = 0; i < ledger_.objects.size(); ++i) keep(holds_.taken(i));
    }
    spread();
    return std::move(fates_);
  }

  // With what served a hidden symbol as an export.
  std::vector<bool> take_pieces(const Cut& cut) {
    for (Index i = 0; !cut.hidden.empty() && i < ledger_.pieces.size(); ++i) {
      if (!hidden_[ledger_.pieces[i].owner]) continue;
      const Purpose purpose = ledger_.sections[ledger_.pieces[i].section].purpose;
      pieces_[i] = pieces_[i] || purpose == Purpose::DynamicSymbols ||
                   purpose == Purpose::DynamicNames || purpose == Purpose::Stubs;
    }
    return std::move(pieces_);
  }

  bool is_recompiled(Index owner) const { return recompiled_[unit_of(owner)]; }

 private:
  // Without a map all code counts as one object.
  Index unit_of(Index owner) const {
    return std::min<Index>(ledger_.owners[owner].object, ledger_.objects.size());
  }

  // A compiler leaves out a static or inline function that has lost its last user.
  bool is_left_to_users(Index owner) const {
    const Binding binding = ledger_.owners[owner].binding;
    return recompiled_[unit_of(owner)] && holds_.traits(owner).is_referred_to &&
           (binding == Binding::Local || binding == Binding::Weak);
  }

  bool is_made(Index index) const {
    const Reference& reference = ledger_.references[index];
    return !references_[index] && !pieces_[reference.from_piece] && is_wanted(reference.to_owner) &&
           !is_given_up(ledger_.pieces[reference.from_piece].owner, reference.to_owner);
  }
  // `user` is an owner, an object that is taken, or the link itself.
  bool is_given_up(Index user, Index target) const {
    if (!unused_[target]) return false;
    if (holds_.is_owner(user)) return !holds_.traits(user).is_prebuilt;
    return user == holds_.start() || !ledger_.objects[(user - holds_.taken(0)) / 2].prebuilt;
  }
  bool is_no_root(Index node) const {
    return hidden_[node] && ledger_.owners[node].root == Root::Exported;
  }
  bool is_wanted(Index node) const { return !unwanted_[node] && !deleted_[node]; }
  bool is_swept(Index node) const {
    return sweeps_ && holds_.is_owner(node) && holds_.traits(node).is_sweepable;
  }

  bool lasts(const Hold& hold) const {
    switch (hold.bond) {
      case Bond::Reference:
      case Bond::Weak:
        return is_made(hold.via);
      case Bond::Tie:
        return is_wanted(hold.to) && !is_given_up(hold.from, hold.to);
      case Bond::Root:
        // For the sake of a function's unwind tables, where it has a `via`.
        return is_wanted(hold.to) && !is_no_root(hold.to) &&
               (hold.via == kNoIndex || (!deleted_[hold.via] && !is_left_to_users(hold.via) &&
                                         !is_given_up(hold.via, hold.to)));
      case Bond::Part:
        return true;
      case Bond::Section:
        return !is_left_to_users(hold.to) &&
               (!is_swept(hold.to) || holds_.traits(hold.to).is_prebuilt);
      case Bond::Unswept:
        return !is_left_to_users(hold.to) && !sweeps_;
      case Bond::Emitted:
        return !is_left_to_users(hold.to) && is_wanted(hold.to) && !is_no_root(hold.to);
      case Bond::Pull: {
        const Index user = ledger_.pieces[ledger_.references[hold.via].from_piece].owner;
        return is_made(hold.via) && !deleted_[user] && !is_left_to_users(user);
      }
      case Bond::Record:
        return hold.via == kNoIndex || (is_wanted(hold.via) && !is_given_up(hold.from, hold.via));
      case Bond::Guess:
        return is_wanted(hold.to) && !is_swept(hold.to);
    }
    return true;
  }

  void keep(Index node) {
    if (fates_[node] != Fate::Goes || deleted_[node]) return;
    fates_[node] = round_;
    pending_.push_back(node);
  }

  void follow(const Hold& hold) {
    if (fates_[hold.to] != Fate::Goes || !lasts(hold)) return;
    if (hold.bond == Bond::Weak) {
      weak_.push_back(hold.to);
    } else if (hold.bond == Bond::Guess && round_ == Fate::Stays) {
      guessed_.push_back(hold.to);
    } else {
      keep(hold.to);
    }
  }

  void spread() {
    do {
      while (!pending_.empty()) {
        const Index node = pending_.back();
        pending_.pop_back();
        holds_.for_each(node, [&](const Hold& hold) { follow(hold); });
      }
      for (const Index owner : weak_) {
        if (round_ == Fate::LikelyGoes || fates_[holds_.taken(unit_of(owner))] != Fate::Goes) {
          keep(owner);
        }
      }
    } while (!pending_.empty());
  }

  const Holds& holds_;
  const Ledger& ledger_;
  const bool sweeps_;
  std::vector<bool> pieces_;
  const std::vector<bool> references_;
  // For each node.
  const std::vector<bool> unwanted_;
  const std::vector<bool> unused_;
  const std::vector<bool> hidden_;
  const std::span<const Index> needed_;
  std::vector<bool> deleted_;
  // For each object.
  std::vector<bool> recompiled_;
  std::vector<Fate> fates_;
  Fate round_ = Fate::Stays;
  std::vector<Index> pending_;
  std::vector<Index> guessed_;
  std::vector<Index> weak_;
};

// lld and mold remove merged strings one by one. GNU's linkers keep or drop an input section whole.
// A compiler that is run again on less source leaves the strings out itself.
void keep_sections_of_strings(const Ledger& ledger, const Walk& walk, std::vector<Fate>& fates) {
  const Linker linker = ledger.provenance.linker;
  if (linker != Linker::Gnu && linker != Linker::Gold) return;
  std::vector<Fate> sections(ledger.input_sections.size(), Fate::Goes);
  for (const bool is_known : {false, true}) {
    for (Index i = 0; i < ledger.owners.size(); ++i) {
      const Owner& owner = ledger.owners[i];
      if (owner.kind != OwnerKind::String || owner.input_section == kNoIndex ||
          walk.is_recompiled(i))
        continue;
      Fate& section = sections[owner.input_section];
      (is_known ? fates[i] : section) = std::min(section, fates[i]);
    }
  }
}

}  // namespace

// What a guess keeps is in doubt only if something sure kept it before the cut.
Saving LinkModel::without(const Cut& cut) const {
  if (!cut.sweeps && cut.pieces.empty() && cut.symbols.empty() && cut.references.empty() &&
      cut.objects.empty() && cut.unused.empty() && cut.hidden.empty()) {
    return {ledger(), std::vector<Fate>(holds_.start() + 1)};
  }
  if (uncut_.empty()) uncut_ = Walk(holds_, {}).run();
  Walk walk(holds_, cut);
  std::vector<Fate> fates = walk.run();
  for (std::size_t i = 0; i < fates.size(); ++i) {
    if (fates[i] <= uncut_[i]) fates[i] = Fate::Stays;
  }
  if (cut.sweeps) keep_sections_of_strings(ledger(), walk, fates);
  return {ledger(), std::move(fates), walk.take_pieces(cut)};
}

// A node's cause goes from none to one and from there to several, so each is passed on twice at
// most. A case that lies in a function which goes for another cause counts for that one.
std::vector<Index> LinkModel::causes_of_nodes(const Saving& saving,
                                              std::span<const Index> causes) const {
  const std::vector<Piece>& pieces = ledger().pieces;
  std::vector<Index> of_node(holds_.start() + 1, kNoIndex);
  std::vector<Index> pending;
  const auto charge = [&](Index node, Index cause) {
    if (!saving.loses(node) || of_node[node] == cause || of_node[node] == kSeveralCauses) return;
    of_node[node] = of_node[node] == kNoIndex ? cause : kSeveralCauses;
    pending.push_back(node);
  };
  const auto pass_on = [&] {
    while (!pending.empty()) {
      const Index node = pending.back();
      pending.pop_back();
      holds_.for_each(node, [&](const Hold& hold) {
        if (hold.bond != Bond::Weak) charge(hold.to, of_node[node]);
      });
    }
  };
  for (const Reference& reference : ledger().references) {
    const Index from = reference.from_piece;
    if (causes[from] != kNoIndex && !saving.loses(pieces[from].owner)) {
      charge(reference.to_owner, causes[from]);
    }
  }
  pass_on();
  for (Index i = 0; i < pieces.size(); ++i) {
    if (causes[i] != kNoIndex && of_node[pieces[i].owner] == kNoIndex)
      charge(pieces[i].owner, causes[i]);
  }
  pass_on();
  return of_node;
}

std::vector<Index> LinkModel::causes_of_pieces(const Saving& saving,
                                               std::span<const Index> causes) const {
  const std::vector<Piece>& pieces = ledger().pieces;
  const std::vector<Index> of_node = causes_of_nodes(saving, causes);
  std::vector<Index> of_piece(pieces.size(), kNoIndex);
  for (Index i = 0; i < pieces.size(); ++i) {
    if (!saving.loses_piece(i)) continue;
    const Index cause = of_node[pieces[i].owner];
    of_piece[i] = cause < kSeveralCauses ? cause : std::min(causes[i], kSeveralCauses);
  }
  return of_piece;
}

}  // namespace sizediff
