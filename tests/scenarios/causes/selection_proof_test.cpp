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

// Kernels whose shapes choose a switch. Run as `./program NAME DTYPE INDEX_DTYPE RANK`. A switch
// keeps the dtypes whose bits it is given: float32 for the first, and those of SECOND.
constexpr const char* kForkedRuntime = R"(
#include <cstdint>
#include <cstdlib>
#include <cstring>
namespace executorch::runtime {
enum class ScalarType : int8_t { Int = 3, Long = 4, Float = 6, Double = 7 };
using enum ScalarType;
struct KernelRuntimeContext { int failure; };
struct TensorImpl { int *sizes, *order, *strides; void* data; long dim, numel, bound; ScalarType type; };
struct EValue { TensorImpl* tensor; long more; int tag; };
[[noreturn, gnu::noinline]] void runtime_abort() { abort(); }
struct Kernel { const char* name; void (*function)(KernelRuntimeContext&, EValue**); };
inline TensorImpl& tensor(EValue* box) { if (box->tag != 1) runtime_abort(); return *box->tensor; }
#define CASE(kept, which, T) case which: \
  if constexpr ((kept >> int(which) & 1) == 0) runtime_abort(); \
  for (long i = 0; i < t.numel; ++i) static_cast<T*>(t.data)[i] += kept; \
  return;
template <int kept> void fill(KernelRuntimeContext& context, TensorImpl& t) {
  switch (t.type) {
    CASE(kept, Int, int) CASE(kept, Long, long) CASE(kept, Float, float) CASE(kept, Double, double)
    default: DEFAULT;
  }
}
[[gnu::noipa]] void flip_out(KernelRuntimeContext& context, TensorImpl& t) {
  t.dim == 1 ? fill<SECOND>(context, t) : fill<0x40>(context, t);
}
[[gnu::noipa]] void copy_out(KernelRuntimeContext& context, TensorImpl& t) {
  if (t.dim == 1) return fill<SECOND>(context, t);
  memmove(t.data, (char*)t.data + 1, t.numel * (t.type == Float ? 4 : 8));
}
[[gnu::noipa]] void neg_out(KernelRuntimeContext& context, TensorImpl& t) {
  if (t.dim > 4) runtime_abort();
  fill<0x40>(context, t);
}
[[gnu::noipa]] void embedding_out(KernelRuntimeContext& context, TensorImpl& weight, TensorImpl& index, TensorImpl& out) {
  if (index.type != Long || weight.type != out.type) { context.failure = 0x12; return; }
  fill<0x40>(context, out);
}
#define KERNEL(name, kernel, ...) \
  {name, [](KernelRuntimeContext& context, EValue** stack) { kernel(context, tensor(stack[0]) __VA_ARGS__); }}
Kernel kernels[] = {KERNEL("mine::flip.out", flip_out), KERNEL("aten::copy.out", copy_out), KERNEL("aten::neg.out", neg_out),
                    KERNEL("aten::embedding.out", embedding_out, , tensor(stack[1]), tensor(stack[2]))};
}
int main(int, char** words) {
  using namespace executorch::runtime;
  static long elements[8];
  TensorImpl impl = {nullptr, nullptr, nullptr, elements, atoi(words[4]), 2, 2, ScalarType(atoi(words[2]))};
  TensorImpl index = impl;
  index.type = ScalarType(atoi(words[3]));
  EValue boxes[] = {{&impl, 0, 1}, {&index, 0, 1}};
  EValue* stack[] = {boxes, boxes + 1, boxes};
  KernelRuntimeContext context = {};
  for (const Kernel& kernel : kernels) if (strcmp(kernel.name, words[1]) == 0) kernel.function(context, stack);
  return context.failure;
}
)";

// With one more kernel, which `source` defines as `function`.
std::string forked_runtime_with(const std::string& op, const std::string& function,
                                const std::string& source) {
  std::string runtime = kForkedRuntime;
  const std::string table = "Kernel kernels[] = {";
  return runtime.replace(
      runtime.find(table), table.size(),
      fmt::format("}} {} namespace executorch::runtime {{ {}KERNEL(\"{}\", {}), ", source, table,
                  op, function));
}

