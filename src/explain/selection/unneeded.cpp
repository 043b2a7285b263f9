// Only what a selection cuts is marked: an unlisted operator, and the blocks of a switch's unlisted
// case. The rest follows through the reference graph. A name is no reason to cut, as an int8 kernel
// may well call GetTensorData<float>.

#include "explain/selection/unneeded.h"

#include <algorithm>

#include "diff/diff.h"
#include "explain/retention.h"

namespace sizediff {
namespace {

class Cutter {
 public:
  Cutter(const Kernels& kernels, std::span<const Demand> demands)
      : kernels_(kernels),
        ledger_(kernels.ledger()),
        demands_(demands),
        cuts_(ledger_.pieces.size(), kStays) {}

  void cut_operators() {
    std::vector<bool> is_needed(ledger_.pieces.size());
    std::vector<Index> starts;
    for (Index i = 0; i < demands_.size(); ++i) {
      if (demands_[i].kind == Demand::Kind::Unlisted) continue;
      for (const Index piece : kernels_.all()[i].pieces) is_needed[piece] = true;
    }
    for (const Reference& reference : ledger_.references) {
      if (is_needed[reference.from_piece] && !registers(reference)) {
        starts.push_back(reference.to_owner);
      }
    }
    // One operator's kernel may call another's.
    std::vector<bool> is_used(ledger_.owners.size());
    mark_reached(
        kernels_.graph(), starts, [&](const Reference& reference) { return !registers(reference); },
        is_used);
    for (Index i = 0; i < demands_.size(); ++i) {
      if (demands_[i].kind != Demand::Kind::Unlisted) continue;
      const Kernel& kernel = kernels_.all()[i];
      const Index cut = cut_for(kernel.name, {});
      for (const Index piece : kernel.pieces) {
        if (!is_used[ledger_.pieces[piece].owner]) cuts_[piece] = cut;
      }
    }
  }

  void cut_dtypes() {
    std::map<Index, Demand> helpers;
    for (Index i = 0; i < demands_.size(); ++i) {
      const Demand& demand = demands_[i];
      if (demand.kind == Demand::Kind::Unlisted) continue;
      const Kernel& kernel = kernels_.all()[i];
      if (demand.kind == Demand::Kind::SomeDtypes) cut_in(kernel, demand.dtypes);
      for (const Index helper : kernels_.helpers_of(kernel)) {
        if (kernels_.cases_in(helper).empty()) continue;
        Demand& of_all = helpers[helper];
        of_all.kind = std::max(of_all.kind, demand.kind);
        of_all.dtypes.insert(demand.dtypes.begin(), demand.dtypes.end());
      }
    }
    for (Index piece = 0; piece < cuts_.size(); ++piece) {
      const auto helper = helpers.find(ledger_.pieces[piece].owner);
      if (helper == helpers.end() || helper->second.kind == Demand::Kind::Whole) continue;
      if (ledger_.labels[ledger_.pieces[piece].label].op != Text::Shared) continue;
      cut_case(piece, kSharedLabel, helper->second.dtypes);
    }
  }

  std::vector<SelectionEntry> settle(Measure measure) {
    const std::vector<Index> freed = Retention(kernels_.graph()).freed_by(cuts_);
    for (Index i = 0; i < freed.size(); ++i) {
      if (freed[i] == kStays) continue;
      const Piece& piece = ledger_.pieces[i];
      const Index cut = freed[i] == kSeveralCuts ? cut_for_shared(piece) : freed[i];
      entries_[cut].bytes += ledger_.size_in(piece, measure);
    }
    return std::move(entries_);
  }

 private:
  bool registers(const Reference& reference) const {
    return ledger_.labels[ledger_.pieces[reference.from_piece].label].role == Role::Registration &&
           ledger_.owners[reference.to_owner].kind != OwnerKind::Function;
  }

