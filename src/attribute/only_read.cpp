// One pass for each function that refers to a variable follows which registers may point into it.
// Whatever the pass cannot follow counts as a write.

#include "attribute/only_read.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "code/isa/body.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kSmallestTable = 128;
constexpr std::size_t kMostTables = 32;
constexpr std::size_t kMostUsers = 16;
constexpr int kDeepestCall = 3;
// In instructions, for all the tables of a build.
constexpr std::int64_t kMostWork = 400'000;
// A loop that advances its pointer first starts this little before the table.
constexpr Address kReachBefore = 16;

struct Registers {
  // Those that may point into the table.
  std::uint64_t pointers = 0;
  // Those whose value is in `values`.
  std::uint64_t known = 0;
  std::array<std::uint64_t, kNoRegister + 1> values{};
};

constexpr std::uint64_t bit_of(Register reg) {
  return reg == kNoRegister ? 0 : std::uint64_t{1} << reg;
}

// Returns whether `into` has changed.
bool merge(std::optional<Registers>& into, const Registers& more) {
  if (!into) return (into = more).has_value();
  const auto before = std::pair(into->pointers, into->known);
  into->pointers |= more.pointers;
  into->known &= more.known;
  for (Register reg = 0; reg < kNoRegister; ++reg) {
    if (into->values[reg] != more.values[reg]) into->known &= ~bit_of(reg);
  }
  return before != std::pair(into->pointers, into->known);
}

class Watcher {
 public:
  Watcher(const Program& program, Decoder& decoder, const Extent& table, std::int64_t& work)
      : program_(program),
        target_(program.image.target),
        decoder_(decoder),
        table_(table),
        work_(work) {}

  bool has_seen_load() const { return has_seen_load_; }

  // `passed` are the registers in which the function gets the table.
  bool only_reads(Index function, std::uint64_t passed, int depth) {
    const Extent* extent = program_.layout.extent_at(program_.entity(function).address);
    if (depth > kDeepestCall || extent == nullptr || extent->kind != ExtentKind::Body ||
        extent->content != Content::Code || extent->size > kLargestBody ||
        program_.memory.bytes_from(extent->address).empty()) {
      return false;
    }
    Body body;
    decode_body(decoder_, program_.memory, {extent, 1}, body);
    work_ -= body.count;
    if (work_ < 0 || body.count == 0 || body.undecoded > 0) return false;

    Pass pass = {body, *extent, depth, std::vector<std::optional<Registers>>(body.count)};
    Registers entry = {.pointers = passed};
    if (target_.global_pointer != 0) {
      entry.known = bit_of(target_.convention.global_pointer);
      entry.values[target_.convention.global_pointer] = target_.global_pointer;
    }
    reach(pass, 0, entry);
    // Landing pads and the cases of a table are reached from nowhere that shows here.
    for (Index start = 0; start < body.count; ++start) {
      if (!pass.states[start]) reach(pass, start, {.known = entry.known, .values = entry.values});
      while (!pass.pending.empty()) {
        const Index at = pass.pending.back();
        pass.pending.pop_back();
        if (--work_ < 0) return false;
        run(pass, at);
      }
    }
    // The start-up code that fills the section has the address of its first variable.
    return !pass.escapes || pass.copies_section;
  }

 private:
  struct Pass {
    const Body& body;
    const Extent& extent;
    int depth;
    std::vector<std::optional<Registers>> states;
    std::vector<Index> pending;
    bool escapes = false;
    bool copies_section = false;
  };

  static void reach(Pass& pass, Index at, const Registers& state) {
    if (at < pass.body.count && merge(pass.states[at], state)) pass.pending.push_back(at);
  }

  bool is_near(Address address) const {
    if (address - table_.address < table_.size) return true;
    if (table_.address - address > kReachBefore && address != table_.end()) return false;
    const Extent* other = program_.layout.extent_at(address);
    return other == nullptr || other->address != address;
  }

  static std::optional<std::uint64_t> value_of(const Operand& operand, const Registers& state) {
    if (operand.index != kNoRegister || (bit_of(operand.base) & ~state.known) != 0) return {};
    return operand.constant + (operand.base == kNoRegister ? 0 : state.values[operand.base]);
  }

  // An address is often a part in a register, which need not lie in the table, plus a constant.
  bool points_in(const Operand& operand, const Registers& state) const {
    if ((state.pointers & (bit_of(operand.base) | bit_of(operand.index))) != 0) return true;
    const auto constant = static_cast<Address>(operand.constant);
    return is_near(constant) || ((bit_of(operand.base) & state.known) != 0 &&
                                 is_near(constant + state.values[operand.base]));
  }

