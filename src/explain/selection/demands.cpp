#include "explain/selection/demands.h"

#include <algorithm>
#include <map>

#include "explain/selection/completion.h"

namespace sizediff {

void Demands::insert(DtypeSet& set, std::span<const std::string> dtypes) {
  for (const std::string& dtype : dtypes) set.insert(*dtypes_.insert(dtype).first);
}

void Demands::add(NeededOperator need, Index kernel) {
  Demand& demand = demands_[kernel];
  demand.kind =
      std::max(demand.kind, need.any_dtype ? Demand::Kind::Whole : Demand::Kind::SomeDtypes);
  need.name = kernels_.all()[kernel].name;
  insert(demand.dtypes, dtypes_to_select(need, vocabulary_));
  for (const OperatorUse& use : need.uses) {
    insert(demand.inner_dtypes, dtypes_of(use, NeededArgument::Kind::Fixed));
  }
}

// Operators that ask the selection check under one name keep each other's dtypes.
void Demands::share_switch_names() {
  std::map<std::string, Demand> by_name;
  for (const bool hands_out : {false, true}) {
    for (Index i = 0; i < demands_.size(); ++i) {
      if (demands_[i].kind == Demand::Kind::Unlisted) continue;
      for (const std::string& name : switch_names_of(kernels_.all()[i].name, vocabulary_)) {
        const Demand& from = hands_out ? by_name[name] : demands_[i];
        Demand& to = hands_out ? demands_[i] : by_name[name];
        to.kind = std::max(to.kind, from.kind);
        to.dtypes.insert(from.dtypes.begin(), from.dtypes.end());
      }
    }
  }
}

bool Demands::is_librarys(const Kernel& kernel) {
  if (kernel.has_registering_function) return false;
  if (!rulebook_) {
    std::vector<std::string_view> symbols;
    for (const Owner& owner : ledger_.owners) {
      if (is_symbol(owner)) symbols.push_back(ledger_.texts[owner.name]);
    }
    rulebook_.emplace(rules_, BuildSigns{symbols});
  }
  bool any = false;
  Index last = kNoIndex;
  for (const Index index : kernel.pieces) {
    const Owner& owner = ledger_.owners[ledger_.pieces[index].owner];
    if (last == ledger_.pieces[index].owner || !is_symbol(owner)) continue;
    last = ledger_.pieces[index].owner;
    const auto read = is_on_gpu(owner.kind) ? &Rulebook::read_gpu_name : &Rulebook::read_name;
    const NameFacts facts = (*rulebook_.*read)(
        ledger_.texts[owner.name],
        owner.object != kNoIndex ? ledger_.objects[owner.object].member : std::string());
    if (!facts.kernel.empty() && !facts.library) return false;
    any |= facts.library;
  }
  return any;
}

void Demands::settle(const Needs& list) {
  share_switch_names();
  const bool has_table = kernels_.any_is_registered();
  const std::vector<Kernel>& all = kernels_.all();
  const bool has_resolver = std::ranges::any_of(all, &Kernel::has_registering_function);
  bool lists_library = !list.operators.empty();
  for (Index i = 0; i < all.size() && lists_library; ++i) {
    lists_library = demands_[i].kind == Demand::Kind::Unlisted || is_librarys(all[i]);
  }
  lists_library &= !has_resolver && list.delegates.empty();
  for (Index i = 0; i < all.size(); ++i) {
    Demand& demand = demands_[i];
    if (demand.kind != Demand::Kind::Unlisted) continue;
    // Beside a table of operators, what it does not name is a library's kernel or a helper.
    if (list.all_operators || vocabulary_.is_always_registered(all[i].name) ||
        (has_table && !all[i].is_registered)) {
      demand.kind = Demand::Kind::Whole;
    } else if (!list.weight_dtypes.empty()) {
      demand.kind = Demand::Kind::SomeDtypes;
      insert(demand.dtypes, list.weight_dtypes);
      insert(demand.dtypes, list.working_dtypes);
    } else if (!has_table && !lists_library && is_librarys(all[i])) {
      demand.kind = list.delegates.empty() ? Demand::Kind::Incidental : Demand::Kind::Whole;
    } else if (has_resolver && !all[i].has_registering_function &&
               !ledger_.provenance.detail.code) {
      // It is linked for a helper's sake.
      demand.kind = Demand::Kind::Incidental;
    }
  }
}

}  // namespace sizediff
