#include "code/flow/tracker.h"

#include <algorithm>

#include "code/flow/fixed_up_references.h"
#include "code/flow/jump_table.h"

namespace sizediff {
namespace {

// Of the few instructions before `end`, the first whose result depends on the unknown.
Index first_to_compute(Value unknown, std::span<const Value> results, Index end,
                       const Values& values) {
  constexpr Index kFarthestLook = 8;
  for (Index i = end - std::min(end, kFarthestLook); i < end; ++i) {
    if (results[i] != Value::None && values.source(results[i]) == unknown) return i;
  }
  return kNoIndex;
}

}  // namespace

Lanes lanes_along(const Edge& edge, const Decision& decision, Value unknown, const Values& values) {
  Lanes lanes = decision.table_index == unknown ? edge.lanes : kAllLanes;
  if (decision.condition == Value::None || values.source(decision.condition) != unknown)
    return lanes;
  const Lanes taken = values.lanes_where(decision.condition);
  return lanes & (edge.otherwise ? ~taken : taken);
}

void Tracker::run(const Body& body, const FlowGraph& graph, std::vector<JumpTable>& tables,
                  bool with_arguments) {
  body_ = &body;
  graph_ = &graph;
  with_arguments_ = with_arguments;
  values_.reset(target_.pointer_size);
  values_.addresses().start_pass();
  for (auto* list : {&seen_.stores, &seen_.arguments, &seen_.first_arguments, &seen_.literals}) {
    list->clear();
  }
  seen_.references.clear();
  seen_.indirect_calls.clear();
  seen_.address_parts.clear();
  seen_.decisions.assign(graph.size(), {});
  seen_.results.assign(body.count, Value::None);
  loop_writes_.find(body, graph, convention_);

  states_.assign(1, unknown_state());
  seen_.at_entry = states_[0].registers;
  stack_base_ = states_[0].registers[convention_.stack_pointer];
  free_states_.clear();
  state_of_.assign(graph.size(), kNoIndex);
  state_of_[kEntryBlock] = 0;
  for (const Index block : graph.order()) {
    if (block < kEntryBlock) continue;
    const Index slot = state_of_[block];
    states_[slot].overwrite(loop_writes_.at_head(block), values_);
    assume_way_into(block, states_[slot]);
    run_block(block, states_[slot], tables);
    pass_on(block, slot);
  }
}

void Tracker::run_unreached() {
  std::vector<JumpTable> ignored;
  MachineState blank = unknown_state();
  blank.registers[convention_.stack_pointer] = stack_base_;
  for (Index block = kEntryBlock; block < graph_->size(); ++block) {
    if (graph_->is_reached(block)) continue;
    MachineState state = blank;
    run_block(block, state, ignored);
  }
  if (memory_.is_unlinked()) add_fixed_up_references(memory_, *body_, seen_);
}

MachineState Tracker::unknown_state() {
  MachineState state;
  state.overwrite(~std::uint64_t{0}, values_);
  state.registers[kNoRegister] = values_.unknown();
  if (convention_.global_pointer != 0 && target_.global_pointer != 0) {
    state.registers[convention_.global_pointer] =
        values_.constant(target_.global_pointer, ConstantKind::UpperAddress);
  }
  return state;
}

void Tracker::assume_way_into(Index block, MachineState& state) const {
  const std::span<const Index> from = graph_->predecessors(block);
  if (from.size() != 1 || seen_.decisions[from[0]].condition == Value::None) return;
  const std::span<const Edge> edges = graph_->edges(from[0]);
  if (edges.size() != 2 || edges[0].to == edges[1].to) return;
  const bool holds = !edges[edges[0].to == block ? 0 : 1].otherwise;
  const Values::Equality equality =
      values_.equality_where(seen_.decisions[from[0]].condition, holds);
  if (equality.value != Value::None) state.assume(equality);
}

// The last successor that has no state yet takes this one over, which saves most of the copying.
void Tracker::pass_on(Index block, Index slot) {
  Index heir = kNoIndex;
  for (const Edge& edge : graph_->edges(block)) {
    if (edge.to < kEntryBlock || edge.to == heir || graph_->leads_back(block, edge.to)) continue;
    if (state_of_[edge.to] != kNoIndex) {
      states_[state_of_[edge.to]].merge(states_[slot], values_);
    } else if (heir == kNoIndex) {
      heir = edge.to;
    } else if (free_states_.empty()) {
      state_of_[edge.to] = static_cast<Index>(states_.size());
      states_.push_back(states_[slot]);
    } else {
      states_[state_of_[edge.to] = free_states_.back()] = states_[slot];
      free_states_.pop_back();
    }
  }
  if (heir != kNoIndex) {
    state_of_[heir] = slot;
  } else {
    free_states_.push_back(slot);
  }
}

void Tracker::run_block(Index block, MachineState& state, std::vector<JumpTable>& tables) {
  const Index end = (*graph_)[block].end;
  for (at_ = (*graph_)[block].first; at_ < end; ++at_) {
    const Instruction& instruction = body_->instructions()[at_];
    values_.addresses().set_instruction(at_);
    if (instruction.flow == Flow::Return) {
      if (instruction.conditional)
        seen_.decisions[block].condition = condition(instruction.condition, state);
      continue;
    }
    if (!instruction.conditional) {
      for (const Step& step : instruction.used_steps()) run_step(step, state);
    } else if (instruction.flow == Flow::Next) {
      run_perhaps(instruction, state);
    } else {
      // A branch that compares, as cbz does, leaves the processor's flags alone.
      const MachineState::Flags flags = state.flags;
      for (const Step& step : instruction.used_steps()) run_step(step, state);
      if (at_ + 1 == end)
        seen_.decisions[block].condition = condition(instruction.condition, state);
      state.flags = flags;
    }
    const Value through = state.registers[instruction.through];
    if (instruction.overwrites != 0) state.overwrite(instruction.overwrites, values_);
    if (instruction.flow <= Flow::Nop) continue;

    if (instruction.flow == Flow::CallIndirect || instruction.flow == Flow::JumpIndirect) {
      note_indirect_branch(block, through, tables);
    }
    if (instruction.is_call() && !run_outlined(instruction, state)) run_call(state);
    if (with_arguments_ && instruction.flow == Flow::Jump &&
        body_->part_at(instruction.target) == kNoIndex) {
      note_arguments(state);
    }
  }
  // For a tail call, and for a call that several blocks jump to with arguments of their own.
  at_ = end - 1;
  if (graph_->edges(block).size() == 1) note_first_argument(state);
}

void Tracker::note_indirect_branch(Index block, Value through, std::vector<JumpTable>& tables) {
  AddressLog& log = values_.addresses();
  if (values_.is_constant(through)) {
    const Address callee = memory_.without_thumb_bit(values_.number(through));
    const Origin origin = log.or_fixed(values_.origin(through), callee);
    log.ask(origin, AddressLog::kCallee);
    refer({.target = callee, .access = Access::Call, .origin = origin});
    seen_.indirect_calls.push_back({callee, at_, Access::Call});
  } else if (const Values::Place slot = values_.loaded_from(through);
             slot.base == Value::None && slot.offset != 0) {
    log.ask(values_.origin(through), AddressLog::kCallee);
    seen_.indirect_calls.push_back({static_cast<Address>(slot.offset), at_, Access::Contents});
  } else if (body_->instructions()[at_].flow == Flow::JumpIndirect) {
    run_indirect_jump(block, through, tables);
  }
}

// An instruction that may or may not take effect, as in Thumb's IT block.
void Tracker::run_perhaps(const Instruction& instruction, MachineState& state) {
  const auto before = state.registers;
  const std::size_t stores = seen_.stores.size();
  for (const Step& step : instruction.used_steps()) run_step(step, state);
  seen_.stores.resize(stores);
  for (const Step& step : instruction.used_steps()) {
    if (step.operation == Operation::Compare || step.operation == Operation::Test) {
      state.flags = {};
    } else if (step.to < kScratch) {
      // The stack pointer moves only on the way to a return under the same condition.
      state.registers[step.to] = step.to == convention_.stack_pointer
                                     ? before[step.to]
                                     : values_.either(before[step.to], state.registers[step.to]);
    }
  }
}

// Returns true if that was all there is to the call.
bool Tracker::run_outlined(const Instruction& call, MachineState& state) {
  if (call.flow != Flow::Call || call.conditional) return false;
  const std::span<const Instruction> code = outlined_.at(call.target);
  if (code.empty()) return false;
  values_.addresses().close();
  const std::size_t literals = seen_.literals.size();
  const std::size_t references = seen_.references.size();
  const std::size_t address_parts = seen_.address_parts.size();
  bool calls = false;
  for (const Instruction& instruction : code) {
    for (const Step& step : instruction.used_steps()) run_step(step, state);
    state.overwrite(instruction.overwrites, values_);
    if (instruction.is_call()) state.overwrite(convention_.caller_saved | kFlagsMask, values_);
    calls |= instruction.is_call();
  }
  // These keep their references to themselves: the caller's are part of its fingerprint, which
  // stored snapshots must go on matching.
  if (calls || outlined_.lies_in_row(call.target)) {
    seen_.references.resize(references);
    seen_.address_parts.resize(address_parts);
  }
  seen_.literals.resize(literals);
  return code.back().flow == Flow::Return;
}

void Tracker::note_first_argument(const MachineState& state) {
  const Value first = state.registers[convention_.first_argument];
  if (values_.is_constant(first) && values_.constant_kind(first) != ConstantKind::WholeAddress) {
    seen_.first_arguments.push_back({values_.number(first), {}, at_});
  }
}

void Tracker::note_arguments(const MachineState& state) {
  const Value call = values_.unknown();
  for (Register r = 0; r < kScratch; ++r) {
    const Value value = state.registers[r];
    if ((convention_.arguments & mask_of(r)) == 0 || !values_.is_constant(value)) continue;
    seen_.arguments.push_back({values_.number(value), {call, r}, at_});
  }
}

void Tracker::run_call(MachineState& state) {
  note_first_argument(state);
  if (with_arguments_) note_arguments(state);
  state.overwrite(convention_.caller_saved | kFlagsMask, values_);
}

void Tracker::run_indirect_jump(Index block, Value target, std::vector<JumpTable>& tables) {
  Value address = values_.entry_address(values_.source(target));
  // Arm's `add pc, pc, r0, lsl #2` has no table, but leads into a row of branches.
  const bool into_row =
      address == Value::None && body_->part_at(values_.anchor(target).value_or(0)) != kNoIndex;
  if (into_row) {
    address = target;
    values_.addresses().close();
  }
  Decision& decision = seen_.decisions[block];
  const auto known = std::find_if(tables.begin(), tables.end(),
                                  [&](const JumpTable& table) { return table.jump == at_; });
  // A table's cases can turn out to be part of a loop, which then forgets the table's address.
  if (address == Value::None && known != tables.end() && known->index_at != kNoIndex)
    address = seen_.results[known->index_at];
  if (address == Value::None) return;
  decision.table_index = values_.source(address);
  decision.narrow_index = values_.is_narrow(address);
  if (known != tables.end()) return;
  JumpTable table = into_row
                        ? read_branch_row(*body_, *graph_, seen_, values_, block, target)
                        : read_jump_table(memory_, *body_, *graph_, seen_, values_, block, target);
  if (table.targets.empty()) return;
  table.index_at = first_to_compute(decision.table_index, seen_.results, at_, values_);
  tables.push_back(std::move(table));
}

}  // namespace sizediff
