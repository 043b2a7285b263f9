#include "explain/selection/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/prose.h"
#include "base/stage_timer.h"
#include "explain/link/chains.h"
#include "explain/selection/failing_kernels.h"
#include "explain/selection/unneeded.h"
#include "explain/selection/verdict.h"

namespace sizediff {
namespace {

bool has_namespace(std::string_view name) { return name.find("::") != std::string_view::npos; }

std::set<std::string> dtypes_listed(const NeededOperator& need) {
  std::set<std::string> dtypes;
  for (const auto& call : need.calls) dtypes.insert(call.begin(), call.end());
  return dtypes;
}

bool is_own_case(const SelectionEntry& entry) { return entry.dtype && entry.op != kSharedLabel; }

class Checker {
 public:
  Checker(const Ledger& ledger, const Rules& rules, Measure measure)
      : ledger_(ledger),
        measure_(measure),
        vocabulary_(rules, ledger.runtimes),
        graph_(ledger),
        link_(ledger),
        kernels_(graph_),
        demands_(kernels_.all().size()),
        has_table_(kernels_.any_is_registered()) {
    for (const Kernel& kernel : kernels_.all()) names_.push_back(kernel.name);
  }

  Selection check(const ModelList& list) {
    std::vector<std::vector<Index>> matches;
    for (const NeededOperator& need : list.operators) {
      matches.push_back(vocabulary_.spelt_by(need.name, names_, need.every_overload));
      for (const Index kernel : matches.back()) add_demand(need, demands_[kernel]);
    }
    for (std::size_t i = 0; i < matches.size(); ++i) judge(list.operators[i], matches[i]);
    for (Index i = 0; i < demands_.size(); ++i) {
      if (demands_[i].kind != Demand::Kind::Unlisted) continue;
      if (list.all_operators || !is_selectable(kernels_.all()[i]))
        demands_[i].kind = Demand::Kind::Whole;
    }
    selection_.unneeded =
        find_unneeded(link_, kernels_, demands_, vocabulary_, measure_, selection_.pieces);
    for (const SelectionEntry& entry : selection_.unneeded) selection_.saving += entry.bytes;
    if (std::any_of(selection_.unneeded.begin(), selection_.unneeded.end(), is_own_case)) {
      selection_.advice = vocabulary_.selection_advice();
    }
    warn_of_unchecked_operators();
    selection_.listed_operators = std::ssize(list.operators);
    return std::move(selection_);
  }

 private:
  void add_demand(const NeededOperator& need, Demand& demand) const {
    demand.kind =
        std::max(demand.kind, need.any_dtype ? Demand::Kind::Whole : Demand::Kind::SomeDtypes);
    demand.dtypes.merge(dtypes_needed(need, vocabulary_));
  }

  // Beside a table of operators, what it does not name is a library's kernel or a helper.
  bool is_selectable(const Kernel& kernel) const {
    return !vocabulary_.is_always_registered(kernel.name) && (kernel.is_registered || !has_table_);
  }

  // In a build that selects dtypes, a switch without the check keeps its cases whatever the list
  // says.
  void warn_of_unchecked_operators() {
    std::set<std::string_view> checked;
    for (const DtypeCase& entry : ledger_.dtype_cases) {
      if (entry.state == CaseState::Guarded) checked.insert(ledger_.texts[entry.op]);
    }
    std::set<std::string> unchecked;
    std::int64_t bytes = 0;
    for (const SelectionEntry& entry : selection_.unneeded) {
      if (checked.empty() || !is_own_case(entry) || checked.contains(entry.op)) continue;
      unchecked.insert(entry.op);
      bytes += entry.bytes;
    }
    if (unchecked.empty()) return;
    selection_.warnings.push_back(fmt::format(
        "No selection check was found in {}, so folding the check does not free their {}.",
        listed(std::vector(unchecked.begin(), unchecked.end())), counted(bytes, "unneeded byte")));
  }

  void note(const NeededOperator& need, std::optional<std::string> dtype, std::int64_t bytes,
            Verdict verdict) {
    if (verdict.presence == Presence::Present) return;
    (verdict.presence == Presence::Missing ? selection_.missing : selection_.unknown)
        .push_back({need.name, std::move(dtype), bytes, std::move(verdict.reason)});
  }

  std::int64_t bytes_of(const Kernel& kernel, std::string_view dtype = {}) const {
    std::int64_t bytes = 0;
    for (const Index index : kernel.pieces) {
      const Piece& piece = ledger_.pieces[index];
      if (dtype.empty() || ledger_.texts[ledger_.labels[piece.label].dtype] == dtype) {
        bytes += ledger_.size_in(piece, measure_);
      }
    }
    return bytes;
  }

  // A table that could not be read still has its strings stored by an initialiser.
  bool is_named_by_initializer(std::string_view name) const {
    return std::any_of(
        ledger_.references.begin(), ledger_.references.end(), [&](const Reference& reference) {
          const Owner& target = ledger_.owners[reference.to_owner];
          return target.kind == OwnerKind::String && ledger_.texts[target.name] == name &&
                 ledger_.owners[ledger_.pieces[reference.from_piece].owner].root ==
                     Root::Initializer;
        });
  }

