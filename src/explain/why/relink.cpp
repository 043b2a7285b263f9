#include "explain/why/relink.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace sizediff {
namespace {

// A merged string is listed under any object that has it, and a leftover is padding or the like:
// neither shows that its object is needed.
bool holds_object(const Owner& owner) {
  return owner.object != kNoIndex &&
         (owner.kind == OwnerKind::Function || owner.kind == OwnerKind::Variable);
}

// An archive's member that is linked only as long as something needs it.
bool is_on_demand(const Object& object) {
  return !object.archive.empty() && !object.pulled_for.starts_with('-');
}

// For each object, whether it is of an archive that was compiled without -ffunction-sections. Such
// an archive gives itself away by functions that nothing refers to, and the map must have a plain
// section of code for each of its members. One member in ten is asked for because a reference that
// the analysis misses looks the same.
std::vector<bool> undivided_objects(const Ledger& ledger, std::span<const Start> starts,
                                    const std::vector<bool>& referred) {
  std::vector<bool> has_code(ledger.objects.size());
  std::vector<bool> has_unused(ledger.objects.size());
  for (Index i = 0; i < ledger.owners.size(); ++i) {
    const Owner& owner = ledger.owners[i];
    if (owner.kind != OwnerKind::Function || owner.object == kNoIndex) continue;
    has_code[owner.object] = true;
    if (!referred[i] && starts[i] == Start::None) has_unused[owner.object] = true;
  }
  struct Members {
    std::uint64_t with_code = 0;
    std::uint64_t with_unused = 0;
  };
  std::map<std::string_view, Members> archives;
  for (Index i = 0; i < ledger.objects.size(); ++i) {
    Members& members = archives[ledger.objects[i].archive];
    members.with_code += has_code[i] ? 1 : 0;
    members.with_unused += has_unused[i] ? 1 : 0;
  }
  const Provenance& build = ledger.provenance;
  std::vector<bool> undivided;
  undivided.reserve(ledger.objects.size());
  for (const Object& object : ledger.objects) {
    const Members& members = archives[object.archive];
    undivided.push_back(!object.archive.empty() && members.with_unused > 0 &&
                        members.with_unused * 10 >= members.with_code &&
                        members.with_code + build.function_input_sections <=
                            build.code_input_sections);
  }
  return undivided;
}

// A section that is named like a C identifier is a set, to which members add entries. Code that
// walks it from `__start_NAME` seems to refer to whichever entry comes first.
std::vector<bool> heads_of_sets(const Ledger& ledger) {
  std::map<Index, Index> first_in;
  for (const Piece& piece : ledger.pieces) {
    const Owner& owner = ledger.owners[piece.owner];
    if (owner.kind != OwnerKind::Variable || piece.content != Content::Data) continue;
    const std::string_view name = ledger.texts[ledger.sections[piece.section].name];
    if (name.find_first_of(".[") != std::string_view::npos) continue;
    Index& first = first_in.try_emplace(piece.section, piece.owner).first->second;
    if (owner.address < ledger.owners[first].address) first = piece.owner;
  }
  std::vector<bool> heads(ledger.owners.size());
  for (const auto& [section, owner] : first_in) {
    const Index object = ledger.owners[owner].object;
    heads[owner] = object != kNoIndex && is_on_demand(ledger.objects[object]);
  }
  return heads;
}

// A weak reference has no member linked. One from a member's data to another's is taken to be weak
// if the map puts that other down to a third file.
bool seems_weak(const Ledger& ledger, const Owner& from, const Owner& to) {
  if (from.kind != OwnerKind::Variable || to.kind != OwnerKind::Variable ||
      from.object == kNoIndex || to.object == kNoIndex) {
    return false;
  }
  const Object& user = ledger.objects[from.object];
  const std::string& puller = ledger.objects[to.object].pulled_by;
  return !user.archive.empty() && !puller.empty() && puller != user.label;
}

// The owners of which the cut leaves no code or data.
std::vector<bool> owners_gone(const Ledger& ledger, const std::vector<bool>& cut) {
  std::vector<bool> gone(ledger.owners.size());
  for (Index i = 0; i < cut.size(); ++i) {
    if (cut[i]) gone[ledger.pieces[i].owner] = true;
  }
  for (Index i = 0; i < cut.size(); ++i) {
    if (!cut[i] && ledger.pieces[i].content <= Content::Zero) gone[ledger.pieces[i].owner] = false;
  }
  return gone;
}

}  // namespace

