#include "code/rehearsal/rehearsal.h"

#include <algorithm>
#include <array>
#include <utility>

#include "code/rehearsal/player.h"
#include "code/rehearsal/string_functions.h"

namespace sizediff {
namespace {

constexpr std::size_t kDeepestCall = 48;
// Of a loop that is followed round by round: one over a name, and one that checks its inputs.
constexpr unsigned kMostRounds = 2048;
constexpr unsigned kMostCheckedRounds = 6;
// What a link register or the stack holds for a call's return address.
constexpr Address kReturnAddress = kStackTop + 0x800;
// Of a kernel that is called directly, those that the stack holds.
constexpr unsigned kStackParameters = 12;

// Besides the ways that return.
struct Incidents {
  // These two are where the dtypes lead.
  bool abort = false;
  bool refusal = false;
  bool undecided = false;
  bool unseen_code = false;
  // Where shapes or arguments lead: before the kernel is entered, before a dtype is read, and
  // later.
  bool unboxing_abort = false;
  bool opening_abort = false;
  bool silent_abort = false;

  void add(const Incidents& more) {
    abort |= more.abort;
    refusal |= more.refusal;
    undecided |= more.undecided;
    unseen_code |= more.unseen_code;
    unboxing_abort |= more.unboxing_abort;
    opening_abort |= more.opening_abort;
    silent_abort |= more.silent_abort;
  }
};

struct Exit {
  // Nothing where no way returns.
  std::optional<PaperState> state;
  Incidents incidents;

  void add(PaperState&& other) {
    if (state) {
      state->join(other);
    } else {
      state = std::move(other);
    }
  }
};

// The registers that carry a call's arguments, in their order.
std::vector<Register> parameter_registers(const Target& target) {
  if (target.architecture == Architecture::X86_64) return {7, 6, 2, 1, 8, 9};
  std::vector<Register> registers;
  for (Register r = 0; r < kScratch; ++r) {
    if ((target.convention.arguments & mask_of(r)) != 0) registers.push_back(r);
  }
  return registers;
}

Register link_register(Architecture architecture) {
  switch (architecture) {
    case Architecture::X86_64:
      return kNoRegister;
    case Architecture::AArch64:
      return 30;
    case Architecture::Arm:
      return 14;
    default:
      return 1;
  }
}

using Registers = decltype(PaperState::registers);

class Director {
 public:
  Director(Scripts& scripts, Endings& endings, const Casting& casting,
           const RehearsalLimits& limits)
      : scripts_(scripts),
        endings_(endings),
        surroundings_(scripts.surroundings()),
        target_(surroundings_.memory.image().target),
        stage_(surroundings_, casting),
        player_(scripts, stage_),
        parameters_(parameter_registers(target_)),
        link_(link_register(target_.architecture)),
        stack_pointer_(target_.convention.stack_pointer),
        is_boxed_(casting.is_boxed),
        limits_(limits) {}

  Rehearsal run(Address entry) {
    PaperState state;
    const Address stack = kStackTop - 8 * kStackParameters;
    state.registers[stack_pointer_] = exact(stack);
    if (target_.convention.global_pointer != 0 && target_.global_pointer != 0) {
      state.registers[target_.convention.global_pointer] = exact(target_.global_pointer);
    }
    unsigned number = 0;
    for (const Register r : parameters_) state.registers[r] = stage_.parameter(number++);
    for (unsigned i = 0; i < kStackParameters; ++i) {
      state.memory.store(stack + Address{i} * target_.pointer_size, target_.pointer_size,
                         stage_.parameter(number++));
    }
    context_ = state.registers[parameters_[0]];
    boxes_ = state.registers[parameters_[1]];
    has_entered_kernel_ = !is_boxed_;
    const Exit exit = call(exact(entry), std::move(state));
    return {outcome_of(exit), std::move(stage_.readings()), silent_aborts_in(exit.incidents),
            exit.incidents.refusal};
  }

 private:
  // One block in one call of its function.
  struct Visit {
    PaperState state;
    Incidents incidents;
    Index block = 0;
    unsigned rounds = 0;
    bool is_pending = true;
  };

