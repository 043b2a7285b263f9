// selection-not-folded: the check of whether a dtype is selected is still made at run time.
//
// It gives no saving: which dtypes are selected is known only to the check's own code.

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/wording.h"
#include "names/demangle.h"
#include "rules/selection_rules.h"

namespace sizediff {
namespace {

struct Checks {
  // The largest function that makes the check; kNoIndex where none has a name.
  Index function = kNoIndex;
  std::int64_t calls = 0;
  std::int64_t guarded_cases = 0;
  // The bytes of each operator that checks.
  std::map<std::string_view, std::int64_t> operators;

  bool any() const { return calls > 0 || guarded_cases > 0; }
};

Checks checks_in(const Survey& build) {
  const Ledger& ledger = build.ledger;
  const auto is_check = [&](Index owner) {
    return ledger.owners[owner].behaviour == Behaviour::ChecksSelection;
  };
  Checks checks;
  for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
    if (is_check(owner) && (checks.function == kNoIndex ||
                            build.owners[owner].code > build.owners[checks.function].code)) {
      checks.function = owner;
    }
  }
  for (const DtypeCase& entry : ledger.dtype_cases) {
    if (entry.state != CaseState::Guarded) continue;
    ++checks.guarded_cases;
    if (is_name(entry.op)) checks.operators[ledger.texts[entry.op]];
  }
  if (checks.function == kNoIndex && !checks.any()) return checks;
  for (const Reference& reference : ledger.references) {
    const Index from = ledger.pieces[reference.from_piece].owner;
    if (!is_check(reference.to_owner) || is_check(from)) continue;
    checks.calls += reference.count;
    if (!build.operator_of(from).empty()) checks.operators[build.operator_of(from)];
  }
  for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
    const auto op = checks.operators.find(build.operator_of(owner));
    if (op != checks.operators.end()) op->second += build.owners[owner].load;
  }
  return checks;
}

// Without the code, a check that the linker kept is one that something calls.
bool is_unfolded(const Survey& build, const Checks& checks) {
  return build.ledger.provenance.detail.code ? checks.any() : checks.function != kNoIndex;
}

bool is_new_in(const Checks& checks, const Survey& old_build) {
  const Checks before = checks_in(old_build);
  if (!is_unfolded(old_build, before)) return true;
  std::size_t newly = 0;
  for (const auto& [op, bytes] : checks.operators) {
    newly += old_build.operators.contains(op) && !before.operators.contains(op) ? 1 : 0;
  }
  return newly > before.operators.size();
}

// Of the checks and the tables that they read, which is where the selection is.
std::uint64_t selection_in(const Survey& build) {
  std::uint64_t sum = 0;
  for (Index owner = 0; owner < build.owners.size(); ++owner) {
    if (build.ledger.owners[owner].behaviour != Behaviour::ChecksSelection) continue;
    sum += build.ledger.owners[owner].fingerprint;
    for (const Reference& reference : build.graph.from(owner)) {
      const Owner& target = build.ledger.owners[reference.to_owner];
      if (target.kind != OwnerKind::Function) sum += target.fingerprint;
    }
  }
  return sum;
}

// Other dtypes are selected, and the operators that check are as they were.
bool changed_in_vain(const Checks& checks, const Survey& build, const Survey& old_build) {
  const Checks before = checks_in(old_build);
  return checks.any() && checks.operators == before.operators &&
         checks.guarded_cases == before.guarded_cases &&
         selection_in(build) != selection_in(old_build);
}

std::vector<std::string> operators_without(const Checks& checks, const Ledger& ledger) {
  std::set<std::string> names;
  for (const DtypeCase& entry : ledger.dtype_cases) {
    const std::string_view op = ledger.texts[entry.op];
    if (is_name(entry.op) && !checks.operators.contains(op)) names.emplace(op);
  }
  return {names.begin(), names.end()};
}

std::string summary_of(const Checks& checks, const std::string& check_name) {
  if (!checks.any()) {
    return fmt::format("{} is linked, so the compiler could drop no dtype case.", check_name);
  }
  const auto count = std::ssize(checks.operators);
  return fmt::format("{} still {} {}, so the compiler kept {}.",
                     count == 0 ? "the kernels" : counted(count, "operator"),
                     count == 1 ? "calls" : "call", check_name,
                     checks.guarded_cases > 1
                         ? fmt::format("all {} of their cases", with_commas(checks.guarded_cases))
                         : "every dtype case");
}

}  // namespace

std::optional<Cause> find_unfolded_selection(const Inquiry& inquiry) {
  const Survey& build = inquiry.build;
  const Checks checks = checks_in(build);
  if (!is_unfolded(build, checks)) return std::nullopt;
  const bool in_both = inquiry.old_build != nullptr && !is_new_in(checks, *inquiry.old_build);
  if (in_both && !changed_in_vain(checks, build, *inquiry.old_build)) return std::nullopt;

  const bool named = checks.function != kNoIndex && !build.name(checks.function).empty();
  const std::string name =
      named ? brief(template_of(build.name(checks.function))) : "the selection check";
  const RuleFile* advised = build.rules.find(
      [](const RuleFile& file) { return file.selection && !file.selection->folding.empty(); });
  Cause cause = {
      {.summary = fmt::format("Dtype selection runs at run time{}: {}{}",
                              in_both ? " in both builds" : "", summary_of(checks, name),
                              in_both ? " So the change to the selection saved nothing." : ""),
       .advice =
           advised != nullptr ? advised->selection->folding : "Evaluate it in `if constexpr`.",
       .basis = named ? Basis::Recorded : Basis::Inferred}};
  std::vector<Evidence>& evidence = cause.diagnosis.evidence;
  for (const auto& [op, bytes] : checks.operators) {
    evidence.push_back({std::string(op), "", bytes});
    // A model seldom needs more than a few of an operator's dtypes.
    cause.weight += bytes / 2;
  }
  keep_largest(evidence);
  if (checks.function != kNoIndex) {
    evidence.insert(evidence.begin(), build.evidence(checks.function));
    if (checks.calls > 0)
      evidence[0].text = fmt::format("{} to {}", counted(checks.calls, "call"), name);
  } else {
    evidence.insert(evidence.begin(), {counted(checks.guarded_cases, "case") + " behind a check"});
  }
  const std::vector<std::string> unchecked = operators_without(checks, build.ledger);
  if (unchecked.size() > std::max<std::size_t>(checks.operators.size() / 2, 1)) {
    cause.diagnosis.advice +=
        fmt::format(" {} never call it: {}, and check the rebuild with `sizediff selection`.",
                    counted(std::ssize(unchecked), "other operator"),
                    build.rules.first(&RuleFile::unchecked_advice, "add the check there"));
    evidence.push_back({"without a check: " + listed(unchecked, kMostEvidence)});
  }
  return cause;
}

}  // namespace sizediff