// Marks what stays, as the linker does.
class Relink::Walk {
 public:
  Walk(const Relink& link, std::vector<bool> cut)
      : link_(link),
        cut_(std::move(cut)),
        gone_(owners_gone(link.ledger_, cut_)),
        owners_(link.ledger_.owners.size()),
        shares_(link.shares_.size()),
        objects_(link.ledger_.objects.size()) {}

  explicit Walk(const Relink& link) : Walk(link, std::vector<bool>(link.ledger_.pieces.size())) {}

  void keep(std::span<const Index> owners) {
    for (const Index owner : owners) {
      add(owner);
      hold_object_of(owner);
    }
    while (!pending_.empty()) {
      const Index owner = pending_.back();
      pending_.pop_back();
      for (const Reference& reference : link_.graph_.from(owner)) {
        if (!cut_[reference.from_piece]) follow(owner, reference.to_owner);
      }
      hold_share_of(owner);
    }
  }

  bool keeps(Index owner) const { return owners_[owner]; }
  bool keeps_share(Index share) const { return shares_[share]; }

 private:
  void add(Index owner) {
    if (owners_[owner] || gone_[owner]) return;
    owners_[owner] = true;
    pending_.push_back(owner);
  }

  void follow(Index from, Index to) {
    const Ledger& ledger = link_.ledger_;
    if (link_.heads_set_[to] && ledger.owners[from].object != ledger.owners[to].object) return;
    add(to);
    if (!seems_weak(ledger, ledger.owners[from], ledger.owners[to])) hold_object_of(to);
  }

  void hold_share_of(Index owner) {
    const Index share = link_.share_of_[owner];
    if (share == kNoIndex || shares_[share] ||
        link_.ledger_.owners[owner].kind == OwnerKind::Leftover) {
      return;
    }
    shares_[share] = true;
    for (const Index follower : link_.shares_[share].followers) add(follower);
  }

  void hold_object_of(Index index) {
    const Owner& owner = link_.ledger_.owners[index];
    if (gone_[index] || !holds_object(owner) || objects_[owner.object]) return;
    objects_[owner.object] = true;
    for (const Index follower : link_.object_followers_[owner.object]) add(follower);
  }

  const Relink& link_;
  const std::vector<bool> cut_;
  const std::vector<bool> gone_;
  std::vector<bool> owners_;
  std::vector<bool> shares_;
  std::vector<bool> objects_;
  std::vector<Index> pending_;
};

Relink::Relink(const ReferenceGraph& graph, std::span<const Start> starts)
    : graph_(graph),
      ledger_(graph.ledger()),
      share_of_(ledger_.owners.size(), kNoIndex),
      object_followers_(ledger_.objects.size()),
      heads_set_(heads_of_sets(ledger_)) {
  std::vector<bool> referred(ledger_.owners.size());
  for (const Reference& reference : ledger_.references) referred[reference.to_owner] = true;
  find_shares();
  for (Index i = 0; i < share_of_.size(); ++i) {
    if (share_of_[i] == kNoIndex) continue;
    Share& share = shares_[share_of_[i]];
    share.has_start |= starts[i] != Start::None || ledger_.texts[ledger_.owners[i].name] == "main";
    share.is_referred_to |= referred[i];
  }
  anchor_the_rest(tie_owners(starts, referred), referred);
}

// A function lies where its code does, wherever its constants and jump tables are.
void Relink::find_shares() {
  std::map<std::pair<Index, Index>, Index> numbers;
  for (const Piece& piece : ledger_.pieces) {
    const Owner& owner = ledger_.owners[piece.owner];
    const bool is_data = piece.content == Content::Data || piece.content == Content::Zero;
    const bool is_body = owner.kind == OwnerKind::Function
                             ? piece.content == Content::Code
                             : is_data || owner.kind == OwnerKind::Leftover;
    if (!is_body || owner.object == kNoIndex || share_of_[piece.owner] != kNoIndex) continue;
    const auto next = static_cast<Index>(numbers.size());
    share_of_[piece.owner] = numbers.try_emplace({owner.object, piece.section}, next).first->second;
  }
  shares_.resize(numbers.size());
}