  struct Activation {
    Script& script;
    // As the caller had them.
    const Registers& saved;
    // By rank.
    std::map<Index, Visit> visits;
    std::set<Index> pending;
    Exit exit;
  };

  bool must_stop() {
    return limits_.instructions <= 0 ||
           (limits_.ends_at_first_dtype && !stage_.readings().tensors.empty());
  }

  RunOutcome outcome_of(const Exit& exit) {
    const Incidents& seen = exit.incidents;
    if (must_stop()) return RunOutcome::Unfollowed;
    if (exit.state && exit.state->has_worked) {
      return seen.abort       ? RunOutcome::AbortsOnSomePath
             : seen.undecided ? RunOutcome::Undecided
                              : RunOutcome::Works;
    }
    if (exit.state && (seen.unseen_code || stage_.readings().has_strays) && !seen.abort &&
        !seen.refusal) {
      return RunOutcome::Unfollowed;
    }
    return seen.abort     ? RunOutcome::Aborts
           : seen.refusal ? RunOutcome::Refuses
           : exit.state   ? RunOutcome::Idle
                          : RunOutcome::Aborts;
  }

  SilentAborts silent_aborts_in(const Incidents& seen) const {
    if (seen.silent_abort) return SilentAborts::Anywhere;
    // A kernel that is inlined into its unboxing is not told from that.
    if (!seen.opening_abort && (!seen.unboxing_abort || has_entered_kernel_))
      return SilentAborts::None;
    return has_checked_since_ ? SilentAborts::AmongFirstChecks : SilentAborts::Anywhere;
  }

  // `ending` is asked for only where the dtypes do not decide.
  void note(Incidents& incidents, Failure failure, Decider decider, const auto& ending) {
    if (decider == Decider::Dtypes) {
      (failure == Failure::Refusal ? incidents.refusal : incidents.abort) = true;
    } else if (decider == Decider::Lost) {
      incidents.undecided = true;
    } else if (const Ending end = ending(); end.is_lost_switch()) {
      incidents.abort = true;
    } else if (end.aborts_silently) {
      has_checked_since_ = false;
      (!stage_.readings().tensors.empty() ? incidents.silent_abort
       : has_entered_kernel_              ? incidents.opening_abort
                                          : incidents.unboxing_abort) = true;
    } else if (failure == Failure::Refusal) {
      has_checked_since_ = true;
    }
  }

  void note_check(Incidents& incidents, Failure failure, Decider decider) {
    note(incidents, failure, decider, [] { return Ending(); });
  }

  void note_block(Incidents& incidents, const Script& script, Index block, Decider decider) {
    note(incidents, script.blocks[block].failure, decider,
         [&] { return endings_.of_block(script, block); });
  }

  void push_return_address(PaperState& state) const {
    if (link_ != kNoRegister) {
      state.registers[link_] = exact(kReturnAddress);
    } else if (state.registers[stack_pointer_].is_exact()) {
      state.registers[stack_pointer_].bits -= 8;
    }
  }

  Exit call(const Word& target, PaperState&& state) {
    const Registers saved = state.registers;
    push_return_address(state);
    Exit exit = enter(target, std::move(state), saved);
    if (!exit.state) return exit;
    Word& stack = exit.state->registers[stack_pointer_];
    // Only RISC-V has routines that save registers for their callers.
    const bool may_move_stack = link_ == 1 && stack.is_exact();
    if (!may_move_stack) stack = saved[stack_pointer_];
    if (stack.is_stack_address()) {
      exit.state->memory.forget(kStackTop - kStackSize, stack.bits - (kStackTop - kStackSize));
    }
    return exit;
  }

  // What a function that is not run leaves behind.
  Exit skip(PaperState&& state, const Word& result) const {
    for (Register r = 0; r < kScratch; ++r) {
      if ((target_.convention.caller_saved & mask_of(r)) != 0) state.registers[r] = {};
    }
    state.registers[link_ == kNoRegister ? 0 : parameters_[0]] = result;
    state.flags = {};
    state.memory.forget(vector_address(0), vector_address(kScratch) - vector_address(0));
    return {std::move(state)};
  }

