#include "attribute/operators.h"

#include "attribute/stripped/misread_code.h"

namespace sizediff {
namespace {

struct Reach {
  Text op = Text::Empty;
  // By code that is no operator's.
  bool outside = false;

  bool operator==(const Reach&) const = default;
  Text label() const { return outside && op != Text::Shared ? Text::Empty : op; }
};

std::vector<Reach> spread(const PartGraph& graph, std::span<const OperatorSeed> seeds,
                          const std::vector<bool>& misread) {
  std::vector<Reach> reach(graph.entity_count());
  const auto is_fixed = [&](Index entity) {
    return seeds[entity].kind == SeedKind::Firm || seeds[entity].kind == SeedKind::Registrar;
  };
  std::vector<Index> pending;
  std::vector<bool> waiting(graph.entity_count(), true);
  for (auto entity = graph.order().rbegin(); entity != graph.order().rend(); ++entity) {
    const OperatorSeed& seed = seeds[*entity];
    if (seed.kind == SeedKind::Firm) {
      reach[*entity].op = seed.op;
    } else {
      // What nothing is seen to refer to is called in some way that we cannot follow.
      reach[*entity].outside = seed.kind == SeedKind::Registrar || graph.is_pinned(*entity) ||
                               !graph.is_referred_to(*entity);
    }
    pending.push_back(*entity);
  }

  while (!pending.empty()) {
    const Index entity = pending.back();
    pending.pop_back();
    waiting[entity] = false;
    if (misread[entity]) continue;
    const Reach from = reach[entity];
    for (const Link& link : graph.links_of(entity)) {
      Reach& to = reach[link.to];
      const Reach both = {joined(to.op, from.op), to.outside || from.outside};
      if (both == to || is_fixed(link.to)) continue;
      to = both;
      if (!waiting[link.to]) pending.push_back(link.to);
      waiting[link.to] = true;
    }
  }
  return reach;
}

}  // namespace

std::vector<OperatorLabel> spread_operators(const Program& program,
                                            std::vector<OperatorSeed> seeds) {
  const PartGraph& graph = program.graph;
  std::vector<OperatorLabel> labels(graph.entity_count());
  if (program.rulebook->runtimes().empty()) return labels;

  for (Index entity = 0; entity < seeds.size(); ++entity) {
    SeedKind& kind = seeds[entity].kind;
    if (kind == SeedKind::Yielding && !graph.is_referred_to(entity)) kind = SeedKind::Firm;
  }
  const std::vector<bool> misread = find_misread_code(program.memory, program.layout);
  std::vector<Reach> reach = spread(graph, seeds, misread);
  bool more_seeds = false;
  for (Index entity = 0; entity < seeds.size(); ++entity) {
    const Text reached = reach[entity].label();
    if (seeds[entity].kind == SeedKind::Yielding &&
        (reached == Text::Empty || (reached == Text::Shared && program.name(entity).library))) {
      seeds[entity].kind = SeedKind::Firm;
      more_seeds = true;
    }
  }
  if (more_seeds) reach = spread(graph, seeds, misread);

  for (Index entity = 0; entity < labels.size(); ++entity) {
    const OperatorSeed& seed = seeds[entity];
    if (seed.kind == SeedKind::Firm || seed.kind == SeedKind::Registrar) {
      labels[entity] = {seed.op, seed.evidence};
    } else if (const Text op = reach[entity].label(); op != Text::Empty) {
      labels[entity] = {op, LabelEvidence::Reference};
    }
  }
  return labels;
}

}  // namespace sizediff