// Returns the owners that nothing refers to and that follow nothing.
std::vector<Index> Relink::tie_owners(std::span<const Start> starts,
                                      const std::vector<bool>& referred) {
  const bool keeps_unused =
      ledger_.provenance.lists_discarded && !ledger_.provenance.removes_unused;
  const std::vector<bool> undivided = undivided_objects(ledger_, starts, referred);
  std::vector<Index> loose;
  for (Index i = 0; i < ledger_.owners.size(); ++i) {
    const Owner& owner = ledger_.owners[i];
    const Object* object = owner.object != kNoIndex ? &ledger_.objects[owner.object] : nullptr;
    Share* share = share_of_[i] != kNoIndex ? &shares_[share_of_[i]] : nullptr;
    const bool on_demand = object != nullptr && is_on_demand(*object);
    const bool is_unused = !referred[i] && starts[i] == Start::None;
    // A member's initialiser runs only if something else has the member linked.
    const bool sets_up_member =
        starts[i] == Start::Initializer && on_demand && !object->pulled_by.empty();
    if (starts[i] != Start::None && !sets_up_member) {
      roots_.push_back(i);
    } else if (object == nullptr) {
      if (is_unused) loose.push_back(i);
    } else if (sets_up_member || heads_set_[i] || (keeps_unused && on_demand && share != nullptr)) {
      object_followers_[owner.object].push_back(i);
    } else if (is_unused) {
      const bool may_go = on_demand || !holds_object(owner);
      if (share != nullptr && share->is_referred_to &&
          (may_go || (!keeps_unused && !share->has_start))) {
        share->followers.push_back(i);
      } else {
        (may_go ? object_followers_[owner.object] : loose).push_back(i);
      }
    } else if (undivided[owner.object] && holds_object(owner) && share != nullptr &&
               // A C++ function that is inline or a template's has a section of its own.
               !ledger_.texts[owner.name].starts_with("_Z")) {
      share->followers.push_back(i);
    }
  }
  return loose;
}

// First what nothing refers to; what is left after that lies in or behind a cycle.
void Relink::anchor_the_rest(std::span<const Index> loose, const std::vector<bool>& referred) {
  anchors_.assign(loose.begin(), loose.end());
  Walk walk(*this);
  walk.keep(roots_);
  walk.keep(anchors_);
  for (const bool in_cycles : {false, true}) {
    for (Index owner = 0; owner < referred.size(); ++owner) {
      if (walk.keeps(owner) || referred[owner] != in_cycles) continue;
      const Index share = share_of_[owner];
      const bool has_neighbour = share != kNoIndex && walk.keeps_share(share);
      (has_neighbour ? shares_[share].followers : anchors_).push_back(owner);
      walk.keep({&owner, 1});
    }
  }
}

Saving Relink::without(const std::vector<bool>& cut) const {
  Walk from_cut(*this);
  for (const Reference& reference : ledger_.references) {
    if (cut[reference.from_piece]) from_cut.keep({&reference.to_owner, 1});
  }
  Saving saving = {cut, std::vector<bool>(cut.size())};
  Walk walk(*this, cut);
  walk.keep(roots_);
  for (Index i = 0; i < cut.size(); ++i) {
    const Index owner = ledger_.pieces[i].owner;
    saving.doubtful[i] = from_cut.keeps(owner) && !walk.keeps(owner);
  }
  walk.keep(anchors_);
  for (Index i = 0; i < cut.size(); ++i) {
    if (!walk.keeps(ledger_.pieces[i].owner)) saving.freed[i] = true;
    if (saving.freed[i]) saving.doubtful[i] = false;
  }
  return saving;
}

bool Relink::has_unexplained_code() const {
  return std::any_of(anchors_.begin(), anchors_.end(), [&](Index owner) {
    return ledger_.owners[owner].kind == OwnerKind::Function;
  });
}

}  // namespace sizediff
