// The half of the Tracker that carries out one step. tracker.cpp walks the blocks.

#include <bit>

#include "code/flow/tracker.h"

namespace sizediff {
namespace {

// A smaller immediate is a number, even if something is mapped there.
constexpr Address kLeastImmediateAddress = 0x10000;

}  // namespace

Value Tracker::operand(const Operand& operand, const MachineState& state) {
  Value value = operand.base != kNoRegister ? state.registers[operand.base] : Value::None;
  if (operand.index != kNoRegister) {
    Value index = state.registers[operand.index];
    if (value != Value::None && !values_.is_constant(value) && !values_.is_constant(index) &&
        values_.source(value) != values_.source(index)) {
      return values_.unknown();
    }
    if (operand.index_size != 0)
      index = values_.cut(index, operand.index_size, operand.index_signed);
    if (operand.shift != 0) {
      index = values_.combine(Operation::ShiftLeft, index, values_.constant(operand.shift), 8);
    }
    value = value != Value::None ? values_.combine(Operation::Add, value, index, 8) : index;
  }
  if (value == Value::None) {
    return values_.constant(
        static_cast<std::uint64_t>(operand.constant), ConstantKind::Number,
        operand.is_relative ? values_.addresses().field(operand.constant) : Origin::None);
  }
  return values_.plus(value, operand.constant);
}

[[gnu::flatten, gnu::noinline]] Value Tracker::condition(Condition condition,
                                                         const MachineState& state) {
  const MachineState::Flags& flags = state.flags;
  // Only x86 clears the overflow flag in a Test, which the signed conditions read.
  const bool is_signed = condition >= Condition::Less && condition <= Condition::GreaterOrEqual;
  if (flags.a == Value::None || (flags.from == Operation::Test && is_signed &&
                                 target_.architecture != Architecture::X86_64)) {
    return values_.unknown();
  }
  Value a = flags.a;
  Value b = flags.b;
  if (!values_.is_constant(a) && !values_.is_constant(b) &&
      values_.source(a) != values_.source(b)) {
    b = state.as_assumed(b, flags.size, values_);
    if (b == flags.b) a = state.as_assumed(a, flags.size, values_);
  }
  return values_.holds(condition, flags.from, a, b, flags.size);
}

[[gnu::flatten]] void Tracker::run_step(const Step& step, MachineState& state) {
  // Half of a kernel's instructions load vectors through pointers that we know nothing of.
  if (step.operation == Operation::Load && step.to == kNoRegister && target_.position_independent &&
      step.b.base != kNoRegister && !values_.is_constant(state.registers[step.b.base])) {
    return;
  }
  const Value b = operand(step.b, state);
  const Value a = state.registers[step.a];
  Value result = Value::None;
  switch (step.operation) {
    case Operation::Move:
      result = values_.cut(b, step.size, step.is_signed);
      if (step.b.constant != 0 && values_.is_constant(result)) result = note_pointer(result);
      break;
    case Operation::MoveAddress:
      result = values_.cut(b, target_.pointer_size, false);
      if (!values_.is_constant(result)) break;
      result = note_pointer(values_.constant(values_.number(result), ConstantKind::WholeAddress,
                                             values_.origin(result)));
      break;
    case Operation::MoveUpper:
      result = values_.constant(static_cast<Address>(step.b.constant), ConstantKind::UpperAddress,
                                values_.origin(b));
      result = values_.cut(result, step.size, step.is_signed);
      break;
    case Operation::Load:
      note_access(b);
      if (step.to == kNoRegister) return;
      result = load(b, step, state);
      break;
    case Operation::Store:
      note_access(b);
      return step.size > 8 ? store_several(b, step, state) : store(b, step, state);
    case Operation::Compare:
    case Operation::Test:
      state.flags = {a, b, step.operation, step.size};
      seen_.results[at_] = values_.is_constant(a) ? b : a;
      return;
    case Operation::Select:
      // The choice is a new unknown, so that a switch on `half ? float : dtype` is about the
      // result.
      result = values_.either(a, b);
      break;
    case Operation::SetIf:
      result = condition(step.condition, state);
      break;
    default:
      result = arithmetic(step, a, b);
      break;
  }
  if (values_.is_constant(result) && values_.constant_kind(result) != ConstantKind::Number) {
    // movw and lui also load plain numbers, which tell two functions apart.
    const bool near_address = values_.constant_kind(result) == ConstantKind::UpperAddress ||
                              memory_.section_at(values_.number(result)) != nullptr;
    if (near_address) seen_.address_parts.push_back(at_);
  }
  seen_.results[at_] = result;
  if (step.to != kNoRegister) state.registers[step.to] = result;
}

Value Tracker::arithmetic(const Step& step, Value a, Value b) {
  // Aligning the stack moves it by some amount, and any will do.
  if (step.operation == Operation::And && step.to == convention_.stack_pointer) {
    return values_.plus(a, -4096);
  }
  const auto is_upper = [&](Value v) {
    return values_.is_constant(v) && values_.constant_kind(v) == ConstantKind::UpperAddress;
  };
  Value result = values_.combine(step.operation, a, b, step.size);
  if (step.is_signed) result = values_.cut(result, step.size, true);
  const bool completes = values_.is_constant(result) && !is_upper(result);
  return completes && (is_upper(a) || is_upper(b)) ? note_pointer(result) : result;
}

Value Tracker::load(Value address, const Step& step, const MachineState& state) {
  if (step.size > 8) return values_.unknown();
  const Values::Place place = values_.place_of(address);
  AddressLog& log = values_.addresses();
  const auto is_table = [&] {
    const std::optional<Address> table = values_.anchor(address);
    if (table) log.ask(log.or_fixed(values_.origin(address), *table), AddressLog::kPlace);
    return table && memory_.section_at(*table) != nullptr;
  };
  Value value = Value::None;
  if (place.base == Value::None) {
    value = load_constant(address, step.size);
  } else if (place.base != stack_base_ && is_table()) {
    value = values_.table_entry(address, step.size);
  } else {
    if (place.base != address && values_.origin(address) != Origin::None) log.close();
    value = place.base == stack_base_ ? state.load(place, step.size, values_)
                                      : values_.loaded(place, step.size);
  }
  return step.is_signed ? values_.cut(value, step.size, true) : value;
}

[[gnu::noinline]] Value Tracker::load_constant(Value place, unsigned size) {
  AddressLog& log = values_.addresses();
  const Address address = values_.number(place);
  const Section* section = memory_.section_at(address);
  if (section != nullptr && section->content == Content::Code) {
    log.close();
    if (const auto literal = memory_.read(address, size)) {
      seen_.literals.push_back({*literal,
                                {Value::None, static_cast<std::int64_t>(address)},
                                at_,
                                static_cast<std::uint8_t>(size)});
      if (size != target_.pointer_size) return values_.constant(*literal);
      // Position-independent code adds the program counter to it.
      const bool is_address =
          !memory_.fixups_in(address, 1).empty() && memory_.section_at(*literal) != nullptr;
      if (target_.position_independent && !is_address)
        return values_.constant(*literal, ConstantKind::UpperAddress);
      return note_pointer(values_.constant(*literal, ConstantKind::WholeAddress));
    }
  } else if (section != nullptr && size == target_.pointer_size &&
             section->purpose == Purpose::OffsetTable) {
    const Origin origin = log.pointer_at(log.or_fixed(values_.origin(place), address));
    if (const auto pointer = memory_.pointer_at(address)) {
      return values_.constant(*pointer, ConstantKind::WholeAddress, origin);
    }
  }
  return values_.loaded_at(place, size);
}

[[gnu::noinline]] void Tracker::store_several(Value address, Step step, MachineState& state) {
  unsigned listed = body_->instructions()[at_].stored_registers;
  if (listed == 0) return store(address, step, state);
  for (step.size = 4; listed != 0; listed &= listed - 1, address = values_.plus(address, 4)) {
    step.a = static_cast<Register>(std::countr_zero(listed));
    store(address, step, state);
  }
}

void Tracker::store(Value address, const Step& step, MachineState& state) {
  const Values::Place place = values_.place_of(address);
  const Value value = step.a != kNoRegister ? state.registers[step.a] : Value::None;
  const bool on_stack = place.base == stack_base_;
  if (values_.is_constant(value)) {
    seen_.stores.push_back({values_.number(value), place, at_, step.size, on_stack});
  }
  if (!on_stack) return;
  if (values_.origin(address) != Origin::None) values_.addresses().close();
  // A number is as a rule a counter's or a result's first value, which a loop or a callee changes
  // without our seeing it. One that is pushed is popped at once, as -Oz loads registers.
  const bool is_pushed = step.b.base == convention_.stack_pointer && step.b.constant < 0;
  const bool is_number =
      values_.is_constant(value) && values_.constant_kind(value) == ConstantKind::Number;
  state.store(place.offset, step.size, is_number && !is_pushed ? values_.unknown() : value,
              values_);
}

void Tracker::note_access(Value address) {
  // Arm's loads and stores have no room for an address.
  const bool is_derived =
      target_.architecture == Architecture::Arm && !target_.position_independent;
  if (values_.is_constant(address)) {
    refer({.target = values_.number(address),
           .access = Access::Contents,
           .is_derived = is_derived,
           .origin = values_.origin(address)});
  } else if (!target_.position_independent) {
    const Address table = values_.as_address(values_.place_of(address).offset);
    if (table >= kLeastImmediateAddress) refer({.target = table, .is_derived = is_derived});
  }
}

// Returns the constant, as an address if it is one.
Value Tracker::note_pointer(Value value) {
  const Address address = values_.number(value);
  if (values_.constant_kind(value) == ConstantKind::Number) {
    if (target_.position_independent || address < kLeastImmediateAddress ||
        memory_.section_at(address) == nullptr) {
      return value;
    }
    value = values_.constant(address, ConstantKind::WholeAddress);
  }
  if (address == 0) return value;
  refer({.target = memory_.without_thumb_bit(address),
         .lacks_thumb_bit = target_.m_profile && (address & 1) == 0,
         .origin = values_.origin(value)});
  return value;
}

[[gnu::flatten, gnu::noinline]] void Tracker::refer(SeenReference reference) {
  AddressLog& log = values_.addresses();
  reference.instruction = at_;
  reference.origin = log.or_fixed(reference.origin, reference.target);
  log.ask(reference.origin,
          AddressLog::kPlace | (reference.access == Access::Pointer ? AddressLog::kMessage : 0));
  if (memory_.section_at(reference.target) == nullptr) return;
  seen_.address_parts.push_back(at_);
  seen_.references.push_back(reference);
}

}  // namespace sizediff