  // Its result is lost where it is given a dtype or a constant to work on.
  Exit skip_unseen(PaperState&& state, bool is_import) {
    const Word first = state.registers[parameters_[0]];
    const bool is_settled = (first.is_exact(1) && first.marks != 0) || first.is_lost() ||
                            (is_import && stage_.is_constant_data(first));
    for (std::size_t i = 0; i < 2; ++i) stage_.hand_over(state, state.registers[parameters_[i]]);
    Exit exit = skip(std::move(state), is_settled ? kLostWord : Word());
    exit.incidents.unseen_code = true;
    return exit;
  }

  Exit enter(const Word& target, PaperState&& state, const Registers& saved) {
    if (!target.is_exact()) {
      Exit exit = skip_unseen(std::move(state), false);
      exit.incidents.undecided = target.is_lost();
      return exit;
    }
    Address address = surroundings_.memory.without_thumb_bit(target.bits);
    const Extent* extent = surroundings_.layout.extent_at(address);
    if (extent == nullptr || extent->entity == kNoIndex)
      return skip_unseen(std::move(state), false);
    const Entity& callee = surroundings_.layout.entities[extent->entity];
    if (extent->kind == ExtentKind::Linkage) address = callee.address;
    const bool is_entry = address == callee.address;
    const Behaviour behaviour =
        is_entry ? surroundings_.behaviour_of(extent->entity) : Behaviour::Ordinary;
    if (behaviour == Behaviour::Logs) return skip(std::move(state), {});
    if (behaviour == Behaviour::Aborts || behaviour == Behaviour::Exits) {
      Exit exit;
      note(exit.incidents, Failure::Abort, state.last_branch,
           [&] { return endings_.of_call(address); });
      return exit;
    }
    const std::array arguments = {state.registers[parameters_[0]], state.registers[parameters_[1]],
                                  state.registers[parameters_[2]]};
    if (const auto result =
            is_entry ? call_string_function(callee.name, arguments, stage_, state) : std::nullopt) {
      return skip(std::move(state), *result);
    }
    const bool recurs = std::ranges::count(callers_, address) > 1 || callers_.size() > kDeepestCall;
    Script* script = callee.kind == OwnerKind::Import || recurs ? nullptr : scripts_.at(address);
    if (script == nullptr) return skip_unseen(std::move(state), callee.kind == OwnerKind::Import);
    has_entered_kernel_ |= arguments[0] == context_ && arguments[1] != boxes_;
    callers_.push_back(address);
    Exit exit = perform({*script, saved}, std::move(state));
    callers_.pop_back();
    return exit;
  }

  Exit perform(Activation&& function, PaperState&& state) {
    go(function, kEntryBlock, std::move(state), function.exit.incidents);
    while (!function.pending.empty() && !must_stop()) {
      Visit& visit = function.visits.at(*function.pending.begin());
      function.pending.erase(function.pending.begin());
      visit.is_pending = false;
      Incidents incidents;
      const std::uint32_t fork = visit.state.fork;
      perform_block(function, function.script.blocks[visit.block], PaperState(visit.state),
                    incidents);
      if (visit.state.fork == fork) visit.incidents.add(incidents);
    }
    for (const auto& entry : function.visits) function.exit.incidents.add(entry.second.incidents);
    return std::move(function.exit);
  }

  // A state that is joined stands for all before it, so what those came to is forgotten: they knew
  // more than is true of every round of a loop.
  void go(Activation& function, Index to, PaperState&& state, Incidents& incidents) {
    const Script::Block& block = function.script.blocks[to];
    if (block.failure != Failure::None)
      return note_block(incidents, function.script, to, state.last_branch);
    const auto [entry, is_new] = function.visits.try_emplace(block.rank);
    Visit& visit = entry->second;
    // A loop whose exit only fails has no fork, and would go on for ever.
    const unsigned most_rounds =
        visit.state.checks == state.checks ? kMostRounds : kMostCheckedRounds;
    if (is_new ||
        (!visit.is_pending && visit.state.fork == state.fork && ++visit.rounds < most_rounds)) {
      visit.state = std::move(state);
    } else if (visit.state.join(state)) {
      visit.state.fork = ++forks_;
      visit.incidents = {};
    } else {
      return;
    }
    visit.block = to;
    visit.is_pending = true;
    function.pending.insert(block.rank);
  }