  std::optional<std::uint64_t> result_of(const Step& step, const Registers& state) const {
    const std::optional<std::uint64_t> b = value_of(step.b, state);
    if (!b) return {};
    if (step.operation <= Operation::MoveUpper) return b;
    if (step.operation == Operation::Load) {
      const Section* section = program_.memory.section_at(*b);
      if (section == nullptr || step.size != target_.pointer_size ||
          (section->writable && section->purpose != Purpose::OffsetTable)) {
        return {};
      }
      const std::optional<Address> pointer = program_.memory.pointer_at(*b);
      return pointer ? pointer : program_.memory.read(*b, step.size);
    }
    if ((bit_of(step.a) & state.known) == 0) return {};
    const std::uint64_t a = state.values[step.a];
    if (step.operation == Operation::Add) return a + *b;
    if (step.operation == Operation::Or) return a | *b;
    if (step.operation == Operation::And) return a & *b;
    return {};
  }

  void run_step(Pass& pass, const Instruction& instruction, const Step& step, Registers& state) {
    const bool through = points_in(step.b, state);
    if (step.operation == Operation::Store) {
      pass.escapes |=
          through || (state.pointers & (bit_of(step.a) | instruction.stored_registers)) != 0;
      return;
    }
    has_seen_load_ |= through && step.operation == Operation::Load;
    if (step.operation == Operation::Compare || step.operation == Operation::Test) return;
    if (step.to == kNoRegister) return;
    std::optional<std::uint64_t> value = result_of(step, state);
    if (value && step.size < 8) *value &= (std::uint64_t{1} << 8 * step.size) - 1;
    bool is_pointer = step.operation != Operation::Load && step.operation != Operation::SetIf &&
                      (through || (state.pointers & bit_of(step.a)) != 0);
    // A page's address is no pointer yet.
    if (step.operation == Operation::MoveUpper) {
      is_pointer = value == table_.address;
    } else if (value) {
      is_pointer |= is_near(*value);
    }
    const Section& section = program_.image.sections[table_.section];
    pass.copies_section |= value == section.load_address &&
                           section.load_address != section.address &&
                           table_.address == section.address;
    const std::uint64_t bit = bit_of(step.to);
    state.pointers = is_pointer ? state.pointers | bit : state.pointers & ~bit;
    state.known = value ? state.known | bit : state.known & ~bit;
    state.values[step.to] = value.value_or(0);
  }

  // Steps leave out some instructions that write, such as vector stores, atomics and string moves.
  bool may_write(const Pass& pass, Index at) {
    const Instruction& instruction = pass.body.instructions()[at];
    if (instruction.flow != Flow::Next) return false;
    const auto steps = instruction.used_steps();
    if (!steps.empty() && (instruction.overwrites & ~kFlagsMask) == 0) return false;
    if (std::ranges::count(steps, Operation::Load, &Step::operation) > 0) return false;
    const Address address = pass.body.addresses[at];
    const bool is_arm = target_.architecture == Architecture::Arm;
    const std::string text =
        decoder_.text(program_.memory.bytes_from(address).first(instruction.size), address,
                      is_arm && (target_.m_profile || instruction.size == 2) ? CodeMode::Thumb
                                                                             : CodeMode::Native);
    return (text.empty() && instruction.step_count == 0) || text.find_first_of("[(") != text.npos ||
           (is_arm && !target_.m_profile);
  }

  bool passes_safely(const Pass& pass, const Instruction& call, const Registers& state) {
    const std::uint64_t passed = state.pointers & target_.convention.arguments;
    if (passed == 0) return true;
    if (call.flow != Flow::Call && call.flow != Flow::Jump) return false;
    const Index callee = program_.layout.entity_at(call.target);
    if (callee == kNoIndex || program_.entity(callee).address != call.target) return false;
    const auto [known, is_new] = callees_.try_emplace({callee, passed}, false);
    if (is_new) known->second = only_reads(callee, passed, pass.depth + 1);
    return known->second;
  }

