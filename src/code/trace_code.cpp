// Traces all of a program's functions. Where a block ends, and whether it is an error path, depends
// on what its callees do, and only some of those have a name that tells. So the small functions,
// which nearly all that abort or report are, go first, and callers are traced again when a callee
// turns out to be one.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <set>

#include "base/parallel.h"
#include "base/prose.h"
#include "base/stage_timer.h"
#include "code/code_graph.h"
#include "code/function_tracer.h"
#include "code/memory/laid_out.h"
#include "code/memory/page_meter.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kSmallFunction = 320;
constexpr int kMostRounds = 8;

// The extents of all code, by function, and that with a function's entry first.
std::vector<Extent> function_parts(const Image& image, const Layout& layout) {
  std::vector<Extent> parts;
  parts.reserve(layout.extents().size());
  for (const Extent& extent : layout.extents()) {
    const Section& section = image.sections[extent.section];
    if (extent.kind == ExtentKind::Body && extent.content == Content::Code && section.mapped &&
        !section.bytes.empty()) {
      parts.push_back(extent);
    }
  }
  const auto is_entry = [&](const Extent& e) {
    return e.address == layout.entities[e.entity].address;
  };
  std::stable_sort(parts.begin(), parts.end(), [&](const Extent& a, const Extent& b) {
    return a.entity != b.entity ? a.entity < b.entity : is_entry(a) && !is_entry(b);
  });
  return parts;
}

class ProgramTracer {
 public:
  ProgramTracer(const Memory& memory, const Layout& layout, const Rulebook& rulebook,
                const EntityNames& names, SharedTraces* shared, CodeGraph& graph)
      : surroundings_{memory, layout, rulebook, names, graph.behaviours},
        parts_(function_parts(memory.image(), layout)),
        first_parts_(layout.entities.size() + 1),
        shared_(shared),
        graph_(graph),
        tracers_(job_count()) {
    for (const Extent& part : parts_) ++first_parts_[part.entity + 1];
    std::partial_sum(first_parts_.begin(), first_parts_.end(), first_parts_.begin());
    graph.functions.resize(layout.entities.size());
    graph.storage.resize(job_count());
  }

  void run() {
    std::vector<Index> small;
    std::vector<Index> large;
    std::int64_t too_large = 0;
    for (Index entity = 0; entity < graph_.functions.size(); ++entity) {
      const std::uint64_t size = total_size(parts_of(entity));
      if (size > kLargestBody) {
        ++too_large;
      } else if (size > 0) {
        (size <= kSmallFunction ? small : large).push_back(entity);
      }
    }
    if (shared_ != nullptr && shared_->turns.is_second()) {
      for (std::vector<Index>* list : {&small, &large}) {
        std::ranges::rotate(*list, list->begin() + std::ssize(*list) / 2);
      }
    }
    settle(std::move(small));
    settle(std::move(large));
    adopt_nameless_log();

    for (const auto& [entity, pairs] : named_) {
      graph_.named_functions.insert(graph_.named_functions.end(), pairs.begin(), pairs.end());
    }
    if (too_large > 0) {
      graph_.warnings.push_back(
          {fmt::format("{} has {} of over {} MiB, which sizediff does not look into.",
                       surroundings_.memory.image().provenance.path, counted(too_large, "function"),
                       kLargestBody >> 20),
           WarningKind::CodeUnread});
    }
  }

 private:
  struct LogVotes {
    std::set<Index> callers;
    std::int64_t least_level = INT64_MAX;
  };

  std::span<const Extent> parts_of(Index entity) const {
    return {parts_.data() + first_parts_[entity], parts_.data() + first_parts_[entity + 1]};
  }

  void settle(std::vector<Index> pending) {
    for (int round = 0; round < kMostRounds && !pending.empty(); ++round) {
      pending = callers_of(trace_all(pending));
    }
  }

  // It is the one that most functions pass their error messages to. Their other messages then count
  // too, from the lowest level that those have.
  void adopt_nameless_log() {
    const auto most =
        std::max_element(log_votes_.begin(), log_votes_.end(), [](const auto& a, const auto& b) {
          return a.second.callers.size() < b.second.callers.size();
        });
    if (most == log_votes_.end() || most->second.callers.size() < 2) return;
    graph_.nameless_log = most->first;
    surroundings_.nameless_log = {most->first, most->second.least_level};
    std::vector<bool> changed(graph_.functions.size());
    changed[most->first] = true;
    settle(callers_of(changed));
  }

