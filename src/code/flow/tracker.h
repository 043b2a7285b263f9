// One forward pass over a function that follows values through registers and stack slots. It finds
// the addresses that the code forms, its jump tables, and what each branch decides on.
#pragma once

#include <vector>

#include "code/flow/flow_graph.h"
#include "code/flow/loop_writes.h"
#include "code/flow/machine_state.h"
#include "code/flow/outlined_code.h"

namespace sizediff {

enum class Access : std::uint8_t {
  Call,      // or a jump to another function
  Pointer,   // the address itself is formed
  Contents,  // a load or a store
  Table,     // a jump through the table there
};

struct SeenReference {
  Address target = 0;
  Index instruction = 0;
  Access access = Access::Pointer;
  // The code gets there by an offset from another address, so the linker saw only that other one.
  bool is_derived = false;
  // A pointer that a Cortex-M could not call.
  bool lacks_thumb_bit = false;
  Origin origin = Origin::None;
};

// A constant that is stored to memory, or is in a register at a call.
struct SeenConstant {
  std::uint64_t number = 0;
  // The memory; for a register, a base that stands for the call and the register's number.
  Values::Place place;
  Index instruction = 0;
  std::uint8_t size = 0;
  bool on_stack = false;
};

// What a block's last instruction depends on.
struct Decision {
  // Of a conditional instruction: 1 where it takes effect.
  Value condition = Value::None;
  // Of a jump through a table: the unknown that indexes it.
  Value table_index = Value::None;
  bool narrow_index = false;
};

struct Observations {
  decltype(MachineState::registers) at_entry{};
  std::vector<SeenReference> references;
  // Calls and jumps through a register that holds a constant, or what a fixed place holds.
  std::vector<SeenReference> indirect_calls;
  std::vector<SeenConstant> stores;
  // Only if asked for.
  std::vector<SeenConstant> arguments;
  // The first argument, where it is a constant, at each call and at the end of each block that has
  // one way on.
  std::vector<SeenConstant> first_arguments;
  // Constants that the function keeps among its instructions.
  std::vector<SeenConstant> literals;
  // Instructions that hold a part of an address.
  std::vector<Index> address_parts;
  // For each block.
  std::vector<Decision> decisions;
  // For each instruction, the value that it computed last.
  std::vector<Value> results;
};

// The lanes of `unknown` that take an edge out of a block.
Lanes lanes_along(const Edge& edge, const Decision& decision, Value unknown, const Values& values);

class Tracker {
 public:
  Tracker(const Memory& memory, const Layout& layout, Decoder& decoder)
      : memory_(memory),
        target_(memory.image().target),
        convention_(target_.convention),
        outlined_(memory, layout, decoder) {}

  // Adds to `tables` those that the graph lacks; the caller then builds the graph again and
  // repeats.
  void run(const Body& body, const FlowGraph& graph, std::vector<JumpTable>& tables,
           bool with_arguments);

  // After the last run: landing pads, and the cases of tables that could not be read.
  void run_unreached();

  const Observations& seen() const { return seen_; }
  const Values& values() const { return values_; }

 private:
  MachineState unknown_state();
  void run_block(Index block, MachineState& state, std::vector<JumpTable>& tables);
  void assume_way_into(Index block, MachineState& state) const;
  void pass_on(Index block, Index slot);
  void run_step(const Step& step, MachineState& state);
  void run_perhaps(const Instruction& instruction, MachineState& state);
  void note_first_argument(const MachineState& state);
  void note_arguments(const MachineState& state);
  bool run_outlined(const Instruction& call, MachineState& state);
  void run_call(MachineState& state);
  void run_indirect_jump(Index block, Value target, std::vector<JumpTable>& tables);
  Value operand(const Operand& operand, const MachineState& state);
  Value condition(Condition condition, const MachineState& state);
  Value arithmetic(const Step& step, Value a, Value b);
  Value load(Value address, const Step& step, const MachineState& state);
  Value load_constant(Value place, unsigned size);
  void store_several(Value address, Step step, MachineState& state);
  void store(Value address, const Step& step, MachineState& state);
  void note_access(Value address);
  Value note_pointer(Value value);
  void note_indirect_branch(Index block, Value through, std::vector<JumpTable>& tables);
  void refer(SeenReference reference);

  const Memory& memory_;
  const Target& target_;
  CallingConvention convention_;
  OutlinedCode outlined_;
  const Body* body_ = nullptr;
  const FlowGraph* graph_ = nullptr;
  bool with_arguments_ = false;
  Index at_ = 0;
  Value stack_base_ = Value::None;
  Values values_;
  Observations seen_;

  // The states at the starts of the blocks that are yet to run.
  std::vector<MachineState> states_;
  std::vector<Index> free_states_;
  std::vector<Index> state_of_;
  LoopWrites loop_writes_;
};

}  // namespace sizediff
