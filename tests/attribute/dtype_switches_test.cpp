#include <doctest/doctest.h>

#include "attribute/program_builder.h"

namespace sizediff::test {
namespace {

using enum SwitchRule;

// ExecuTorch's ScalarType, and where these tensors keep it.
constexpr unsigned kByte = 0, kChar = 1, kInt = 3, kLong = 4, kFloat = 6, kDouble = 7, kBool = 11;
constexpr std::int32_t kDtypeField = 56;
constexpr std::int32_t kOtherField = 24;

Switch byte_switch(Lanes live, std::int32_t field, Fallback fallback = Fallback::Aborts,
                   Message message = Message::None) {
  return {.live = live, .field = field, .width = 1, .fallback = fallback, .message = message};
}

// Another kernel shows where tensors keep their dtype.
ProgramBuilder& with_known_field(ProgramBuilder& program) {
  return program.kernel("mul_out").switches(
      byte_switch(values({kChar, kInt, kFloat}), kDtypeField));
}

SwitchRule rule_in_kernel(const Switch& found) {
  ProgramBuilder program;
  return with_known_field(program).kernel("add_out").switches(found).rule("add_out");
}

TEST_CASE("the runtime's message in the default case is enough, wherever the switch is") {
  const Switch found =
      byte_switch(values({kByte, kChar}), -1, Fallback::Reports, Message::UnhandledDtype);
  CHECK(rule_in_kernel(found) == DefaultMessage);
  ProgramBuilder program;
  CHECK(with_known_field(program).function("f").switches(found).rule("f") == DefaultMessage);
}

TEST_CASE("without that message a switch must be in a kernel, on values that the enum has") {
  ProgramBuilder program;
  with_known_field(program).function("f").switches(
      byte_switch(values({kChar, kInt, kFloat}), kDtypeField));
  CHECK(program.rule("f") == OutsideKernel);
  CHECK(rule_in_kernel(byte_switch(values({kFloat, 44, 45}), kDtypeField)) == ForeignValue);
  CHECK(rule_in_kernel(byte_switch(values({kInt, kFloat, 45}), -1)) == ForeignValue);
  CHECK(rule_in_kernel(byte_switch(values({kInt, 45}), -1)) == ForeignValue);
}

TEST_CASE("a value that is newer than the rules costs only its own case a dtype") {
  CHECK(rule_in_kernel(byte_switch(values({kInt, kFloat, kBool, 45}), -1)) == LikeDtypes);
  ProgramBuilder program;
  with_known_field(program).kernel("add_out").switches(
      byte_switch(values({kFloat, 45}), kDtypeField));
  program.in_case(lane(kFloat));
  CHECK(program.describe("add_out", 1) == "add_out float32 compute");
  CHECK(program.attribution().dtype_cases.size() == 3 + 1);
}

TEST_CASE("a message that is newer than the rules speaks for a switch on a tensor's first field") {
  const auto rule_for = [](Message message) {
    ProgramBuilder program;
    program.kernel("sub_out").switches(byte_switch(values({kChar, kInt, kFloat}), 0));
    program.kernel("add_out");
    program.switches(byte_switch(values({kChar, kFloat}), 0, Fallback::Continues, message));
    return program.rule("add_out");
  };
  CHECK(rule_for(Message::Other) == OpenField);
  CHECK(rule_for(Message::None) == DefaultGoesOn);
}

TEST_CASE("a switch on a parameter is refused where the function's name has no such type") {
  const Switch found = {
      .live = values({kByte, kInt, kFloat}), .fallback = Fallback::Aborts, .on_argument = true};
  ProgramBuilder program;
  program.kernel("add_out").calls("_Z1f5Group").calls("_Z1f10ScalarType");
  program.function("_Z1f5Group").switches(found).function("_Z1f10ScalarType").switches(found);
  CHECK(program.rule("_Z1f5Group") == OtherParameter);
  CHECK(program.rule("_Z1f10ScalarType") == LikeDtypes);
}

TEST_CASE("values that count up are dtypes only in the field that other dtype switches read") {
  for (const Lanes live : {values({0, 1, 2}), values({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})}) {
    CHECK(rule_in_kernel(byte_switch(live, kDtypeField)) == Field);
    CHECK(rule_in_kernel(byte_switch(live, kOtherField)) == OrdinaryEnum);
    CHECK(rule_in_kernel(byte_switch(live, -1)) == OrdinaryEnum);
  }
}

TEST_CASE("gaps among the values speak for a dtype, and a message of its own against") {
  CHECK(rule_in_kernel(byte_switch(values({kInt, kFloat, kBool}), -1)) == LikeDtypes);
  CHECK(rule_in_kernel(byte_switch(values({kInt, kBool}), -1)) == Gaps);
  CHECK(rule_in_kernel(byte_switch(values({kInt, kBool}), -1, Fallback::Aborts, Message::Other)) ==
        OwnMessage);
}

TEST_CASE("a switch whose default goes on needs the field, or four cases like dtypes") {
  const auto rule_for = [](Lanes live, std::int32_t field) {
    return rule_in_kernel(byte_switch(live, field, Fallback::Continues));
  };
  CHECK(rule_for(values({kInt, kLong}), kDtypeField) == OpenField);
  CHECK(rule_for(values({kInt, kLong, kFloat, kDouble}), -1) == OpenValues);
  CHECK(rule_for(values({kInt, kLong, kFloat}), -1) == DefaultGoesOn);
}

TEST_CASE("one case counts where other values abort, and not where it is a check") {
  CHECK(rule_in_kernel(byte_switch(lane(kLong), kDtypeField)) == LoneField);
  CHECK(rule_in_kernel(byte_switch(lane(kFloat), -1)) == LoneFloat);
  CHECK(rule_in_kernel(byte_switch(lane(kLong), kDtypeField, Fallback::Aborts, Message::Error)) ==
        OwnMessage);
  // quantize_per_tensor checks that its scale is a double.
  CHECK(rule_in_kernel(byte_switch(lane(kDouble), kDtypeField, Fallback::Reports)) ==
        CheckThatReturns);
  // libgcc's unwinder aborts unless a register has 8 bytes.
  CHECK_FALSE(accepts(rule_in_kernel(byte_switch(lane(8), -1))));
}

TEST_CASE("one case counts where the others are still there, and only fail") {
  Switch found = byte_switch(lane(kLong), kDtypeField, Fallback::Reports);
  found.failing = values({kInt, kFloat});
  CHECK(rule_in_kernel(found) == CaseLeft);
}

TEST_CASE("a check of the indices does not hide the switch inside it") {
  ProgramBuilder program;
  program.kernel("add_out").switches(byte_switch(lane(kLong), kDtypeField)).in_case(lane(kLong));
  program.switches(byte_switch(values({kChar, kInt, kFloat}), kDtypeField)).in_case(lane(kFloat));
  CHECK(program.rule("add_out", 0) == CheckBeforeSwitch);
  CHECK(program.describe("add_out", 2) == "add_out float32 compute");
}

TEST_CASE("offset 0 is the dtype's only where no other offset is") {
  ProgramBuilder program;
  program.kernel("sub_out").switches(byte_switch(values({kChar, kInt, kFloat}), 0));
  program.kernel("add_out").switches(byte_switch(values({0, 1, 2}), 0));
  SUBCASE("alone") { CHECK(program.rule("add_out") == Field); }
  SUBCASE("beside another") { CHECK(with_known_field(program).rule("add_out") == OrdinaryEnum); }
}

TEST_CASE("an offset with few votes beside another's is not the dtype's") {
  ProgramBuilder program;
  for (int i = 0; i < 5; ++i) with_known_field(program);
  program.kernel("sub_out").switches(byte_switch(values({kChar, kInt, kFloat}), kOtherField));
  program.kernel("add_out").switches(byte_switch(values({0, 1, 2}), kOtherField));
  CHECK(program.rule("add_out") == OrdinaryEnum);
}

TEST_CASE("a label and a case record the rule of their outermost switch") {
  ProgramBuilder program;
  program.kernel("add_out")
      .switches(byte_switch(lane(kInt), -1, Fallback::Aborts, Message::UnhandledDtype))
      .in_case(lane(kInt))
      .switches(byte_switch(values({kLong, kBool}), -1))
      .in_case(lane(kBool));
  CHECK(program.describe("add_out", 2) == "add_out int32 bool compute");
  CHECK(program.label("add_out", 2).switch_rule == DefaultMessage);
  CHECK(program.label("add_out", 0).switch_rule == None);
  const Attribution& found = program.attribution();
  REQUIRE(found.dtype_cases.size() == 3);
  CHECK(found.dtype_cases[0].rule == DefaultMessage);
  CHECK(found.dtype_cases[0].within.empty());
  CHECK(found.dtype_cases[2].rule == Gaps);
  CHECK(found.dtype_cases[2].within == DtypeList{found.dtype_cases[0].dtype});
}

}  // namespace
}  // namespace sizediff::test