void build_forked(const Workspace& work, const char* second, const char* otherwise) {
  work.write("forked.cpp", kForkedRuntime);
  work.must_run(fmt::format(
      "g++ -std=c++20 -Os -s -DSECOND={} -DDEFAULT='{}' forked.cpp -o program", second, otherwise));
}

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

TEST_CASE("a kernel that aborts with some shapes, as a switch has lost every case, does not pass") {
  const Workspace work;
  for (const char* otherwise : {"runtime_abort()", "context.failure = 0x12"}) {
    for (const char* second : {"0", "0x40"}) {
      build_forked(work, second, otherwise);
      work.must_run("sizediff snapshot program -o snapshot");
      // The last has an assertion on a shape, which is the same code as the first's lost switch.
      for (const std::string op : {"mine::flip.out", "aten::copy.out", "aten::neg.out"}) {
        INFO(op, " with ", std::string(second), " and ", std::string(otherwise));
        REQUIRE(work.run("./program " + op + " 6 4 2").status == 0);
        const bool runs = work.run("./program " + op + " 6 4 1").status == 0;
        CHECK(runs == (op == "aten::neg.out" || second != std::string("0")));
        for (const char* build : {"program", "snapshot"}) {
          CHECK(check(work, build, op + " float32").status == (runs ? 0 : 1));
        }
      }
    }
  }
}

