#include "code/function_tracer.h"

#include <algorithm>
#include <tuple>

namespace sizediff {
namespace {

// Each pass finds the tables of one more level of nested switches.
constexpr int kMostPasses = 6;

}  // namespace

FunctionTracer::FunctionTracer(const Surroundings& surroundings, std::unique_ptr<Decoder> decoder,
                               TraceStorage& storage)
    : surroundings_(surroundings),
      decoder_(std::move(decoder)),
      storage_(storage),
      tracker_(surroundings.memory, surroundings.layout, *decoder_),
      messages_(surroundings) {}

TracedFunction FunctionTracer::trace(Index entity, std::span<const Extent> parts) {
  decode_body(*decoder_, surroundings_.memory, parts, body_);
  if (body_.count == 0) return {};
  find_callees();
  tables_.clear();
  follow_values(false);

  const FunctionView function = {surroundings_,   entity,           body_, callees_, graph_,
                                 tracker_.seen(), tracker_.values()};
  find_error_paths(function, messages_, facts_);
  find_switches(function, facts_, switches_);
  TracedFunction traced = {zones_.build(function, facts_, switches_, tables_, storage_),
                           infer_behaviour(function, facts_)};
  if (refers_to_operator_name(traced.trace)) traced.named_functions = find_named_functions(entity);
  return traced;
}

// A call through a GOT slot, as -fno-plt makes, is as good as a direct one.
void FunctionTracer::find_callees() {
  callees_.assign(body_.count, kNoIndex);
  for (const Index i : body_.branches) {
    Instruction& instruction = body_.instructions()[i];
    const bool calls = instruction.flow == Flow::CallIndirect;
    if ((calls || instruction.flow == Flow::JumpIndirect) && instruction.step_count == 1) {
      const Step& load = instruction.steps[0];
      const auto slot = static_cast<Address>(load.b.constant);
      const bool fixed = load.b.base == kNoRegister && load.b.index == kNoRegister;
      const Extent* extent = fixed ? surroundings_.layout.extent_at(slot) : nullptr;
      if (extent != nullptr && extent->kind == ExtentKind::Linkage) {
        instruction.flow = calls ? Flow::Call : Flow::Jump;
        instruction.target = slot;
        instruction.step_count = 0;
      }
    }
    if (instruction.flow != Flow::Call && instruction.flow != Flow::Jump) continue;
    if (body_.part_at(instruction.target) == kNoIndex) {
      callees_[i] = surroundings_.layout.entity_at(instruction.target);
    } else if (instruction.target != body_.parts[0].address) {
      // Thumb-1 makes far jumps with `bl`.
      instruction.flow = Flow::Jump;
    }
  }
}

// -mlong-calls, -fno-plt and veneers call through a register. That matters where the callee aborts
// or logs, so such calls become direct ones. Returns whether any did.
bool FunctionTracer::adopt_indirect_calls() {
  bool any = false;
  for (const SeenReference& call : tracker_.seen().indirect_calls) {
    const Extent* extent = surroundings_.layout.extent_at(call.target);
    if (extent == nullptr || (call.access != Access::Call && extent->kind != ExtentKind::Linkage) ||
        surroundings_.behaviour_of(extent->entity) == Behaviour::Ordinary) {
      continue;
    }
    Instruction& instruction = body_.instructions()[call.instruction];
    instruction.flow = instruction.is_call() ? Flow::Call : Flow::Jump;
    instruction.target = call.target;
    callees_[call.instruction] = extent->entity;
    any = true;
  }
  return any;
}

void FunctionTracer::follow_values(bool with_arguments) {
  for (int pass = 0;; ++pass) {
    const std::size_t known = tables_.size();
    graph_.build(body_, callees_, tables_, surroundings_, *decoder_);
    tracker_.run(body_, graph_, tables_, with_arguments);
    if (pass + 1 == kMostPasses) break;
    if (!adopt_indirect_calls() && tables_.size() == known) break;
  }
  tracker_.run_unreached();
}

bool FunctionTracer::is_operator_name(Address address) const {
  constexpr std::size_t kLongestName = 160;
  const Bytes bytes = surroundings_.memory.bytes_from(address);
  const auto text = leading_string(bytes.first(std::min(bytes.size(), kLongestName)));
  return text && !text->empty() && surroundings_.rulebook.is_operator_name(*text);
}

bool FunctionTracer::refers_to_operator_name(const FunctionTrace& trace) const {
  if (surroundings_.rulebook.runtimes().empty()) return false;
  const auto any = [&](const auto& predicate) {
    return std::any_of(
        trace.references.begin(), trace.references.end(), [&](const CodeReference& r) {
          return r.access == Access::Pointer && !trace.zones[r.zone].error && predicate(r);
        });
  };
  const std::vector<Entity>& entities = surroundings_.layout.entities;
  return any([&](const CodeReference& r) {
           return r.entity != kNoIndex && entities[r.entity].kind == OwnerKind::Function;
         }) &&
         any([&](const CodeReference& r) { return is_operator_name(r.target); });
}

// An entry's function follows its name within a few words, in memory or in the argument registers.
std::vector<NamedFunction> FunctionTracer::find_named_functions(Index entity) {
  constexpr std::int64_t kWidestEntry = 40;
  follow_values(true);
  const auto is_function = [&](Address address) {
    const Index found = surroundings_.layout.entity_at(address);
    return found != kNoIndex && surroundings_.layout.entities[found].kind == OwnerKind::Function &&
           surroundings_.layout.entities[found].address == address;
  };

  std::vector<NamedFunction> pairs;
  const auto find_pairs = [&](std::vector<SeenConstant> constants, bool in_memory) {
    std::stable_sort(constants.begin(), constants.end(), [](const auto& a, const auto& b) {
      return std::tie(a.place.base, a.place.offset) < std::tie(b.place.base, b.place.offset);
    });
    for (auto name = constants.begin(); name != constants.end(); ++name) {
      if (!is_operator_name(name->number)) continue;
      const auto is_near = [&](const SeenConstant& other) {
        const std::int64_t distance = other.place.offset - name->place.offset;
        return other.place.base == name->place.base &&
               (!in_memory || (distance > 0 && distance <= kWidestEntry));
      };
      auto first = name;
      while (first != constants.begin() && !in_memory && is_near(first[-1])) --first;
      // A stack slot can serve one entry after another; the stores of one entry are close together.
      const SeenConstant* best = nullptr;
      const auto apart = [&](const SeenConstant& other) {
        return std::pair(other.place.offset,
                         std::abs(std::int64_t{other.instruction} - name->instruction));
      };
      for (auto other = first; other != constants.end() && other->place.base == name->place.base &&
                               other->place.offset - name->place.offset <= kWidestEntry;
           ++other) {
        if (is_near(*other) && is_function(surroundings_.memory.without_thumb_bit(other->number)) &&
            (best == nullptr || apart(*other) < apart(*best))) {
          best = &*other;
        }
      }
      if (best == nullptr) continue;
      const bool fixed = in_memory && name->place.base == Value::None;
      pairs.push_back({name->number, surroundings_.memory.without_thumb_bit(best->number),
                       fixed ? static_cast<Address>(name->place.offset) : 0, entity});
    }
  };
  find_pairs(tracker_.seen().stores, true);
  if (pairs.empty()) find_pairs(tracker_.seen().arguments, false);
  return pairs;
}

}  // namespace sizediff
