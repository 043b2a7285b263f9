// Only what a selection cuts is marked: an unlisted operator, and the blocks of a switch's unlisted
// case. The rest follows through the model of the link. A name is no reason to cut, as an int8
// kernel may well call GetTensorData<float>.

#include "explain/selection/unneeded.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "diff/diff.h"
#include "explain/selection/packed_weights.h"
#include "explain/tools.h"

namespace sizediff {
namespace {

bool is_operators_error(const Ledger& ledger, const Piece& piece) {
  const Label& label = ledger.labels[piece.label];
  return is_name(label.op) && label.role == Role::Error && piece.content == Content::Code;
}

// The mean size of the operators' error blocks that log.
std::int64_t mean_logging_block(const Ledger& ledger) {
  std::int64_t bytes = 0;
  std::int64_t calls = 0;
  for (const Reference& reference : ledger.references) {
    const Piece& piece = ledger.pieces[reference.from_piece];
    if (ledger.owners[reference.to_owner].behaviour == Behaviour::Logs &&
        is_operators_error(ledger, piece)) {
      bytes += piece.size;
      calls += std::max<std::int64_t>(reference.count, piece.error_blocks);
    }
  }
  return calls == 0 ? 0 : bytes / calls;
}

// Whether the blocks that report one switch's cases share their ends. Clang for x86-64 writes each
// out in full.
bool shares_ends_of_reports(const Provenance& build) {
  return build.processor != Processor::X86_64 || !has_compiler(build, "Clang");
}

// What a block that logs a dropped case takes: as much as the operators' mean block that logs, or
// about half where ends are shared. 0 where operators do not log.
std::int64_t size_of_report(const Ledger& ledger) {
  const std::int64_t block = mean_logging_block(ledger);
  return shares_ends_of_reports(ledger.provenance) ? block / 2 : block;
}

bool needs_only_packed(const Demand& demand) {
  return demand.kind == Demand::Kind::SomeDtypes && demand.dtypes.size() == 1 &&
         is_packed(*demand.dtypes.begin());
}

class Cutter {
 public:
  Cutter(const LinkModel& link, const Kernels& kernels, std::span<const Demand> demands)
      : link_(link),
        kernels_(kernels),
        ledger_(kernels.ledger()),
        demands_(demands),
        cuts_(ledger_.pieces.size(), kNoIndex) {
    for (const Demand& demand : demands)
      needed_by_any_.insert(demand.dtypes.begin(), demand.dtypes.end());
  }

  void cut_operators() {
    std::vector<bool> is_needed(ledger_.pieces.size());
    std::vector<Index> starts;
    for (Index i = 0; i < demands_.size(); ++i) {
      if (demands_[i].kind <= Demand::Kind::Incidental) continue;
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
      const std::set<Index> objects = objects_that_register(kernel);
      for (const Index piece : kernel.pieces) {
        const Index owner = ledger_.pieces[piece].owner;
        if (!is_used[owner] &&
            (objects.empty() || objects.contains(ledger_.owners[owner].object))) {
          cuts_[piece] = cut;
        }
      }
    }
  }

  // A selection check goes by a name. That of a shared helper stands for all operators, whether or
  // not they call it.
  void cut_dtypes(const SelectionRules& rules, bool is_checked) {
    std::map<Index, Demand> helpers;
    for (Index i = 0; i < demands_.size(); ++i) {
      Demand demand = demands_[i];
      if (demand.kind <= Demand::Kind::Incidental) continue;
      const Kernel& kernel = kernels_.all()[i];
      if (needs_only_packed(demand)) {
        demand.dtypes.merge(cut_plain_kernel(kernel, *demand.dtypes.begin(), rules));
      }
      if (demand.kind == Demand::Kind::SomeDtypes) cut_in(kernel, demand);
      for (const Index helper : kernels_.helpers_of(kernel)) {
        if (kernels_.cases_in(helper).empty()) continue;
        Demand& of_all = helpers[helper];
        of_all.kind = std::max(of_all.kind, demand.kind);
        of_all.dtypes.insert(demand.dtypes.begin(), demand.dtypes.end());
        of_all.dtypes.insert(demand.inner_dtypes.begin(), demand.inner_dtypes.end());
        if (is_checked) of_all.dtypes.insert(needed_by_any_.begin(), needed_by_any_.end());
      }
    }
    for (Index piece = 0; piece < cuts_.size(); ++piece) {
      const auto helper = helpers.find(ledger_.pieces[piece].owner);
      if (helper == helpers.end() || helper->second.kind == Demand::Kind::Whole) continue;
      if (ledger_.labels[ledger_.pieces[piece].label].op != Text::Shared) continue;
      cut_case(piece, kSharedLabel, helper->second);
    }
  }