  // A kernel's own name often lacks the overload, or spells it in another way.
  const Kernel* unclaimed_kernel_like(std::string_view name) const {
    const std::string stem = vocabulary_.key_of(name.substr(0, name.find('.')));
    for (Index i = 0; i < demands_.size() && name.find('.') != std::string_view::npos; ++i) {
      const Kernel& kernel = kernels_.all()[i];
      if (!kernel.is_registered && demands_[i].kind == Demand::Kind::Unlisted &&
          vocabulary_.key_of(kernel.name).starts_with(stem)) {
        return &kernel;
      }
    }
    return nullptr;
  }

  Verdict judge_absent(std::string_view name) const {
    const Detail& detail = ledger_.provenance.detail;
    const bool has_names = detail.symbol_table || detail.map;
    if (!has_table_ && (!has_names || ledger_.runtimes.empty())) {
      return {Presence::Unknown, has_names
                                     ? "the rules know no runtime in this build"
                                     : "the build has neither symbols nor a table of operators"};
    }
    if (is_named_by_initializer(name)) {
      return {Presence::Unknown, "an initialiser has its name, but no kernel was found for it"};
    }
    if (has_table_) return {Presence::Missing, "it is not in the build"};
    if (vocabulary_.is_always_registered(name)) {
      return {Presence::Unknown, "only the table of operators, which was not read, names it"};
    }
    if (const Kernel* kernel = unclaimed_kernel_like(name)) {
      return {Presence::Unknown, fmt::format("{} may be its kernel", kernel->name)};
    }
    return {Presence::Missing, "it is not in the build"};
  }

  // The kernel is linked, and no table that was read has it.
  Verdict judge_unregistered(const Kernel& kernel) {
    if (!chains_) chains_.emplace(link_.holds(), roots_of(link_.holds()));
    const bool is_reached =
        std::any_of(kernel.pieces.begin(), kernel.pieces.end(), [&](Index index) {
          const Piece& piece = ledger_.pieces[index];
          return piece.content == Content::Code && chains_->is_used(piece.owner);
        });
    if (is_reached)
      return {Presence::Unknown, "its kernel is linked, but no table was seen to register it"};
    return {Presence::Missing, "its kernel is linked, but nothing registers it"};
  }

  void judge_dtypes(const NeededOperator& need, std::span<const Index> matches) {
    const std::set<std::string> dtypes = dtypes_listed(need);
    if (dtypes.empty()) return;
    std::vector<std::vector<Handling>> handlings;
    for (const Index kernel : matches)
      handlings.push_back(kernels_.handlings_of(kernels_.all()[kernel]));
    for (const std::string& dtype : dtypes) {
      // Where a name fits several overloads, the model may mean any one of them.
      Verdict verdict = judge_dtype(dtype, need, handlings[0], vocabulary_);
      for (const std::vector<Handling>& other : std::span(handlings).subspan(1)) {
        if (judge_dtype(dtype, need, other, vocabulary_).presence != verdict.presence) {
          verdict = {Presence::Unknown,
                     "only some of the operator's overloads are seen to have it"};
        }
      }
      note(need, dtype, bytes_of(kernels_.all()[matches[0]], dtype), std::move(verdict));
    }
  }

  void note_failing(const NeededOperator& need, std::int64_t bytes) {
    const Verdict verdict = {Presence::Missing, "every path through its kernel fails"};
    if (need.any_dtype) return note(need, std::nullopt, bytes, verdict);
    for (const std::string& dtype : dtypes_listed(need)) note(need, dtype, 0, verdict);
  }

  void judge(const NeededOperator& need, std::span<const Index> matches) {
    if (matches.empty()) return note(need, std::nullopt, 0, judge_absent(need.name));
    const Kernel& first = kernels_.all()[matches[0]];
    if (has_table_ && has_namespace(need.name) && matches.size() == 1 && !first.is_registered) {
      return note(need, std::nullopt, bytes_of(first), judge_unregistered(first));
    }
    if (std::all_of(matches.begin(), matches.end(),
                    [&](Index kernel) { return only_fails(kernels_, kernels_.all()[kernel]); })) {
      return note_failing(need, bytes_of(first));
    }
    judge_dtypes(need, matches);
  }

  const Ledger& ledger_;
  const Measure measure_;
  const OperatorVocabulary vocabulary_;
  const ReferenceGraph graph_;
  const LinkModel link_;
  const Kernels kernels_;
  std::vector<std::string_view> names_;
  std::vector<Demand> demands_;
  const bool has_table_;
  std::optional<ShortestChains> chains_;
  Selection selection_;
};

}  // namespace

Selection check_selection(const Ledger& ledger, const ModelList& list, const Rules& rules,
                          Measure measure) {
  const StageTimer timer("selection");
  Selection selection = Checker(ledger, rules, measure).check(list);
  if (!ledger.provenance.detail.code) {
    selection.warnings.push_back(fmt::format(
        "The code of {} was not looked into, so dtypes are known from names alone, and the bytes "
        "leave out inlined cases and what only the unneeded code calls.",
        ledger.provenance.path));
  }
  return selection;
}

}  // namespace sizediff
