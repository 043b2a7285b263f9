#include "ledger/kernel_runner.h"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "attribute/registration.h"
#include "base/parallel.h"
#include "base/stage_timer.h"
#include "code/rehearsal/rehearsal.h"
#include "ledger/kernel_assignments.h"
#include "names/demangle.h"
#include "rules/operator_vocabulary.h"
#include "rules/selection_rules.h"

namespace sizediff {
namespace {

// Of ExecuTorch's portable kernels, the longest run has a tenth as many instructions.
constexpr RehearsalLimits kWholeRun = {2'000'000};
// With no dtype known a run takes in every case. Arguments are checked well before that.
constexpr RehearsalLimits kSurvey = {5'000};
constexpr RehearsalLimits kUnboxing = {5'000, true};
constexpr std::size_t kMostSurveyed = 24;
// No runtime has a dtype of this number.
constexpr std::uint8_t kNoDtype = 100;

bool can_be_run(const Ledger& ledger, const KernelCalls& calls) {
  const Provenance& build = ledger.provenance;
  return !calls.context.empty() && build.detail.code && is_linked(build.kind) &&
         std::ranges::find_first_of(ledger.runtimes, calls.unless) == ledger.runtimes.end();
}

bool is_abort(RunOutcome outcome) {
  return outcome == RunOutcome::Aborts || outcome == RunOutcome::AbortsOnSomePath;
}

bool does_work(RunOutcome outcome) {
  return outcome == RunOutcome::Works || outcome == RunOutcome::WorksOrLostSwitch;
}

// Of several readings of one call, those that the kernel refuses are not the true one.
RunOutcome outcome_of_any(const std::set<RunOutcome>& outcomes) {
  std::set<RunOutcome> possible = outcomes;
  possible.erase(RunOutcome::Refuses);
  if (possible.empty()) return RunOutcome::Refuses;
  if (possible.size() == 1) return *possible.begin();
  return possible.contains(RunOutcome::Works) ? RunOutcome::AbortsOnSomePath : *possible.rbegin();
}

class KernelRunner {
 public:
  KernelRunner(const BuildFiles& files, const Rules& rules, const Ledger& ledger)
      : vocabulary_(rules, ledger.runtimes),
        calls_(vocabulary_.selection().calls),
        image_(read_image(files, ledger.provenance.detail)),
        program_(trace_program(image_, std::move(image_.symbols), std::move(image_.unwound_ranges),
                               rules)),
        surroundings_{program_.memory, program_.layout, *program_.rulebook, program_.names,
                      program_.code.behaviours},
        libraries_(job_count()) {
    // The level only tells errors from other messages, and without names none is sure.
    surroundings_.nameless_log = {program_.code.nameless_log, kLeastErrorLevel};
    if (!image_.target.big_endian) find_entries();
    for (const DtypeCase& entry : ledger.dtype_cases) {
      const auto kernel = kernels_.find(ledger.texts[entry.op]);
      if (kernel != kernels_.end()) kernel->second.has_switch = true;
    }
    find_borrowed_names();
    find_layout();
  }

  struct Run {
    RunOutcome outcome;
    // Those of the tensors, for a call with one `beside`.
    DtypeNumbers dtypes;
  };

  // Different operators can be run at once, each by a worker of its own.
  std::optional<Run> run(std::string_view op, const KernelCall& call, unsigned worker = 0) {
    const auto found = kernels_.find(op);
    if (found == kernels_.end()) return std::nullopt;
    found->second.worker = worker;
    found->second.doubt = {};
    std::optional<Run> result = call.arguments.empty() ? run_listed(found->second, call)
                                                       : run_by_position(found->second, call);
    if (result && result->outcome == RunOutcome::Works && may_have_lost_switch(op, found->second)) {
      result->outcome = RunOutcome::WorksOrLostSwitch;
    }
    return result;
  }

  std::vector<std::string> operators() const {
    std::vector<std::string> names;
    names.reserve(kernels_.size());
    for (const auto& entry : kernels_) names.push_back(entry.first);
    return names;
  }
  bool takes_scalars(const std::string& op, unsigned worker) {
    Kernel& kernel = kernels_.at(op);
    kernel.worker = worker;
    return !scalars_of(kernel).empty();
  }

 private:
  static constexpr std::int64_t kLeastErrorLevel = 2;

  struct Result {
    RunOutcome outcome = RunOutcome::Unfollowed;
    SilentAborts silent_aborts = SilentAborts::None;
    bool may_refuse = false;
  };

  struct Kernel {
    Address entry = 0;
    bool is_boxed = true;
    // As the ledger has it.
    bool has_switch = false;
    unsigned worker = 0;
    bool is_surveyed = false;
    std::set<ArgumentPlace> tensors;
    std::set<ArgumentPlace> tagged;
    std::optional<std::vector<ArgumentPlace>> scalars;
    using Key = std::tuple<decltype(Casting::dtypes), int, decltype(Casting::tags)>;
    std::map<Key, Result> outcomes;
    // Of the call in hand: a reading of it that works, and has a way to an abort without a message.
    struct {
      SilentAborts aborts = SilentAborts::None;
      Casting casting;
    } doubt;
  };

  // The functions that one worker has read.
  struct Library {
    explicit Library(const Surroundings& surroundings) : scripts(surroundings) {}

    Scripts scripts;
    Endings endings{scripts};
  };

  Rehearsal play(const Kernel& kernel, const Casting& casting, const RehearsalLimits& limits) {
    std::unique_ptr<Library>& library = libraries_[kernel.worker];
    if (!library) library = std::make_unique<Library>(surroundings_);
    return rehearse(library->scripts, library->endings, kernel.entry, casting, limits);
  }

  // An operator with several entries has a kernel for each set of dtypes, which the runtime picks
  // by a key that we do not read.
  void find_entries() {
    std::map<std::string, std::set<Address>> boxed;
    for (const Registration& it : find_registrations(program_)) {
      if (it.function == kNoIndex) continue;
      boxed[std::string(it.op)].insert(program_.entity(it.function).address);
    }
    std::map<std::string, std::set<Address>> direct;
    for (Index i = 0; i < program_.names.size() && boxed.empty(); ++i) {
      const NameFacts& facts = program_.name(i);
      const Entity& entity = program_.entity(i);
      if (is_whole_kernel(entity, facts)) direct[facts.kernel].insert(entity.address);
    }
    for (const auto& [op, entries] : boxed.empty() ? direct : boxed) {
      if (entries.size() == 1) kernels_[op] = {*entries.begin(), !boxed.empty()};
    }
  }

  void find_borrowed_names() {
    for (Index i = 0; i < program_.names.size() && !calls_.own_namespaces.empty(); ++i) {
      const NameFacts& facts = program_.name(i);
      const Entity& entity = program_.entity(i);
      if (is_whole_kernel(entity, facts) &&
          !matches_glob(calls_.own_namespaces, namespace_of(entity.name))) {
        borrowed_keys_.insert(vocabulary_.key_of(facts.kernel));
      }
    }
  }

  // What is local to a function, and a compiler's clones, have other parameters.
  bool is_whole_kernel(const Entity& entity, const NameFacts& facts) const {
    return entity.kind == OwnerKind::Function && !facts.kernel.empty() && !facts.in_argument &&
           !entity.name.starts_with("_ZZ") && entity.name.find('.') == entity.name.npos &&
           entity.name.find(facts.kernel) != entity.name.npos &&
           entity.name.find(calls_.context) != entity.name.npos;
  }

  // The dtype is the byte of an argument that most instructions read, and a box's tag likewise.
  void find_layout() {
    Readings all;
    std::size_t surveyed = 0;
    for (const auto& [op, kernel] : kernels_) {
      if (vocabulary_.is_always_registered(op) || ++surveyed > kMostSurveyed) continue;
      Readings readings = play(kernel, casting_for(kernel), kSurvey).readings;
      for (auto& [place, readers] : readings.bytes) all.bytes[place].merge(readers);
      for (auto& [offset, readers] : readings.words) all.words[offset].merge(readers);
    }
    const std::int64_t word = image_.target.pointer_size;
    std::size_t most = 0;
    for (const auto& [place, readers] : all.bytes) {
      if (place.second == calls_.dtype_word * word) {
        layout_ = {place.second, calls_.elements_word * word};
        break;
      }
      // What lies deeper are elements.
      if (place.first == all.bytes.begin()->first.first && readers.size() > most) {
        most = readers.size();
        layout_.dtype = place.second;
      }
    }
    most = 0;
    // A tag follows a payload, which holds 64 bits at least.
    for (auto it = all.words.lower_bound(8); it != all.words.end() && layout_.elements >= 0; ++it) {
      if (it->second.size() > std::exchange(most, std::max(most, it->second.size()))) {
        layout_.tag = it->first;
      }
    }
  }

  std::uint8_t number_of(std::string_view dtype) const {
    for (std::uint8_t number = 0; number < kDtypeValueLimit && !dtype.empty(); ++number) {
      if (vocabulary_.dtype_numbered(number) == dtype) return number;
    }
    return kNoDtype;
  }

  Casting casting_for(const Kernel& kernel) const { return {layout_, kernel.is_boxed}; }

  Result rehearse_once(Kernel& kernel, const Casting& casting, const RehearsalLimits& limits) {
    Rehearsal rehearsal = play(kernel, casting, limits);
    kernel.tensors.merge(rehearsal.readings.tensors);
    kernel.tagged.merge(rehearsal.readings.tagged);
    return {rehearsal.outcome, rehearsal.silent_aborts, rehearsal.may_refuse};
  }

  void survey(Kernel& kernel) {
    if (!std::exchange(kernel.is_surveyed, true))
      rehearse_once(kernel, casting_for(kernel), kSurvey);
  }

  // A scalar is what gets past the unboxing with a tag of any number's.
  const std::vector<ArgumentPlace>& scalars_of(Kernel& kernel) {
    if (kernel.scalars) return *kernel.scalars;
    kernel.scalars.emplace();
    if (layout_.tag < 0) return *kernel.scalars;
    survey(kernel);
    for (const ArgumentPlace place : kernel.tagged) {
      const auto is_taken = [&](const auto& scalar) {
        const auto tag = calls_.tags.find(scalar.first);
        if (tag == calls_.tags.end()) return true;
        Casting casting = casting_for(kernel);
        casting.tags[place] = tag->second;
        return !play(kernel, casting, kUnboxing).readings.tensors.empty();
      };
      if (!kernel.tensors.contains(place) &&
          std::ranges::all_of(vocabulary_.selection().scalars, is_taken)) {
        kernel.scalars->push_back(place);
      }
    }
    return *kernel.scalars;
  }

  Result result_of(Kernel& kernel, const Casting& casting) {
    const auto [entry, is_new] = kernel.outcomes.try_emplace(
        {casting.dtypes, casting.other_dtype ? *casting.other_dtype : -1, casting.tags});
    if (!is_new) return entry->second;
    RunOutcome& outcome = (entry->second = rehearse_once(kernel, casting, kWholeRun)).outcome;
    // A switch that lets any number through was not read as one.
    const bool has_dtypes =
        casting.other_dtype.value_or(kNoDtype) != kNoDtype || !casting.dtypes.empty();
    if (outcome == RunOutcome::Works && kernel.has_switch && has_dtypes) {
      Casting control = casting_for(kernel);
      control.other_dtype = kNoDtype;
      const Result any = result_of(kernel, control);
      // A way past the switch is open to any number too.
      const bool is_told_apart = any.may_refuse && !entry->second.may_refuse;
      if (any.outcome == RunOutcome::Works && !is_told_apart) outcome = RunOutcome::Undecided;
    }
    return entry->second;
  }

  RunOutcome outcome_of(Kernel& kernel, const Casting& casting) {
    const Result result = result_of(kernel, casting);
    if (result.outcome == RunOutcome::Works && result.silent_aborts > kernel.doubt.aborts) {
      kernel.doubt = {result.silent_aborts, casting};
    }
    return result.outcome;
  }

  RunOutcome outcome_with_only(Kernel& kernel, std::string_view dtype) {
    Casting casting = casting_for(kernel);
    casting.other_dtype = number_of(dtype);
    return result_of(kernel, casting).outcome;
  }

  // Nearly every switch that is whole has both of the wide floats, and many have the integers too.
  bool keeps_all_dtypes(unsigned worker) {
    bool has_whole_switch = false;
    for (const auto& [op, found] : kernels_) {
      if (!matches_glob(calls_.own, op) || vocabulary_.is_always_registered(op)) continue;
      // Another worker may have the kernel itself.
      Kernel kernel = {found.entry, found.is_boxed, found.has_switch, worker};
      const std::set floats = {outcome_with_only(kernel, "float32"),
                               outcome_with_only(kernel, "float64")};
      if (!floats.contains(RunOutcome::Works)) continue;
      if (std::ranges::any_of(floats, is_abort)) return false;
      has_whole_switch =
          has_whole_switch || (kernel.has_switch && floats.size() == 1 &&
                               outcome_with_only(kernel, "int32") == RunOutcome::Works &&
                               outcome_with_only(kernel, "int64") == RunOutcome::Works);
    }
    return has_whole_switch;
  }

  // One with a single case is not in the ledger, but makes the call abort with another dtype.
  bool shows_switch(Kernel& kernel, const Casting& working) {
    if (kernel.has_switch) return true;
    std::set<std::uint8_t> dtypes;
    if (working.other_dtype) dtypes.insert(*working.other_dtype);
    for (const auto& entry : working.dtypes) dtypes.insert(entry.second);
    for (const std::uint8_t dtype : dtypes) {
      for (const std::string& name : vocabulary_.selection().promotion) {
        Casting varied = working;
        if (varied.other_dtype == dtype) varied.other_dtype = number_of(name);
        for (auto& entry : varied.dtypes) {
          if (entry.second == dtype) entry.second = number_of(name);
        }
        if (is_abort(result_of(kernel, varied).outcome)) return true;
      }
    }
    return false;
  }

  // An assertion, and a switch that has lost every case and whose default aborts, are the same
  // code without logging. So it takes the rules' word, or a build that selects no dtypes.
  bool may_have_lost_switch(std::string_view op, Kernel& kernel) {
    if (kernel.doubt.aborts == SilentAborts::None) return false;
    // With other tensors than the runtime's, a kernel only borrows its operator's name.
    const bool is_runtimes_own =
        matches_glob(calls_.own, op) && !borrowed_keys_.contains(vocabulary_.key_of(op)) &&
        (layout_.elements >= 0 || kernel.doubt.aborts == SilentAborts::AmongFirstChecks);
    if (is_runtimes_own &&
        (!matches_glob(calls_.skip_switches, op) || shows_switch(kernel, kernel.doubt.casting))) {
      return false;
    }
    std::call_once(asked_for_all_dtypes_,
                   [&] { keeps_all_dtypes_ = keeps_all_dtypes(kernel.worker); });
    return !keeps_all_dtypes_;
  }

  RunOutcome run_with(Kernel& kernel, Casting casting, const DtypeNumbers& dtypes) {
    auto place = kernel.tensors.begin();
    for (const std::uint8_t dtype : dtypes) casting.dtypes[*place++] = dtype;
    const RunOutcome outcome = outcome_of(kernel, casting);
    if (outcome != RunOutcome::Undecided) return outcome;
    // A loop over a list loses track of which argument it reads, which is one of these.
    std::set<RunOutcome> outcomes;
    for (const std::uint8_t dtype : std::set(dtypes.begin(), dtypes.end())) {
      casting.other_dtype = dtype;
      outcomes.insert(outcome_of(kernel, casting));
    }
    return outcomes.contains(RunOutcome::Undecided) ? outcome : outcome_of_any(outcomes);
  }

  Run run_in_order(Kernel& kernel, const Casting& casting, const DtypeNumbers& listed) {
    const std::size_t count = kernel.tensors.size();
    if (count == 0) return {outcome_of(kernel, casting)};
    std::set<RunOutcome> outcomes;
    for (const DtypeNumbers& dtypes : assignments_of(listed, count)) {
      if (kernel.tensors.size() == count) outcomes.insert(run_with(kernel, casting, dtypes));
    }
    const RunOutcome outcome = outcome_of_any(outcomes);
    return {outcome == RunOutcome::Refuses && listed.size() < count ? RunOutcome::LacksTensors
                                                                    : outcome};
  }

  // The first of two tensors is the one that is worked on.
  Run run_beside(Kernel& kernel, const Casting& casting, std::uint8_t dtype, std::uint8_t other) {
    const std::size_t count = kernel.tensors.size();
    Run best = {RunOutcome::Refuses};
    for (std::size_t i = count > 2 ? 0 : 1; i < count && kernel.tensors.size() == count; ++i) {
      DtypeNumbers dtypes(count, dtype);
      dtypes[i] = other;
      const RunOutcome outcome = run_with(kernel, casting, dtypes);
      if (outcome == RunOutcome::Works) return {outcome, dtypes};
      if (best.outcome == RunOutcome::Refuses) best = {outcome, dtypes};
    }
    return best;
  }

  std::optional<Run> run_listed(Kernel& kernel, const KernelCall& call) {
    DtypeNumbers dtypes;
    for (const std::string& dtype : call.tensors) dtypes.push_back(number_of(dtype));
    if (!call.beside.empty()) dtypes.push_back(number_of(call.beside));
    if (std::ranges::count(dtypes, kNoDtype) > 0) return std::nullopt;

    Casting casting = casting_for(kernel);
    if (const auto tag = calls_.tags.find(call.scalar); tag != calls_.tags.end()) {
      for (const ArgumentPlace place : scalars_of(kernel)) casting.tags[place] = tag->second;
    }
    if (std::set(dtypes.begin(), dtypes.end()).size() <= 1) {
      if (!dtypes.empty()) casting.other_dtype = dtypes[0];
      const RunOutcome outcome = outcome_of(kernel, casting);
      if (outcome != RunOutcome::Refuses || dtypes.size() < 2) return Run{outcome};
    }
    // A run can come to a tensor that none before it did.
    for (survey(kernel);;) {
      const std::size_t count = kernel.tensors.size();
      const Run result = call.beside.empty() ? run_in_order(kernel, casting, dtypes)
                                             : run_beside(kernel, casting, dtypes[0], dtypes[1]);
      if (kernel.tensors.size() == count) return result;
    }
  }

  std::optional<Run> run_by_position(Kernel& kernel, const KernelCall& call) {
    if (layout_.tag < 0 || !kernel.is_boxed) return std::nullopt;
    Casting casting = casting_for(kernel);
    std::set<std::uint8_t> all;
    for (const KernelCall::Argument& argument : call.arguments) {
      const ArgumentPlace place = ArgumentPlace{argument.position} * image_.target.pointer_size;
      if (const auto tag = calls_.tags.find(argument.kind); tag != calls_.tags.end()) {
        casting.tags[place] = tag->second;
      }
      if (argument.dtype.empty()) continue;
      const std::uint8_t dtype = number_of(argument.dtype);
      if (dtype == kNoDtype) return std::nullopt;
      all.insert(casting.dtypes[place] = dtype);
      // A loop over a list loses track of which argument it reads.
      if (argument.kind == "list") casting.other_dtype = dtype;
    }
    if (all.size() == 1) casting.other_dtype = *all.begin();
    return Run{outcome_of(kernel, casting)};
  }

  const OperatorVocabulary vocabulary_;
  const KernelCalls& calls_;
  Image image_;
  const Program program_;
  Surroundings surroundings_;
  std::vector<std::unique_ptr<Library>> libraries_;
  std::map<std::string, Kernel, std::less<>> kernels_;
  std::set<std::string> borrowed_keys_;
  TensorLayout layout_;
  std::once_flag asked_for_all_dtypes_;
  bool keeps_all_dtypes_ = false;
};

using TriedCall = std::pair<KernelCall, KernelRunner::Run>;

// Each dtype with each kind of scalar: alone, or else beside a mask or an index.
std::vector<TriedCall> try_calls(KernelRunner& runner, const std::string& op,
                                 const SelectionRules& selection, unsigned worker) {
  std::vector<TriedCall> tried;
  const auto works = [&](const KernelCall& call) {
    const auto run = runner.run(op, call, worker);
    if (!run || (!call.beside.empty() && run->dtypes.empty())) return false;
    tried.emplace_back(call, *run);
    return does_work(run->outcome);
  };
  std::vector<std::string> scalars;
  scalars.reserve(selection.scalars.size());
  for (const auto& entry : selection.scalars) scalars.push_back(entry.first);
  if (!runner.takes_scalars(op, worker)) scalars = {""};
  for (const std::string& scalar : scalars) {
    for (const std::string& dtype : selection.promotion) {
      if (works({{dtype}, "", scalar})) continue;
      for (const std::string_view other : kMaskAndIndex) {
        if (other != dtype && works({{dtype}, std::string(other), scalar})) break;
      }
    }
  }
  return tried;
}

}  // namespace

CallRunner kernel_runner(const BuildFiles& files, const Rules& rules, const Ledger& ledger) {
  if (!can_be_run(ledger, selection_rules(rules, ledger.runtimes).calls))
    return stored_runs(ledger);
  const auto runner = std::make_shared<std::optional<KernelRunner>>();
  return [=, &files, &rules, &ledger](std::string_view op, const KernelCall& call) {
    if (!*runner) runner->emplace(files, rules, ledger);
    const auto run = (*runner)->run(op, call);
    return run ? std::optional(run->outcome) : std::nullopt;
  };
}

void store_kernel_runs(const BuildFiles& files, const Rules& rules, Ledger& ledger) {
  const OperatorVocabulary vocabulary(rules, ledger.runtimes);
  const SelectionRules& selection = vocabulary.selection();
  if (!can_be_run(ledger, selection.calls)) return;
  const StageTimer timer("run kernels");
  KernelRunner runner(files, rules, ledger);
  const std::vector<std::string> operators = runner.operators();
  std::vector<std::vector<TriedCall>> tried(operators.size());
  parallel_for(operators.size(), [&](std::size_t i, unsigned worker) {
    if (!vocabulary.is_always_registered(operators[i])) {
      tried[i] = try_calls(runner, operators[i], selection, worker);
    }
  });
  for (std::size_t i = 0; i < operators.size(); ++i) {
    for (const auto& [call, run] : tried[i]) {
      KernelRun& row = ledger.kernel_runs.emplace_back(KernelRun{
          ledger.texts.intern(operators[i]), {}, ledger.texts.intern(call.scalar), run.outcome});
      if (call.beside.empty()) row.dtypes.push_back(ledger.texts.intern(call.tensors[0]));
      for (const std::uint8_t dtype : run.dtypes) {
        row.dtypes.push_back(ledger.texts.intern(vocabulary.dtype_numbered(dtype)));
      }
    }
  }
}

}  // namespace sizediff