  // Once folded, a selection check costs nothing.
  void cut_checks() {
    const auto is_check = [&](Index owner) {
      return ledger_.owners[owner].behaviour == Behaviour::ChecksSelection;
    };
    for (const Reference& reference : ledger_.references) {
      const Index from = reference.from_piece;
      if (is_check(reference.to_owner) && cuts_[from] == kNoIndex &&
          ledger_.labels[ledger_.pieces[from].label].role == Role::Dispatch) {
        cuts_[from] = cut_for(kSharedLabel, kSharedLabel);
      }
    }
  }

  // A linker that discards the other operators of a kernel's file keeps their strings, which share
  // a section with the kernel's. The check drops those operators' cases, and the strings with them.
  void cut_discarded_operators_strings() {
    if (!ledger_.provenance.detail.code) return;
    for (const Kernel& kernel : kernels_.all()) {
      const auto loses_cases = [&](Index piece) {
        return dropped_.contains(ledger_.pieces[piece].owner);
      };
      if (std::none_of(kernel.pieces.begin(), kernel.pieces.end(), loses_cases)) continue;
      for (const Index index : kernel.pieces) {
        const Piece& piece = ledger_.pieces[index];
        if (piece.content == Content::String && !link_.holds().traits(piece.owner).is_referred_to &&
            ledger_.labels[piece.label].op_evidence == LabelEvidence::Map) {
          cuts_[index] = cut_for(kernel.name, kSharedLabel);
        }
      }
    }
  }

  UnneededPieces pieces() const {
    UnneededPieces cut;
    for (Index i = 0; i < cuts_.size(); ++i) {
      if (cuts_[i] == kNoIndex) continue;
      (entries_[cuts_[i]].dtype ? cut.of_dtypes : cut.of_operators).push_back(i);
    }
    return cut;
  }

  std::vector<SelectionEntry> settle(Measure measure, bool leaves_reports) {
    Cut all;
    for (Index i = 0; i < cuts_.size(); ++i) {
      if (cuts_[i] != kNoIndex) all.pieces.push_back(i);
    }
    const Saving saving = link_.without(all);
    const std::vector<Index> freed = link_.causes_of_pieces(saving, cuts_);
    std::int64_t rest = saving.in(measure).bytes;
    for (Index i = 0; i < freed.size(); ++i) {
      if (freed[i] == kNoIndex) continue;
      const Index cut = freed[i] == kSeveralCauses ? cut_for_shared(ledger_.pieces[i]) : freed[i];
      entries_[cut].bytes += saving.freed_by(i, measure);
      rest -= saving.freed_by(i, measure);
    }
    const Index shared = cut_for(kSharedLabel, kSharedLabel);
    entries_[shared].bytes += rest;
    if (measure != Measure::Ram) correct_for_switches(freed, leaves_reports);
    charge_losses();
    return std::move(entries_);
  }

 private:
  // A case can be smaller than the block that reports it. A rebuild drops it all the same, so the
  // loss comes off the other cases, in proportion.
  void charge_losses() {
    double gains = 0;
    double losses = 0;
    for (const SelectionEntry& entry : entries_) {
      if (entry.dtype) (entry.bytes > 0 ? gains : losses) += static_cast<double>(entry.bytes);
    }
    for (SelectionEntry& entry : entries_) {
      if (!entry.dtype || entry.bytes <= 0) continue;
      entry.bytes += std::llround(static_cast<double>(entry.bytes) * losses / gains);
    }
  }