  Index cut_for(std::string_view op, std::string_view dtype) {
    const auto [found, is_new] = positions_.emplace(std::pair(op, dtype), entries_.size());
    if (is_new) {
      entries_.push_back(
          {std::string(op), dtype.empty() ? std::nullopt : std::optional<std::string>(dtype)});
    }
    return found->second;
  }

  // A piece that several cuts free together still counts for the operator that it is in.
  Index cut_for_shared(const Piece& piece) {
    const Label& label = ledger_.labels[piece.label];
    const std::string_view op = ledger_.texts[label.op];
    const std::string_view dtype = is_name(label.dtype) ? ledger_.texts[label.dtype] : "";
    for (const std::string_view part : {std::string_view(), dtype}) {
      const auto found = positions_.find({op, part});
      if (found != positions_.end() && is_name(label.op)) return found->second;
    }
    return cut_for(kSharedLabel, {});
  }

  void cut_case(Index index, std::string_view op, const DtypeSet& needed) {
    const Piece& piece = ledger_.pieces[index];
    const Label& label = ledger_.labels[piece.label];
    const auto cases = kernels_.cases_in(piece.owner);
    for (const std::string_view dtype : dtypes_in(ledger_.texts[label.instantiation])) {
      bool is_case = false;
      bool is_needed = needed.contains(dtype);
      for (const DtypeCase* entry : cases) {
        if (entry->state == CaseState::Aborts || ledger_.texts[entry->labelled] != dtype) continue;
        is_case = true;
        is_needed |= needed.contains(ledger_.texts[entry->dtype]);
      }
      if (!is_case || is_needed) continue;
      cuts_[index] = cut_for(op, dtype);
      return;
    }
  }

  // Where no switch chooses among an operator's instances, a table does, and nothing calls them.
  void cut_instances(const Kernel& kernel, const DtypeSet& needed) {
    if (is_called_.empty()) {
      is_called_.resize(ledger_.owners.size());
      for (const Reference& reference : ledger_.references) {
        if (reference.kind == ReferenceKind::Call) is_called_[reference.to_owner] = true;
      }
    }
    for (const Index index : kernel.pieces) {
      const Piece& piece = ledger_.pieces[index];
      const Label& label = ledger_.labels[piece.label];
      if (!is_name(label.dtype) || label.dtype_evidence == LabelEvidence::Reference ||
          is_called_[piece.owner] || needed.contains(ledger_.texts[label.dtype])) {
        continue;
      }
      cuts_[index] = cut_for(kernel.name, ledger_.texts[label.dtype]);
    }
  }

  void cut_in(const Kernel& kernel, const DtypeSet& needed) {
    bool has_switch = false;
    for (const Index piece : kernel.pieces) {
      if (kernels_.cases_in(ledger_.pieces[piece].owner).empty()) continue;
      has_switch = true;
      cut_case(piece, kernel.name, needed);
    }
    if (!has_switch) cut_instances(kernel, needed);
  }

  const Kernels& kernels_;
  const Ledger& ledger_;
  std::span<const Demand> demands_;
  // For each piece, a position in `entries_`.
  std::vector<Index> cuts_;
  std::vector<SelectionEntry> entries_;
  std::map<std::pair<std::string_view, std::string_view>, Index> positions_;
  std::vector<bool> is_called_;
};

}  // namespace

std::vector<SelectionEntry> find_unneeded(const Kernels& kernels, std::span<const Demand> demands,
                                          const OperatorVocabulary& /*vocabulary*/,
                                          Measure measure) {
  Cutter cutter(kernels, demands);
  cutter.cut_operators();
  cutter.cut_dtypes();
  std::vector<SelectionEntry> entries = cutter.settle(measure);
  std::erase_if(entries, [](const SelectionEntry& entry) { return entry.bytes <= 0; });
  std::sort(entries.begin(), entries.end(), [](const SelectionEntry& a, const SelectionEntry& b) {
    return std::tie(b.bytes, a.op, a.dtype) < std::tie(a.bytes, b.op, b.dtype);
  });
  return entries;
}

}  // namespace sizediff
