#include "code/isa/thumb_tables.h"

#include <algorithm>
#include <optional>

#include "code/isa/arm_lowering.h"
#include "code/isa/lowering.h"

namespace sizediff {
namespace {

// __gnu_thumb1_case_uqi and its kin are known by their code, as a stripped file has no names.
// An object has only the name.
struct CaseRoutine {
  std::string_view name;
  std::array<std::uint16_t, 6> start;
  std::uint8_t entry_shift;
  bool is_signed;
};
constexpr std::array<CaseRoutine, 5> kCaseRoutines = {{
    {"__gnu_thumb1_case_uqi", {0xb402, 0x4671, 0x0849, 0x0049, 0x5c09, 0x0049}, 0, false},
    {"__gnu_thumb1_case_sqi", {0xb402, 0x4671, 0x0849, 0x0049, 0x5609, 0x0049}, 0, true},
    {"__gnu_thumb1_case_uhi", {0xb403, 0x4671, 0x0849, 0x0040, 0x0049, 0x5a09}, 1, false},
    {"__gnu_thumb1_case_shi", {0xb403, 0x4671, 0x0849, 0x0040, 0x0049, 0x5e09}, 1, true},
    {"__gnu_thumb1_case_si", {0xb403, 0x4671, 0x3102, 0x0889, 0x0080, 0x0089}, 2, false},
}};

const CaseRoutine* case_routine_at(Address address, const Memory& memory) {
  const Bytes code = memory.bytes_from(address);
  const std::vector<Import>& imports = memory.image().imports;
  const auto import = std::partition_point(imports.begin(), imports.end(),
                                           [&](const Import& it) { return it.at < address; });
  const std::string_view name =
      import != imports.end() && import->at == address ? import->name : std::string_view();
  for (const CaseRoutine& routine : kCaseRoutines) {
    if (routine.name == name) return &routine;
    std::size_t i = 0;
    while (i < routine.start.size() && 2 * i + 2 <= code.size() &&
           halfword_at(code, 2 * i) == routine.start[i])
      ++i;
    if (i == routine.start.size()) return &routine;
  }
  return nullptr;
}

// The number of entries that the range check before a jump allows.
std::optional<std::uint64_t> checked_count(std::span<const Instruction> code) {
  constexpr std::size_t kFarthestCheck = 6;
  bool checks = false;
  for (std::size_t back = 1; back <= std::min(code.size(), kFarthestCheck); ++back) {
    const Instruction& instruction = code[code.size() - back];
    checks |= instruction.condition == Condition::Above ||
              instruction.condition == Condition::BelowOrEqual;
    const Step& step = instruction.steps[0];
    if (checks && instruction.step_count == 1 && step.operation == Operation::Compare) {
      if (!step.b.is_constant()) break;
      return static_cast<std::uint64_t>(step.b.constant) + 1;
    }
  }
  return std::nullopt;
}

}  // namespace

void rewrite_case_call(Instruction& call, Address address, const Memory& memory) {
  const CaseRoutine* routine = case_routine_at(call.target, memory);
  if (routine == nullptr) return;
  const bool words = routine->entry_shift == 2;
  const auto table = static_cast<std::int64_t>(words ? (address + 7) & ~Address{3} : address + 4);
  const StepWriter write(call, 4);
  write.move(kArmLink, constant_operand(static_cast<std::int64_t>(call.target)),
             Operation::MoveAddress);
  StepWriter(call, 1 << routine->entry_shift, routine->is_signed)
      .load(kScratch, {table, kNoRegister, 0, routine->entry_shift});
  write.move(kScratch, {table, kNoRegister, kScratch, static_cast<std::uint8_t>(words ? 0 : 1)});
  call.flow = Flow::JumpIndirect;
  call.through = kScratch;
}

unsigned inline_table_size(std::span<const Instruction> code, Address next, const Extent& part,
                           const Memory& memory) {
  const auto steps = code.back().used_steps();
  const auto load = std::find_if(steps.begin(), steps.end(), [](const Step& step) {
    return step.operation == Operation::Load && step.b.index != kNoRegister;
  });
  if (load == steps.end() || code.back().conditional) return 0;
  auto table = static_cast<Address>(load->b.constant);
  if (load->b.base != kNoRegister && code.size() >= 2) {
    const Step& before = code[code.size() - 2].steps[0];
    if (before.operation == Operation::MoveAddress) table = static_cast<Address>(before.b.constant);
  }
  if (table - next > 2) return 0;

  Address end = part.end();
  if (const auto count = checked_count(code)) {
    end = std::min(end, table + *count * load->size);
  } else {
    // The table ends where the nearest of its cases starts.
    const Step& last = steps.back();
    for (Address at = table; at < end; at += load->size) {
      const Address entry = memory.read(at, load->size).value_or(0);
      const Address target =
          &last == &*load ? entry & ~Address{1} : table + (entry << last.b.shift);
      if (target > at) end = std::min(end, target);
    }
  }
  return static_cast<unsigned>((end + 1 - next) & ~Address{1});
}

}  // namespace sizediff