  // A switch changes with its cases. Where each dropped one leaves a block that reports it, those
  // blocks are a cost. Otherwise the tests and the table of the dropped cases go too.
  void correct_for_switches(std::span<const Index> freed, bool leaves_reports) {
    const std::int64_t report = leaves_reports ? size_of_report(ledger_) : 0;
    for (const auto& [owner, cuts] : dropped_) {
      const auto pieces = kernels_.pieces_of(owner);
      std::int64_t dispatch = 0;
      bool stays = false;
      for (const Piece& piece : pieces) {
        if (freed[&piece - ledger_.pieces.data()] != kNoIndex) continue;
        stays = true;
        if (ledger_.labels[piece.label].role == Role::Dispatch) dispatch += piece.size;
      }
      std::vector<Index> dropped;
      std::int64_t cases = 0;
      for (const DtypeCase* entry : kernels_.cases_in(owner)) {
        const auto within = dtypes_in(entry->within, ledger_.texts);
        const auto is_cut = [&, &of_owner = cuts](std::string_view dtype) {
          return of_owner.contains(dtype);
        };
        if (!stays || std::any_of(within.begin(), within.end(), is_cut)) continue;
        ++cases;
        const auto cut = cuts.find(ledger_.texts[entry->dtype]);
        if (cut != cuts.end()) dropped.push_back(cut->second);
      }
      for (const Index cut : dropped)
        entries_[cut].bytes += report > 0 ? -report : dispatch / cases;
    }
  }

  // Without the code, nothing shows who else uses what an operator has in further objects. Empty
  // where that is no concern.
  std::set<Index> objects_that_register(const Kernel& kernel) const {
    std::set<Index> objects;
    if (ledger_.provenance.detail.code || !kernel.has_registering_function) return objects;
    for (const Index index : kernel.pieces) {
      const Piece& piece = ledger_.pieces[index];
      if (ledger_.labels[piece.label].role == Role::Registration) {
        objects.insert(ledger_.owners[piece.owner].object);
      }
    }
    return objects;
  }

  bool registers(const Reference& reference) const {
    return ledger_.labels[ledger_.pieces[reference.from_piece].label].role == Role::Registration &&
           ledger_.owners[reference.to_owner].kind != OwnerKind::Function;
  }

  Index cut_for(std::string_view op, std::string_view dtype) {
    const auto [found, is_new] = positions_.emplace(std::pair(op, dtype), entries_.size());
    if (is_new) {
      cut_dtypes_.insert(dtype);
      entries_.push_back(
          {std::string(op), dtype.empty() ? std::nullopt : std::optional<std::string>(dtype)});
    }
    return found->second;
  }

  // A piece that several cuts free together still counts for the operator that it is in, or for a
  // dtype of its own that no operator needs.
  Index cut_for_shared(const Piece& piece) {
    const Label& label = ledger_.labels[piece.label];
    const std::string_view op = ledger_.texts[label.op];
    std::vector<std::string_view> dtypes = dtypes_in(label.instantiation, ledger_.texts);
    const auto unneeded = std::find_if(dtypes.begin(), dtypes.end(), [&](std::string_view dtype) {
      return !needed_by_any_.contains(dtype) && cut_dtypes_.contains(dtype);
    });
    const std::string_view dtype = unneeded == dtypes.end() ? kSharedLabel : *unneeded;
    if (!is_name(label.op)) return cut_for(kSharedLabel, dtype);
    dtypes.insert(dtypes.begin(), "");
    for (const std::string_view part : dtypes) {
      const auto found = positions_.find({op, part});
      if (found != positions_.end()) return found->second;
    }
    return cut_for(op, dtype);
  }

