#include "attribute/failures.h"

namespace sizediff {
namespace {

bool only_fails(const Program& program, Index entity) {
  const Behaviour behaviour = program.behaviour(entity);
  return behaviour == Behaviour::Aborts || behaviour == Behaviour::ReportsError;
}

// Roots never inherit, or `_start`, which ends in a trap, would make the whole program an error
// path. Neither do kernels, which the runtime calls in ways that we may not see.
bool runs_without_failure(const Program& program, Index entity, const OperatorSeed& seed) {
  const PartGraph& graph = program.graph;
  if (only_fails(program, entity)) {
    return graph.is_pinned(entity) && program.name(entity).behaviour == Behaviour::Ordinary;
  }
  return graph.is_pinned(entity) || !graph.is_referred_to(entity) ||
         seed.evidence == LabelEvidence::Registration;
}

}  // namespace

std::vector<bool> find_error_parts(const Program& program, std::span<const OperatorSeed> seeds) {
  const PartGraph& graph = program.graph;
  std::vector<bool> error(graph.part_count(), true);
  std::vector<bool> ordinary(graph.entity_count());
  std::vector<Index> pending;

  const auto spread_from = [&](Index start) {
    ordinary[start] = true;
    for (pending.push_back(start); !pending.empty();) {
      const Index entity = pending.back();
      pending.pop_back();
      const FunctionTrace& trace = program.code.trace_of(entity);
      const Index first = graph.first_part(entity);
      for (Index part = first; part < graph.first_part(entity + 1); ++part) {
        if (!trace.zones.empty() && trace.zones[part - first].error && !trace.always_fails)
          continue;
        error[part] = false;
        for (const Link& link : graph.links_of_part(part)) {
          // A function that only fails is an error path, unless one that does so too runs into it.
          const bool inferred = program.name(link.to).behaviour == Behaviour::Ordinary;
          if (ordinary[link.to] ||
              (only_fails(program, link.to) && !(trace.always_fails && inferred))) {
            continue;
          }
          ordinary[link.to] = true;
          pending.push_back(link.to);
        }
      }
    }
  };
  for (Index entity = 0; entity < graph.entity_count(); ++entity) {
    if (!ordinary[entity] && runs_without_failure(program, entity, seeds[entity]))
      spread_from(entity);
  }

  // A cycle that nothing leads into is not reached from an error path either.
  std::vector<bool> entered(graph.entity_count());
  for (const Index entity : graph.order()) {
    if (!ordinary[entity] && !entered[entity] && !only_fails(program, entity)) spread_from(entity);
    for (const Link& link : graph.links_of(entity)) entered[link.to] = true;
  }
  return error;
}

}  // namespace sizediff
