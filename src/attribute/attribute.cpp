#include "attribute/attribute.h"

#include <algorithm>

#include "attribute/dtypes.h"
#include "attribute/failures.h"
#include "base/hash.h"
#include "base/stage_timer.h"

namespace sizediff {
namespace {

// The roles of parts, as they would be in an operator and outside error paths.
class Roles {
 public:
  Roles(const Program& program, std::span<const OperatorSeed> seeds, const DtypeSwitches& switches)
      : program_(program),
        seeds_(seeds),
        switches_(switches),
        inherited_(program.entity_count(), Role::None) {}

  Role of_part(Index entity, Index zone_number) const {
    const FunctionTrace& trace = program_.code.trace_of(entity);
    if (!trace.zones.empty()) {
      const std::uint16_t dispatches = trace.zones[zone_number].dispatches;
      if (dispatches == kSelectionCheck ||
          (dispatches != kNoSwitch && accepts(switches_.of(entity)[dispatches].rule))) {
        return Role::Dispatch;
      }
    }
    return of_entity(entity);
  }

  // To be called for each entity before those that it refers to.
  void pass_on(Index part, Role role) {
    for (const Link& link : program_.graph.links_of_part(part)) {
      Role& inherited = inherited_[link.to];
      inherited = inherited == Role::None || inherited == role ? role : Role::Compute;
    }
  }

 private:
  bool has_dtype_switch(Index entity) const {
    const std::span<const SwitchVerdict> all = switches_.of(entity);
    return std::any_of(all.begin(), all.end(),
                       [](const auto& found) { return accepts(found.rule); });
  }

  Role of_entity(Index entity) const {
    if (program_.behaviour(entity) == Behaviour::ChecksSelection) return Role::Dispatch;
    // A function that unboxes can have its kernel inlined.
    if (seeds_[entity].registers)
      return has_dtype_switch(entity) ? Role::Compute : Role::Registration;
    const Entity& e = program_.entity(entity);
    const bool may_be_kernel = e.kind == OwnerKind::Function &&
                               (e.name.empty() || program_.name(entity).runtime != kNoIndex ||
                                program_.graph.sole_referrer(entity) != kNoIndex);
    const Role inherited = inherited_[entity];
    return inherited == Role::None || (may_be_kernel && inherited == Role::Registration)
               ? Role::Compute
               : inherited;
  }

  const Program& program_;
  std::span<const OperatorSeed> seeds_;
  const DtypeSwitches& switches_;
  std::vector<Role> inherited_;
};

}  // namespace

Index LabelTable::intern(const Label& label) {
  std::uint64_t hash = mix(static_cast<Index>(label.op), static_cast<std::uint64_t>(label.role));
  for (const Text dtype : label.instantiation) hash = mix(hash, static_cast<Index>(dtype));
  const auto fresh = static_cast<Index>(labels_.size());
  const Index number =
      index_.find_or_add(hash, fresh, [&](Index i) { return labels_[i] == label; });
  if (number == fresh) labels_.push_back(label);
  return number;
}

Attribution attribute(const Program& program) {
  const StageTimer timer("attribute");
  Attribution result;
  TextPool& texts = result.texts;
  const std::vector<Registration> registrations = find_registrations(program);
  const OperatorSeeds seeds = find_operator_seeds(program, registrations, texts);
  const std::vector<OperatorLabel> operators = spread_operators(program, seeds.entities);
  const std::vector<bool> errors = find_error_parts(program, seeds.entities);
  const DtypeSwitches switches(program, operators);
  Dtypes dtypes = spread_dtypes(program, operators, switches, texts);

  result.dtype_cases = std::move(dtypes.cases);
  result.overlays = find_overlays(program, registrations, seeds.entities, texts);
  result.part_labels.resize(program.graph.part_count());
  Roles roles(program, seeds.entities, switches);
  for (const Index entity : program.graph.order()) {
    const OperatorLabel& op = operators[entity];
    const Index first = program.graph.first_part(entity);
    for (Index part = first; part < program.graph.first_part(entity + 1); ++part) {
      Role role = Role::Error;
      if (!errors[part]) {
        role = roles.of_part(entity, part - first);
        roles.pass_on(part, role);
        if (op.op == Text::Empty) role = Role::None;
      }
      const DtypeLabel& dtype = dtypes.parts[part];
      const DtypeNode& list = dtypes.lists[dtype.list];
      result.part_labels[part] = result.labels.intern(
          {op.op, list.dtype, list.instantiation, role, op.evidence, dtype.evidence, dtype.rule});
    }
  }
  for (const Text op : seeds.objects) {
    const Label label = {.op = op, .role = Role::Compute, .op_evidence = LabelEvidence::Map};
    result.object_labels.push_back(op != Text::Empty ? result.labels.intern(label) : 0);
  }
  return result;
}

}  // namespace sizediff
