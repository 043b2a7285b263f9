#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "attribute/program_builder.h"

namespace sizediff::test {
namespace {

constexpr Lanes kIntLane = lane(3), kLongLane = lane(4), kFloatLane = lane(6);
constexpr Switch kDtypeSwitch = {.live = kIntLane | kLongLane | kFloatLane,
                                 .width = 1,
                                 .fallback = Fallback::Aborts,
                                 .message = Message::UnhandledDtype};

TEST_CASE("the registration table names the kernel that its function calls") {
  ProgramBuilder program;
  program.function("init").registers("aten::_softmax.out", "unbox");
  program.function("unbox").calls("fast_out").kernel("fast_out");
  CHECK(program.describe("fast_out") == "aten::_softmax.out - compute");
  CHECK(program.describe("unbox") == "aten::_softmax.out - registration");
  CHECK(program.describe("aten::_softmax.out") == "aten::_softmax.out - registration");
  CHECK(program.label("unbox").op_evidence == LabelEvidence::Registration);
}

TEST_CASE("a helper is its one operator's, shared by several, and no one's if main calls it too") {
  ProgramBuilder program;
  program.kernel("add_out").calls("own").calls("both").calls("general");
  program.kernel("mul_out").calls("both").calls("add_out");
  program.function("main").calls("general");
  program.function("own").function("both").function("general");
  CHECK(program.describe("own") == "add_out - compute");
  CHECK(program.label("own").op_evidence == LabelEvidence::Reference);
  CHECK(program.describe("both") == "[shared] - compute");
  CHECK(program.describe("general") == "- - -");
  CHECK(program.describe("add_out") == "add_out - compute");
}

TEST_CASE("a library's kernel goes to the operator that alone calls it") {
  ProgramBuilder program;
  program.kernel("add_out").calls("xnn_f32_vadd_ukernel__scalar_u8");
  program.function("xnn_f32_vadd_ukernel__scalar_u8").function("xnn_f16_vmul_ukernel__scalar_u8");
  CHECK(program.describe("xnn_f32_vadd_ukernel__scalar_u8") == "add_out float32 compute");
  CHECK(program.describe("xnn_f16_vmul_ukernel__scalar_u8") == "xnn_vmul float16 compute");
}

TEST_CASE("a case has its dtype, several values share theirs, and the tests are dispatch") {
  ProgramBuilder program;
  program.kernel("add_out")
      .switches(kDtypeSwitch)
      .in_tests()
      .in_case(kFloatLane)
      .in_case(kIntLane | kLongLane);
  CHECK(program.describe("add_out", 0) == "add_out - compute");
  CHECK(program.describe("add_out", 1) == "add_out - dispatch");
  CHECK(program.describe("add_out", 2) == "add_out float32 compute");
  CHECK(program.describe("add_out", 3) == "add_out [shared] compute");
  CHECK(program.label("add_out", 3).instantiation.empty());
}

TEST_CASE("a function has the outer dtypes that its callers agree on, and then its own") {
  ProgramBuilder program;
  program.kernel("add_out").switches(kDtypeSwitch).in_case(kLongLane).calls("any");
  program.in_case(kFloatLane).calls("lambda").calls("any");
  program.function("lambda").switches(kDtypeSwitch);
  program.in_case(kIntLane).calls("inner").in_case(kLongLane).calls("inner").in_case(kFloatLane);
  program.function("any").function("inner");
  CHECK(program.describe("lambda", 1) == "add_out float32 int32 compute");
  CHECK(program.describe("lambda", 3) == "add_out float32 compute");
  CHECK(program.label("lambda", 1).dtype_evidence == LabelEvidence::Reference);
  CHECK(program.describe("inner") == "add_out float32 compute");
  CHECK(program.describe("any") == "add_out [shared] compute");
}

TEST_CASE("what only error paths lead to is one too") {
  ProgramBuilder program;
  program.kernel("add_out").calls("tidy").on_error().calls("describe").calls("tidy");
  program.function("describe").uses_string("too many dimensions").function("tidy");
  CHECK(program.describe("add_out", 1) == "add_out - error");
  CHECK(program.describe("describe") == "add_out - error");
  CHECK(program.describe("too many dimensions") == "add_out - error");
  CHECK(program.describe("tidy") == "add_out - compute");
}

TEST_CASE("functions that only call each other are no error path") {
  ProgramBuilder program;
  program.kernel("add_out").function("even").calls("odd").function("odd").calls("even");
  CHECK(program.describe("even") == "- - -");
  CHECK(program.describe("odd") == "- - -");
}

TEST_CASE("in any call graph, and any order, a helper goes by the kernels that reach it") {
  constexpr int kKernels = 3;
  constexpr int kCount = 12;
  const auto name = [](int i) {
    return std::string(1, char('a' + i)) + (i < kKernels ? "_out" : "");
  };
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    // Each helper has an earlier caller, so some kernel reaches it. Further calls make cycles.
    std::vector<std::vector<int>> callees(kCount);
    for (int i = kKernels; i < kCount; ++i) callees[random() % i].push_back(i);
    for (int i = 0; i < 4; ++i) {
      const int callee = kKernels + static_cast<int>(random() % (kCount - kKernels));
      callees[random() % kCount].push_back(callee);
    }
    std::vector<int> order(kCount);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    ProgramBuilder program;
    for (const int i : order) {
      i < kKernels ? program.kernel(name(i)) : program.function(name(i));
      for (const int callee : callees[i]) program.calls(name(callee));
    }

    std::vector<unsigned> reached_by = {1, 2, 4};
    reached_by.resize(kCount);
    for (int round = 0; round < kCount * kCount; ++round) {
      for (const int callee : callees[round % kCount])
        reached_by[callee] |= reached_by[round % kCount];
    }
    for (int i = 0; i < kCount; ++i) {
      const std::string op =
          std::has_single_bit(reached_by[i]) ? name(std::countr_zero(reached_by[i])) : "[shared]";
      CHECK(program.describe(name(i)) == op + " - compute");
    }
  }
}

}  // namespace
}  // namespace sizediff::test