  void leave(Activation& function, const Word& target, PaperState&& state, Incidents& incidents) {
    Exit exit = enter(target, std::move(state), function.saved);
    incidents.add(exit.incidents);
    if (exit.state) function.exit.add(std::move(*exit.state));
  }

  void finish(Activation& function, const Instruction& last, PaperState&& state) const {
    // The decoder does not say what Arm's `pop {r4, pc}` restores.
    if (target_.architecture == Architecture::Arm && last.through == kNoRegister) {
      for (Register r = 4; r < 12; ++r) state.registers[r] = function.saved[r];
    }
    function.exit.add(std::move(state));
  }

  void jump_to_register(Activation& function, const Script::Block& block, const Word& target,
                        PaperState&& state, Incidents& incidents) {
    if (target.is_exact()) {
      if (target.bits == kReturnAddress) return function.exit.add(std::move(state));
      state.last_branch = Decider::Dtypes;
      const auto& starts = function.script.block_at;
      const auto found = starts.find(surroundings_.memory.without_thumb_bit(target.bits));
      if (found != starts.end()) return go(function, found->second, std::move(state), incidents);
      return leave(function, target, std::move(state), incidents);
    }
    state.last_branch = target.is_lost() ? Decider::Lost : Decider::Inputs;
    for (const Edge& edge : block.edges) {
      if (edge.otherwise) continue;
      state.fork = ++forks_;
      if (edge.to == kReturnSink) {
        leave(function, target, PaperState(state), incidents);
      } else {
        go(function, edge.to, PaperState(state), incidents);
      }
    }
  }

  // The way out of a block that its last instruction's condition gives.
  void take(Activation& function, const Script::Block& block, bool is_taken, PaperState&& state,
            Incidents& incidents) {
    const Script::Line& line = function.script.lines[block.end - 1];
    const Instruction& last = line.instruction;
    if (is_taken && last.flow == Flow::Return) return finish(function, last, std::move(state));
    if (is_taken && last.flow == Flow::JumpIndirect) {
      const Word target = state.registers[last.through];
      return jump_to_register(function, block, target, std::move(state), incidents);
    }
    const Edge* edge = edge_of(block, is_taken);
    if (edge == nullptr) {
      note_check(incidents, Failure::Abort, state.last_branch);
    } else if (edge->to == kAbortSink || edge->to == kReportSink) {
      note(incidents, function.script.blocks[edge->to].failure, state.last_branch,
           [&] { return endings_.of_call(last.target); });
    } else if (edge->to == kReturnSink) {
      const Address next = is_taken ? last.target : line.address + last.size;
      leave(function, exact(next), std::move(state), incidents);
    } else {
      go(function, edge->to, std::move(state), incidents);
    }
  }

  static const Edge* edge_of(const Script::Block& block, bool is_taken) {
    for (const Edge& edge : block.edges) {
      if (edge.otherwise != is_taken) return &edge;
    }
    return nullptr;
  }

  // A tensor that has as many dimensions as an empty list has none, so the list is never read.
  void assume_equal(const Script& script, const Script::Block& block, PaperState& state) const {
    const bool compares_itself = script.lines[block.end - 1].instruction.step_count > 0;
    const Index at = compares_itself ? block.end - 1 : std::max(block.end - 1, block.first + 1) - 1;
    const Instruction& test = script.lines[at].instruction;
    const Step& step = test.steps[0];
    if (test.step_count != 1 || (test.conditional && !compares_itself) ||
        step.operation != Operation::Compare || step.size != target_.pointer_size ||
        step.b.base == kNoRegister || step.b.index != kNoRegister || step.b.constant != 0) {
      return;
    }
    Word& a = state.registers[step.a];
    Word& b = state.registers[step.b.base];
    if ((a == exact(0) || b == exact(0)) && !a.is_lost() && !b.is_lost()) a = b = exact(0);
  }