TEST_CASE("a vendor's kernel under one of the runtime's names gets no benefit of the doubt") {
  const Workspace work;
  work.write("forked.cpp", forked_runtime_with("aten::relu.out", "vendor::native::relu_out", R"(
    namespace vendor::native {
    using namespace executorch::runtime;
    [[gnu::noipa]] void relu_out(KernelRuntimeContext& context, TensorImpl& t) {
      t.dim == 1 ? fill<SECOND>(context, t) : fill<0x40>(context, t);
    }
    })"));
  for (const std::string second : {"0", "0x40"}) {
    work.must_run("g++ -std=c++20 -Os -DDEFAULT='runtime_abort()' forked.cpp -o program -DSECOND=" +
                  second);
    const bool runs = work.run("./program aten::relu.out 6 4 1").status == 0;
    CHECK(runs == (second != "0"));
    CHECK(check(work, "program", "aten::relu.out float32").status == (runs ? 0 : 1));
    CHECK(check(work, "program", "aten::neg.out float32").status == 0);
  }
}

TEST_CASE("a kernel that resizes its output to no dimensions does not abort on the absent sizes") {
  const Workspace work;
  work.write("forked.cpp", forked_runtime_with("aten::scalar_tensor.out",
                                               "executorch::runtime::scalar_tensor_out", R"(
    namespace executorch::runtime {
    [[gnu::noipa]] long count(const int* sizes, long dim) {
      if (dim != 0 && sizes == nullptr) runtime_abort();
      return dim;
    }
    [[gnu::noipa]] bool resize(TensorImpl& t, const int* sizes, long dim) {
      if (t.dim != dim) return false;
      const long own = t.dim;
      if (own != 0) t.bound = count(sizes, own);
      return true;
    }
    [[gnu::noipa]] void scalar_tensor_out(KernelRuntimeContext& context, TensorImpl& t) {
      if (!resize(t, nullptr, 0)) { context.failure = 0x12; return; }
      fill<0x40>(context, t);
    }
    })"));
  work.must_run(
      "g++ -std=c++20 -O2 -DDEFAULT='runtime_abort()' -DSECOND=0x40 forked.cpp -o program");
  CHECK(work.run("./program aten::scalar_tensor.out 6 4 0").status == 0);
  CHECK(work.run("./program aten::scalar_tensor.out 6 4 1").status == 0x12);
  CHECK(check(work, "program", "aten::scalar_tensor.out float32").status == 0);
  CHECK(check(work, "program", "aten::scalar_tensor.out int64").status == 1);
}

TEST_CASE("a kernel key that leaves out tensors is judged by the dtypes that it has") {
  const Workspace work;
  build_forked(work, "0x40", "runtime_abort()");
  const auto check_key = [&](const std::string& key) {
    return check(work, "program", "et_kernel_metadata: {aten::embedding.out: [\"" + key + "\"]}");
  };
  CHECK(work.run("./program aten::embedding.out 6 4 2").status == 0);
  CHECK(check_key("v1/6;0,1|4;0,1").status == 0);
  // Out of order, its int64 may be that of weights, which abort.
  CHECK(mentions(check_key("v1/4;0,1|6;0,1").out, "Unknown"));
  CHECK(check_key("v1/6;0,1|6;0,1").status == 0);

  CHECK(work.run("./program aten::embedding.out 7 4 2").status > 128);
  const Outcome dropped = check_key("v1/7;0,1|4;0,1");
  CHECK(dropped.status == 1);
  CHECK(mentions(dropped.out, "add float64 to aten::embedding.out"));
  // With all its tensors it is one call, which the kernel refuses.
  CHECK(work.run("./program aten::embedding.out 6 6 2").status == 0x12);
  CHECK(mentions(check_key("v1/6;0,1|6;0,1|6;0,1").out, "the kernel does not take it"));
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

TEST_CASE("a resolver for int4 weights is promised to free the kernel for int8 weights too") {
  const Workspace work;
  work.write("conv.cc", R"(
    #define KERNEL(name, bytes) extern "C" [[gnu::noipa]] void name() { asm(".skip " #bytes ", 0x90"); }
    KERNEL(arm_convolve_s4, 3000) KERNEL(arm_convolve_s8, 5000) KERNEL(arm_convolve_s16, 2000)
    enum TfLiteType { kTfLiteFloat32 = 1, kTfLiteInt16 = 7, kTfLiteInt8 = 9, kTfLiteInt4 = 18 };
    struct TfLiteNode { TfLiteType input, filter; };
    struct TFLMRegistration { int (*invoke)(TfLiteNode*); };
    [[gnu::noipa]] void MicroPrintf(const char*, ...) {}
    namespace tflite {
    namespace {
    int EvalInt4(TfLiteNode*) { arm_convolve_s4(); return 0; }
    int Eval(TfLiteNode* node) {
      switch (node->input) {
        case kTfLiteFloat32: asm(".skip 1000, 0x90"); return 0;
        case kTfLiteInt16: arm_convolve_s16(); return 0;
        case kTfLiteInt8: node->filter == kTfLiteInt4 ? arm_convolve_s4() : arm_convolve_s8(); return 0;
        default: MicroPrintf("Type %s (%d) not supported.", "?", node->input); return 1;
      }
    }
    }
    [[gnu::noipa]] TFLMRegistration Register_CONV_2D() { return {Eval}; }
    [[gnu::noipa]] TFLMRegistration Register_CONV_2D_INT4() { return {EvalInt4}; }
    }
    int main() {
      TfLiteNode node = {kTfLiteInt8, kTfLiteInt4};
      return tflite::REGISTER().invoke(&node);
    })");
  const auto text_with = [&](const std::string& registration) {
    work.must_run("g++ -Os -ffunction-sections -c conv.cc -o conv.cc.o -DREGISTER=" + registration +
                  " && g++ conv.cc.o -Wl,--gc-sections,-Map=program.map -o program && ./program");
    return std::stod(work.run("size program | tail -1").out);
  };
  const double narrow = text_with("Register_CONV_2D_INT4");
  const double saved = text_with("Register_CONV_2D") - narrow;
  const Outcome promise = work.run(
      "echo 'CONV_2D int8+int4+int8' | sizediff selection program - --emit resolver.h | "
      "sed -n 's/,//g; s/.*frees about //p'");
  CHECK(std::stod(promise.out) == doctest::Approx(saved).epsilon(0.05));
}

}  // namespace sizediff::test