  void cut_case(Index index, std::string_view op, const Demand& demand) {
    const DtypeSet& needed = demand.dtypes;
    const Piece& piece = ledger_.pieces[index];
    const Label& label = ledger_.labels[piece.label];
    const auto cases = kernels_.cases_in(piece.owner);
    for (const std::string_view dtype : dtypes_in(label.instantiation, ledger_.texts)) {
      bool is_case = false;
      bool is_needed = needed.contains(dtype) ||
                       (dtype != ledger_.texts[label.dtype] && demand.inner_dtypes.contains(dtype));
      for (const DtypeCase* entry : cases) {
        if (entry->state == CaseState::Aborts || ledger_.texts[entry->labelled] != dtype) continue;
        is_case = true;
        is_needed |= needed.contains(ledger_.texts[entry->dtype]);
      }
      if (!is_case || is_needed) continue;
      cuts_[index] = dropped_[piece.owner][dtype] = cut_for(op, dtype);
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
      // Without the code, a conversion from a needed dtype is not told from another's instance.
      const auto is_needed = [&](Text dtype) {
        return needed.contains(ledger_.texts[dtype]) &&
               (dtype == label.dtype || !ledger_.provenance.detail.code);
      };
      if (!is_name(label.dtype) || label.dtype_evidence == LabelEvidence::Reference ||
          is_called_[piece.owner] || kernels_.is_argument(piece.owner) ||
          std::ranges::any_of(label.instantiation, is_needed)) {
        continue;
      }
      cuts_[index] = cut_for(kernel.name, ledger_.texts[label.dtype]);
    }
  }

  // Returns the dtypes of the cases that lead to the packed one. What another operator calls stays.
  DtypeSet cut_plain_kernel(const Kernel& kernel, std::string_view packed,
                            const SelectionRules& rules) {
    PackedKernel found = find_packed_kernel(kernels_, kernel, packed, rules);
    std::vector<Index> others;
    for (Index i = 0; i < demands_.size(); ++i) {
      const Kernel& other = kernels_.all()[i];
      if (&other == &kernel || demands_[i].kind <= Demand::Kind::Incidental ||
          needs_only_packed(demands_[i]))
        continue;
      for (const Index piece : other.pieces) others.push_back(ledger_.pieces[piece].owner);
    }
    std::vector<bool> is_used(ledger_.owners.size());
    mark_reached(
        kernels_.graph(), others, [&](const Reference& reference) { return !registers(reference); },
        is_used);
    for (const Index index : found.plain_pieces) {
      const Piece& piece = ledger_.pieces[index];
      if (is_used[piece.owner]) continue;
      cuts_[index] = cut_for(kernel.name, ledger_.texts[ledger_.labels[piece.label].dtype]);
    }
    return std::move(found.inputs);
  }

  void cut_in(const Kernel& kernel, const Demand& demand) {
    bool has_switch = false;
    for (const Index piece : kernel.pieces) {
      if (kernels_.cases_in(ledger_.pieces[piece].owner).empty()) continue;
      has_switch = true;
      cut_case(piece, kernel.name, demand);
    }
    if (!has_switch) cut_instances(kernel, demand.dtypes);
  }

  const LinkModel& link_;
  const Kernels& kernels_;
  const Ledger& ledger_;
  std::span<const Demand> demands_;
  // For each piece, a position in `entries_`, or kNoIndex.
  std::vector<Index> cuts_;
  std::vector<SelectionEntry> entries_;
  std::map<std::pair<std::string_view, std::string_view>, Index> positions_;
  std::vector<bool> is_called_;
  DtypeSet needed_by_any_;
  DtypeSet cut_dtypes_;
  // For each function that loses cases, the cut of each dtype.
  std::map<Index, std::map<std::string_view, Index>> dropped_;
};

}  // namespace

std::vector<SelectionEntry> find_unneeded(const LinkModel& link, const Kernels& kernels,
                                          std::span<const Demand> demands,
                                          const OperatorVocabulary& vocabulary, Measure measure,
                                          UnneededPieces& pieces) {
  Cutter cutter(link, kernels, demands);
  cutter.cut_operators();
  cutter.cut_dtypes(vocabulary.selection(), vocabulary.checks_selection());
  cutter.cut_checks();
  if (vocabulary.checks_selection()) cutter.cut_discarded_operators_strings();
  pieces = cutter.pieces();
  std::vector<SelectionEntry> entries = cutter.settle(measure, vocabulary.checks_selection());
  std::erase_if(entries, [](const SelectionEntry& entry) { return entry.bytes <= 0; });
  std::sort(entries.begin(), entries.end(), [](const SelectionEntry& a, const SelectionEntry& b) {
    return std::tie(b.bytes, a.op, a.dtype) < std::tie(a.bytes, b.op, b.dtype);
  });
  return entries;
}

}  // namespace sizediff