  void branch(Activation& function, const Script::Block& block, const Word& flags,
              PaperState&& state, Incidents& incidents) {
    const Instruction& last = function.script.lines[block.end - 1].instruction;
    if (const std::optional<bool> is_taken = holds(last.condition, flags)) {
      state.last_branch = Decider::Dtypes;
      return take(function, block, *is_taken, std::move(state), incidents);
    }
    state.last_branch = decider_of(flags);
    const auto fails = [&](const Edge& edge) {
      return function.script.blocks[edge.to].failure != Failure::None;
    };
    if (std::ranges::none_of(block.edges, fails)) state.fork = ++forks_;
    ++state.checks;
    // Most branches are checks, and a way that fails needs no copy of the state.
    const Edge* taken = edge_of(block, true);
    if (last.flow == Flow::Jump && taken != nullptr && taken->to >= kEntryBlock && fails(*taken)) {
      note_block(incidents, function.script, taken->to, state.last_branch);
    } else {
      PaperState copy = state;
      if (last.condition == Condition::Equal) assume_equal(function.script, block, copy);
      take(function, block, true, std::move(copy), incidents);
    }
    if (last.condition == Condition::NotEqual) assume_equal(function.script, block, state);
    take(function, block, false, std::move(state), incidents);
  }

  // Returns false if no way comes back from it.
  bool perform_call(const Instruction& instruction, PaperState& state, Incidents& incidents) {
    const std::optional<bool> runs =
        instruction.conditional ? holds(instruction.condition, state.flags) : true;
    if (runs == false) return true;
    if (instruction.conditional) {
      state.last_branch = runs ? Decider::Dtypes : decider_of(state.flags);
    }
    const Word target = instruction.flow == Flow::Call ? exact(instruction.target)
                                                       : state.registers[instruction.through];
    std::optional<PaperState> passing_by;
    if (!runs) passing_by = state;
    Exit exit = call(target, std::move(state));
    incidents.add(exit.incidents);
    if (passing_by) exit.add(std::move(*passing_by));
    if (exit.state) state = std::move(*exit.state);
    return exit.state.has_value();
  }

  void perform_block(Activation& function, const Script::Block& block, PaperState&& state,
                     Incidents& incidents) {
    Script::Line* const lines = function.script.lines.data();
    limits_.instructions -= block.end - block.first;
    for (Index i = block.first; i < block.end; ++i) {
      const Instruction& instruction = lines[i].instruction;
      if (instruction.flow > Flow::Nop && !instruction.is_call()) {
        // A branch that compares, as cbz does, leaves the processor's flags alone.
        const Word before = state.flags;
        player_.play(lines[i], state);
        const Word flags = std::exchange(state.flags, before);
        return instruction.conditional ? branch(function, block, flags, std::move(state), incidents)
                                       : take(function, block, true, std::move(state), incidents);
      }
      const bool is_conditional = instruction.conditional && !instruction.is_call();
      if (!(is_conditional ? player_.play_if(lines[i], instruction.condition, state)
                           : player_.play(lines[i], state))) {
        return note_check(incidents, Failure::Refusal, state.last_branch);
      }
      if (instruction.is_call() && !perform_call(instruction, state, incidents)) return;
    }
    take(function, block, false, std::move(state), incidents);
  }

  Scripts& scripts_;
  Endings& endings_;
  const Surroundings& surroundings_;
  const Target& target_;
  Stage stage_;
  Player player_;
  const std::vector<Register> parameters_;
  const Register link_;
  const Register stack_pointer_;
  const bool is_boxed_;
  RehearsalLimits limits_;
  Word context_;
  Word boxes_;
  // It is the function that is given the context, and not the boxes.
  bool has_entered_kernel_ = false;
  // Since the last silent abort, it has made a check that returns an error.
  bool has_checked_since_ = false;
  std::vector<Address> callers_;
  std::uint32_t forks_ = 0;
};

}  // namespace

Rehearsal rehearse(Scripts& scripts, Endings& endings, Address entry, const Casting& casting,
                   const RehearsalLimits& limits) {
  return Director(scripts, endings, casting, limits).run(entry);
}

}  // namespace sizediff