  FunctionTracer& tracer(unsigned worker) {
    if (!tracers_[worker]) {
      graph_.storage[worker] = std::make_unique<TraceStorage>();
      if (shared_ != nullptr) graph_.storage[worker]->rest = shared_->new_trace_arena();
      tracers_[worker] = std::make_unique<FunctionTracer>(
          surroundings_, make_decoder(surroundings_.memory.image().target), *graph_.storage[worker],
          shared_);
    }
    return *tracers_[worker];
  }

  // Returns a flag for each entity whose behaviour has changed; nothing if none has.
  std::vector<bool> trace_all(std::span<const Index> functions) {
    std::vector<Behaviour> shown(functions.size());
    std::mutex lock;
    PageMeter pages(surroundings_.memory.image());
    parallel_for(functions.size(), [&](std::size_t i, unsigned worker) {
      const Index entity = functions[i];
      TracedFunction traced = tracer(worker).trace(entity, parts_of(entity));
      graph_.functions[entity] = traced.trace;
      shown[i] = traced.behaviour;
      pages.passed(surroundings_.layout.entities[entity].address);
      if (traced.named_functions.empty() && traced.nameless_log.entity == kNoIndex) return;
      const std::lock_guard<std::mutex> guard(lock);
      if (traced.nameless_log.entity != kNoIndex) {
        LogVotes& votes = log_votes_[traced.nameless_log.entity];
        votes.callers.insert(entity);
        votes.least_level = std::min(votes.least_level, traced.nameless_log.error_level);
      }
      if (!traced.named_functions.empty()) named_[entity] = std::move(traced.named_functions);
    });

    std::vector<bool> changed;
    for (std::size_t i = 0; i < functions.size(); ++i) {
      const Index entity = functions[i];
      const NameFacts& name = surroundings_.names[entity];
      if (name.behaviour != Behaviour::Ordinary || shown[i] == graph_.behaviours[entity]) continue;
      graph_.behaviours[entity] = shown[i];
      changed.resize(graph_.functions.size());
      changed[entity] = true;
    }
    return changed;
  }

  std::vector<Index> callers_of(const std::vector<bool>& callees) const {
    std::vector<Index> callers;
    for (Index entity = 0; entity < callees.size(); ++entity) {
      const FunctionTrace& trace = graph_.functions[entity];
      // What is an error path already is not changed by what it calls.
      if (std::any_of(
              trace.references.begin(), trace.references.end(), [&](const CodeReference& r) {
                return r.access == Access::Call && r.entity != kNoIndex && callees[r.entity] &&
                       !(trace.zones[r.zone].error &&
                         (graph_.behaviours[r.entity] == Behaviour::ReportsError ||
                          r.entity == surroundings_.nameless_log.entity));
              })) {
        callers.push_back(entity);
      }
    }
    return callers;
  }

  Surroundings surroundings_;
  std::vector<Extent> parts_;
  std::vector<Index> first_parts_;
  SharedTraces* shared_;
  CodeGraph& graph_;
  std::vector<std::unique_ptr<FunctionTracer>> tracers_;
  std::map<Index, std::vector<NamedFunction>> named_;
  std::map<Index, LogVotes> log_votes_;
};

void warn_of_undecoded(const Provenance& provenance, CodeGraph& graph) {
  std::int64_t instructions = 0;
  std::int64_t functions = 0;
  for (const FunctionTrace& trace : graph.functions) {
    instructions += trace.undecoded;
    functions += trace.undecoded > 0 ? 1 : 0;
  }
  if (instructions == 0) return;
  const std::string text = fmt::format(
      "{} has {} in {} that could not be decoded. Totals are exact, but those functions may lack "
      "dtypes and error paths.",
      provenance.path, counted(instructions, "instruction"), counted(functions, "function"));
  graph.warnings.push_back({text, WarningKind::CodeUnread});
}

}  // namespace

void CodeGraph::drop_references() {
  for (FunctionTrace& trace : functions) trace.references = {};
  for (const auto& arenas : storage) {
    if (arenas) arenas->references.release();
  }
}

CodeGraph trace_code(const Memory& memory, const Layout& layout, const Rulebook& rulebook,
                     const EntityNames& names, SharedTraces* shared) {
  const StageTimer timer("trace code");
  CodeGraph graph;
  graph.behaviours.reserve(names.size());
  for (Index i = 0; i < names.size(); ++i) graph.behaviours.push_back(names[i].behaviour);
  if (!memory.image().provenance.detail.code) return graph;
  if (!can_share_traces(memory)) shared = nullptr;
  ProgramTracer(memory, layout, rulebook, names, shared, graph).run();
  if (shared != nullptr) graph.borrowed = shared->trace_arenas();
  warn_of_undecoded(memory.image().provenance, graph);
  return graph;
}

}  // namespace sizediff
