// A dtype that the other build does not show may still be there: in a switch that was not made out,
// under a name that folding has taken, or in a helper.
//
// An operator that calls a shared helper handles the helper's dtypes without having a byte of them.
// When the helper is inlined into it, or instantiated for it alone, those dtypes are not new.

#include "explain/findings/lone_dtypes.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "explain/findings/dtype_inventory.h"
#include "explain/reference_graph.h"

namespace sizediff {
namespace {

// A helper's switch can lie in a lambda of a function that it calls.
constexpr int kDeepestHelper = 3;

using Helpers = std::map<std::string_view, std::set<Index>>;

// For each of `operators`, the shared owners that it reaches.
Helpers helpers_of(const Ledger& ledger, const std::set<std::string_view>& operators) {
  std::vector<bool> shared(ledger.owners.size());
  for (const Piece& piece : ledger.pieces) {
    if (ledger.labels[piece.label].op == Text::Shared) shared[piece.owner] = true;
  }
  Helpers helpers;
  std::vector<std::set<Index>*> by_label;
  by_label.reserve(ledger.labels.size());
  for (const Label& label : ledger.labels) {
    const std::string_view op = ledger.texts[label.op];
    by_label.push_back(operators.contains(op) ? &helpers[op] : nullptr);
  }
  for (const Reference& reference : ledger.references) {
    std::set<Index>* reached = by_label[ledger.pieces[reference.from_piece].label];
    if (reached != nullptr && shared[reference.to_owner]) reached->insert(reference.to_owner);
  }

  const ReferenceGraph graph(ledger);
  for (auto& [op, reached] : helpers) {
    std::vector<Index> latest(reached.begin(), reached.end());
    for (int depth = 1; depth < kDeepestHelper; ++depth) {
      for (const Index helper : std::exchange(latest, {})) {
        for (const Reference& reference : graph.from(helper)) {
          const Index target = reference.to_owner;
          if (shared[target] && reached.insert(target).second) latest.push_back(target);
        }
      }
    }
  }
  return helpers;
}

// For each dtype, the shared owners that handle it.
std::map<std::string_view, std::set<Index>> handlers_of(const Ledger& ledger) {
  std::map<std::string_view, std::set<Index>> handlers;
  for (const Piece& piece : ledger.pieces) {
    const Label& label = ledger.labels[piece.label];
    if (label.op == Text::Shared && is_name(label.dtype) && label.role != Role::Error) {
      handlers[ledger.texts[label.dtype]].insert(piece.owner);
    }
  }
  for (const DtypeCase& dtype_case : ledger.dtype_cases) {
    if (dtype_case.op == Text::Shared && dtype_case.state != CaseState::Aborts) {
      handlers[ledger.texts[dtype_case.dtype]].insert(dtype_case.owner);
    }
  }
  return handlers;
}

// A compiler may give one value of a check on dtypes a test and a jump of its own. Beside the
// operator's real cases that is no case. Returns a flag for each label.
std::vector<bool> stub_labels(const Ledger& ledger) {
  constexpr std::int64_t kLargestStub = 20;
  constexpr std::int64_t kLeastFactor = 20;
  std::vector<std::int64_t> by_label(ledger.labels.size());
  for (const Piece& piece : ledger.pieces) by_label[piece.label] += piece.size;
  std::map<std::pair<Text, Text>, std::int64_t> by_dtype;
  std::map<Text, std::int64_t> largest;
  for (std::size_t i = 0; i < by_label.size(); ++i) {
    const Label& label = ledger.labels[i];
    if (!is_name(label.dtype) || label.role == Role::Error) continue;
    std::int64_t& bytes = by_dtype[{label.op, label.dtype}];
    bytes += by_label[i];
    largest[label.op] = std::max(largest[label.op], bytes);
  }
  std::vector<bool> stubs(by_label.size());
  for (std::size_t i = 0; i < stubs.size(); ++i) {
    const Label& label = ledger.labels[i];
    const std::int64_t bytes = by_dtype[{label.op, label.dtype}];
    stubs[i] = bytes <= kLargestStub && bytes * kLeastFactor < largest[label.op];
  }
  return stubs;
}

// Whether `side`'s owner has one of the names that are flagged among the other build's texts.
bool is_among(const std::vector<bool>& names, const Side& side, Index owner) {
  const auto name = side.other.texts.find(side.ledger.texts[side.ledger.owners[owner].name]);
  return name && names[static_cast<Index>(*name)];
}

// The owners with a switch that the other build has too, if only as another name of a folded one.
std::vector<bool> lasting_owners(const Side& side) {
  std::vector<bool> folded(side.other.texts.size());
  for (const Alias& alias : side.other.aliases) folded[static_cast<Index>(alias.name)] = true;
  std::vector<bool> lasting(side.ledger.owners.size());
  for (const DtypeCase& it : side.ledger.dtype_cases) {
    lasting[it.owner] =
        side.diff.owner_partner[it.owner] != kNoIndex || is_among(folded, side, it.owner);
  }
  return lasting;
}

// The labels whose dtypes are read from a name that the other build has too. Folded functions keep
// only the dtypes that all their names agree on.
std::vector<bool> labels_of_lasting_names(const Side& side) {
  std::vector<bool> names(side.other.texts.size());
  for (const Alias& alias : side.other.aliases) {
    names[static_cast<Index>(alias.name)] = true;
    names[static_cast<Index>(side.other.owners[alias.owner].name)] = true;
  }
  const Ledger& ledger = side.ledger;
  std::vector<bool> lasting(ledger.labels.size());
  for (const Piece& piece : ledger.pieces) {
    if (ledger.labels[piece.label].dtype_evidence == LabelEvidence::Name && !lasting[piece.label]) {
      lasting[piece.label] = is_among(names, side, piece.owner);
    }
  }
  return lasting;
}

// A build's dtype switches, by their operator and the dtypes that they lie in.
struct DtypeSwitch {
  Index owner = 0;
  std::set<std::string_view> dtypes;
};
using SwitchPlace = std::pair<std::string_view, DtypeInventory::Dtypes>;
using Switches = std::map<SwitchPlace, std::vector<DtypeSwitch>>;

Switches switches_of(const Ledger& ledger) {
  Switches switches;
  const DtypeCase* last = nullptr;
  DtypeSwitch* latest = nullptr;
  for (const DtypeCase& it : ledger.dtype_cases) {
    if (last == nullptr || last->owner != it.owner || last->switch_number != it.switch_number) {
      latest = &switches[{ledger.texts[it.op], dtypes_in(it.within, ledger.texts)}].emplace_back();
      latest->owner = it.owner;
    }
    last = &it;
    if (it.state != CaseState::Aborts) latest->dtypes.insert(ledger.texts[it.dtype]);
  }
  return switches;
}

// Whether a switch with this case lies in a function that both builds have, and the other build
// shows nothing of it: each of its switches in that place stands for one without the case.
bool is_switch_unseen(std::string_view dtype, const std::vector<DtypeSwitch>& here,
                      std::vector<DtypeSwitch> there, const std::vector<bool>& lasting) {
  bool lasts = false;
  for (const DtypeSwitch& own : here) {
    if (own.dtypes.contains(dtype)) {
      lasts |= lasting[own.owner];
      continue;
    }
    const auto same = std::find_if(there.begin(), there.end(),
                                   [&](const DtypeSwitch& it) { return it.dtypes == own.dtypes; });
    if (same != there.end()) there.erase(same);
  }
  return lasts && there.empty();
}

}  // namespace

std::vector<bool> lone_dtype_labels(const Side& side) {
  const Ledger& ledger = side.ledger;
  const DtypeInventory others(side.other);
  const std::vector<bool> stubs = stub_labels(ledger);
  const std::vector<bool> lasting = lasting_owners(side);
  const std::vector<bool> lasting_names = labels_of_lasting_names(side);
  Switches own_switches = switches_of(ledger);
  Switches other_switches = switches_of(side.other);
  std::vector<bool> lone(ledger.labels.size());
  std::map<std::pair<std::string_view, std::string_view>, std::vector<std::size_t>> doubtful;
  std::set<std::string_view> operators;
  for (std::size_t i = 0; i < lone.size(); ++i) {
    const Label& label = ledger.labels[i];
    const DtypeInventory::Dtypes lacked = others.lacks(ledger, label);
    if (lacked.empty() || stubs[i] || lasting_names[i]) continue;
    const SwitchPlace place = {ledger.texts[label.op], {lacked.begin(), lacked.end() - 1}};
    lone[i] = !is_switch_unseen(lacked.back(), own_switches[place], other_switches[place], lasting);
    if (!lone[i] || !is_name(label.op)) continue;
    doubtful[{ledger.texts[label.op], lacked.back()}].push_back(i);
    operators.insert(ledger.texts[label.op]);
  }
  if (doubtful.empty()) return lone;

  Helpers here = helpers_of(ledger, operators);
  Helpers there = helpers_of(side.other, operators);
  auto handlers = handlers_of(side.other);
  for (const auto& [op_and_dtype, labels] : doubtful) {
    const std::set<Index>& still_called = here[op_and_dtype.first];
    const std::set<Index>& called = there[op_and_dtype.first];
    const std::set<Index>& handling = handlers[op_and_dtype.second];
    const bool taken_in = std::any_of(called.begin(), called.end(), [&](Index helper) {
      return handling.contains(helper) &&
             !still_called.contains(side.other_diff.owner_partner[helper]);
    });
    for (const std::size_t label : labels) lone[label] = !taken_in;
  }
  return lone;
}

}  // namespace sizediff
