// `selection` against programs that are run.
#include <fmt/format.h>

#include "scenarios/causes/rebuilds.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

// Without logging, with ExecuTorch's layout of tensors and boxes. Run as `./program NAME DTYPE
// TAG`. What is not in SELECTED has lost its case.
constexpr const char* kRuntime = R"(
#include <cstdint>
#include <cstdlib>
#include <cstring>
namespace executorch::runtime {
enum class ScalarType : int8_t { Int = 3, Long = 4, Half = 5, Float = 6, Double = 7 };
struct KernelRuntimeContext { int failure; };
struct TensorImpl { int *sizes, *order, *strides; void* data; long dim, numel, bound; ScalarType type; };
enum Tag { kTensor = 1, kDouble = 3, kInt = 4, kBool = 5 };
struct EValue { union { TensorImpl* tensor; long number; }; long more; int tag; };
[[noreturn, gnu::noinline]] void runtime_abort() { abort(); }
struct Kernel { const char* name; void (*function)(KernelRuntimeContext&, EValue**); };
using enum ScalarType;
inline TensorImpl& tensor(EValue* box) { if (box->tag != kTensor) runtime_abort(); return *box->tensor; }
inline ScalarType scalar(EValue* box) {
  if (box->tag < kDouble || box->tag > kBool) runtime_abort();
  return box->tag == kDouble ? Double : Long;
}
constexpr bool selected(ScalarType type) { return SELECTED; }
template <ScalarType which, typename T> void fill(TensorImpl& out) {
  if constexpr (!selected(which)) runtime_abort();
  for (long i = 0; i < out.numel; ++i) static_cast<T*>(out.data)[i] += 2;
}
[[gnu::noinline]] void fill_as(ScalarType type, KernelRuntimeContext& context, TensorImpl& out) {
  switch (type) {
    case Int: return fill<Int, int>(out);
    case Long: return fill<Long, long>(out);
    case Float: return fill<Float, float>(out);
    case Double: return fill<Double, double>(out);
    default: context.failure = 0x12;
  }
}
Kernel kernels[] = {
  {"aten::neg.out", [](KernelRuntimeContext& context, EValue** stack) {
    TensorImpl& out = tensor(stack[0]);
    fill_as(out.type == Half ? Float : out.type, context, out); }},
  {"aten::eq.Scalar_out", [](KernelRuntimeContext& context, EValue** stack) {
    const bool is_real = scalar(stack[1]) == Double;
    TensorImpl& in = tensor(stack[0]);
    fill_as(is_real && in.type <= Long ? Float : in.type, context, in); }},
  {"aten::clone.out", [](KernelRuntimeContext&, EValue** stack) {
    TensorImpl& out = tensor(stack[0]);
    if (out.numel > 0) memmove(out.data, (char*)out.data + 1, out.numel * (out.type == Half ? 2 : 4)); }},
  {"aten::cat.out", [](KernelRuntimeContext&, EValue** stack) {
    TensorImpl& out = tensor(stack[0]);
    out.sizes[0] = 2;
    if (out.numel != 0) runtime_abort(); }}};
}
int main(int, char** words) {
  using namespace executorch::runtime;
  static long elements[8];
  int sizes[1];
  TensorImpl impl = {sizes, nullptr, nullptr, elements, 1, 2, 2, ScalarType(atoi(words[2]))};
  EValue boxes[] = {{{&impl}, 0, kTensor}, {{nullptr}, 0, atoi(words[3])}};
  EValue* stack[] = {boxes, boxes + 1};
  KernelRuntimeContext context = {};
  for (const Kernel& kernel : kernels) if (strcmp(kernel.name, words[1]) == 0) kernel.function(context, stack);
  return context.failure;
}
)";

void build_runtime(const Workspace& work, const std::string& selected) {
  work.write("runtime.cpp", kRuntime);
  work.must_run(
      fmt::format("g++ -std=c++20 -Os -s -DSELECTED='{}' runtime.cpp -o program", selected));
}

Outcome check(const Workspace& work, const std::string& build, const std::string& list) {
  return work.run(fmt::format("echo '{}' | sizediff selection {} - --top 0", list, build));
}

void build_micro(const Workspace& work, const std::string& registrations) {
  work.must_run(fmt::format(
      "cc='g++ -Os -ffunction-sections'; "
      "for k in conv reshape; do $cc -DKERNEL_$k -c {0}/micro_kernels.cpp -o $k.cc.o; done && "
      "$cc -DREGISTRATIONS='{1}' -c {0}/micro.cpp {0}/micro_library.cpp {0}/platform.cpp && "
      "g++ *.o -Wl,--gc-sections,-Map=program.map -o program",
      shell_quoted(source_path("tests/trials/runners")), registrations));
}

}  // namespace

TEST_CASE("a call needs the dtype that it is computed as, and the report says what to add") {
  const Workspace work;
  build_runtime(work, "type == Half || type == Long");
  CHECK(work.run("./program aten::neg.out 5 4").status > 128);
  const Outcome half = check(work, "program", "aten::neg.out float16");
  CHECK(half.status == 1);
  CHECK(mentions(half.out, "float16 is computed as float32; add float32 to aten::neg.out"));
  CHECK(work.run("./program aten::neg.out 4 4").status == 0);
  CHECK(check(work, "program", "aten::neg.out int64").status == 0);

  // A scalar's type decides, and a list does not give it.
  CHECK(work.run("./program aten::eq.Scalar_out 4 4").status == 0);
  CHECK(work.run("./program aten::eq.Scalar_out 4 3").status > 128);
  const Outcome scalar = check(work, "program", "aten::eq.Scalar_out int64");
  CHECK(scalar.status == 1);
  CHECK(mentions(scalar.out, "it aborts with a scalar of float64"));
}

TEST_CASE("an operator for any dtype is present, and one that has lost its cases is missing") {
  const Workspace work;
  build_runtime(work, "true");
  CHECK(work.run("./program aten::clone.out 5 4").status == 0);
  CHECK(check(work, "program", "aten::clone.out float16 int8").status == 0);
  // It still returns for an empty tensor.
  CHECK(work.run("./program aten::cat.out 6 4").status > 128);
  for (const char* list : {"aten::cat.out float32", "aten::cat.out"}) {
    const Outcome lost = check(work, "program", list);
    CHECK(lost.status == 1);
    CHECK(mentions(lost.out, "Missing"));
  }
  CHECK(check(work, "program", "aten::eq.Scalar_out int64").status == 0);
}

TEST_CASE("a case in Prepare is no kernel, and what a needed kernel calls is not unneeded") {
  const Workspace work;
  build_micro(work, "X(CONV_2D_INT16) X(RESHAPE)");
  const Outcome wrong = check(work, "program", "CONV_2D int8");
  CHECK(wrong.status == 1);
  CHECK(mentions(wrong.out, "only its kernel for int16 is registered"));
  CHECK(check(work, "program.map", "CONV_2D int8").status == 1);
  for (const char* build : {"program", "program.map"}) {
    INFO(build);
    const Outcome right = check(work, build, "CONV_2D int16\nRESHAPE int16");
    CHECK(right.status == 0);
    CHECK(!mentions(right.out, "arm_convolve"));
  }
}

}  // namespace sizediff::test