  void run(Pass& pass, Index at) {
    const Instruction& instruction = pass.body.instructions()[at];
    const Registers before = *pass.states[at];
    Registers state = before;
    pass.escapes = pass.escapes || (state.pointers != 0 && may_write(pass, at));
    for (const Step& step : instruction.used_steps()) run_step(pass, instruction, step, state);
    const std::uint64_t overwritten = instruction.overwrites & ~kFlagsMask;
    const bool loads =
        std::ranges::count(instruction.used_steps(), Operation::Load, &Step::operation) > 0;
    state.known &= ~overwritten;
    state.pointers = before.pointers != 0 && !loads ? state.pointers | overwritten
                                                    : state.pointers & ~overwritten;
    state.pointers &= ~bit_of(kScratch);

    const CallingConvention& convention = target_.convention;
    const Register result =
        target_.architecture == Architecture::X86_64 ? 0 : convention.first_argument;
    const Index target =
        instruction.flow == Flow::Jump ? pass.body.instruction_at(instruction.target) : kNoIndex;
    if (target != kNoIndex) {
      reach(pass, target, state);
    } else if (instruction.flow == Flow::Return) {
      pass.escapes |= (state.pointers & bit_of(result)) != 0;
    } else if (instruction.flow == Flow::JumpIndirect) {
      pass.escapes |= state.pointers != 0;
    } else if (instruction.is_call() || instruction.flow == Flow::Jump) {
      pass.escapes = pass.escapes || !passes_safely(pass, instruction, state) ||
                     (instruction.flow == Flow::Jump && state.pointers != 0 &&
                      program_.layout.entity_at(instruction.target) == pass.extent.entity);
      state.pointers &= ~std::uint64_t{convention.caller_saved};
      state.known &= ~std::uint64_t{convention.caller_saved};
    }
    if (instruction.flow <= Flow::CallIndirect) reach(pass, at + 1, state);
    if (instruction.conditional) reach(pass, at + 1, before);
  }

  const Program& program_;
  const Target& target_;
  Decoder& decoder_;
  const Extent& table_;
  std::int64_t& work_;
  std::map<std::pair<Index, std::uint64_t>, bool> callees_;
  bool has_seen_load_ = false;
};

// Compilers reach the variables of one input section from one address, so it must have its own.
bool stands_alone(const Program& program, const Extent& extent) {
  if (program.image.target.architecture == Architecture::X86_64) return true;
  const InputSection* input = program.placements.at(extent.section, extent.address);
  return input != nullptr && input->address == extent.address && input->size < extent.size + 8;
}

// A section of its author's choosing may be there for hardware to read, as may a vector table.
std::vector<const Extent*> tables_in(const Program& program) {
  std::vector<const Extent*> tables;
  for (const Extent& extent : program.layout.extents()) {
    if (extent.size < kSmallestTable || extent.kind != ExtentKind::Body ||
        extent.content == Content::Code || extent.content == Content::Zero) {
      continue;
    }
    const Section& section = program.image.sections[extent.section];
    const Entity& entity = program.entity(extent.entity);
    if (section.writable && section.purpose == Purpose::General && !entity.exported &&
        entity.kind == OwnerKind::Variable && !entity.name.empty() &&
        stands_alone(program, extent)) {
      tables.push_back(&extent);
    }
  }
  std::ranges::stable_sort(tables, std::greater(), &Extent::size);
  tables.resize(std::min(tables.size(), kMostTables));
  return tables;
}

}  // namespace

std::vector<Index> variables_only_read(const Program& program) {
  const Provenance& provenance = program.image.provenance;
  if (!provenance.detail.code || !is_linked(provenance.kind)) return {};
  const std::vector<const Extent*> tables = tables_in(program);
  const std::unique_ptr<Decoder> decoder =
      tables.empty() ? nullptr : make_decoder(program.image.target);
  if (decoder == nullptr) return {};

  // A pointer just before a table counts for its neighbour, whose users are watched too.
  std::vector<std::uint32_t> watched(program.entity_count());
  for (std::size_t i = 0; i < tables.size(); ++i) {
    for (const Address address : {tables[i]->address, tables[i]->address - 1}) {
      const Index entity = program.layout.entity_at(address);
      if (entity != kNoIndex) watched[entity] |= 1U << i;
    }
  }
  std::vector<std::vector<Index>> users(tables.size());
  for (Index from = 0; from < program.entity_count(); ++from) {
    const bool is_function = program.entity(from).kind == OwnerKind::Function;
    for (const Link& link : program.graph.links_of(from)) {
      for (std::size_t i = 0; watched[link.to] != 0 && i < tables.size(); ++i) {
        const bool is_table = link.to == tables[i]->entity;
        if ((watched[link.to] >> i & 1) != 0 && (is_table || (is_function && link.offset > 0)) &&
            (users[i].empty() || users[i].back() != from)) {
          users[i].push_back(from);
        }
      }
    }
  }
  std::vector<Index> found;
  std::int64_t work = kMostWork;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (users[i].size() > kMostUsers || program.graph.is_pinned(tables[i]->entity)) continue;
    Watcher watcher(program, *decoder, *tables[i], work);
    const auto only_reads = [&](Index user) { return watcher.only_reads(user, 0, 0); };
    if (std::ranges::all_of(users[i], only_reads) && watcher.has_seen_load()) {
      found.push_back(tables[i]->entity);
    }
  }
  return found;
}

}  // namespace sizediff
