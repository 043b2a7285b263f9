// Small programs with the names and the mechanisms of the runtimes that have built-in rules.
#include <doctest/doctest.h>

#include "scenarios/planted_source.h"

namespace sizediff::test {
namespace {

constexpr std::string_view kBy = "--by operator,dtype";

constexpr std::string_view kLiteMicro = R"(
enum TfLiteType { kFloat32 = 1, kInt32 = 2, kInt16 = 7, kInt8 = 9 };
struct Tensor { void* data; int* dims; TfLiteType type; };
struct Registration { int (*invoke)(Tensor*); };
volatile int sink;
[[gnu::noipa]] void MicroPrintf(const char* text, ...) { sink = *text; }
extern "C" [[gnu::noinline]] void arm_nn_mat_mult_s8(Tensor* t) { PLANT(1); sink = t->dims[1]; }
extern "C" [[gnu::noinline]] void arm_convolve_s8(Tensor* t) { PLANT(2); arm_nn_mat_mult_s8(t); sink = 2; }
namespace tflite {
namespace {
int Eval(Tensor* t) {
  switch (t->type) {
    case kFloat32: PLANT(3); *static_cast<float*>(t->data) *= 3; return 0;
    case kInt8: arm_convolve_s8(t); return 0;
    case kInt16: *static_cast<short*>(t->data) *= 5; return 0;
    default: PLANT(4); MicroPrintf("Type %s (%d) not supported.", "", t->type); return 1;
  }
}
int EvalInt8(Tensor* t) {
  if (t->dims[0] > 4) { PLANT(8); MicroPrintf("too many axes"); return 1; }
  PLANT(5); arm_nn_mat_mult_s8(t); return 0;
}
int SelectEval(Tensor* t) { PLANT(6); MicroPrintf("selecting"); return t->dims[2]; }
}
[[gnu::noinline]] Registration Register_CONV_2D() { return {Eval}; }
[[gnu::noinline]] Registration Register_FULLY_CONNECTED_INT8() { return {EvalInt8}; }
[[gnu::noinline]] Registration Register_SELECT_V2() { return {SelectEval}; }
}
Registration table[3];
int main(int count, char**) {
  table[0] = tflite::Register_CONV_2D();
  table[1] = tflite::Register_FULLY_CONNECTED_INT8();
  table[2] = tflite::Register_SELECT_V2();
  if (table[count].invoke(nullptr) == 0) { PLANT(7); MicroPrintf("the score is %d", count); }
}
)";

TEST_CASE("Lite Micro's kernels go by what registers them, and CMSIS-NN's by their one caller") {
  if (!PlantedSource::is_possible()) return;
  const PlantedSource app("app.cc", kLiteMicro, "g++ -O1");
  CHECK(app.row_of(1, kBy) == "arm_nn_mat_mult int8");
  CHECK(app.row_of(2, kBy) == "CONV_2D int8");
  CHECK(app.row_of(3, kBy) == "CONV_2D float32");
  CHECK(app.row_of(4, "--by operator,role") == "CONV_2D error");
  CHECK(app.row_of(5, kBy) == "FULLY_CONNECTED int8");
  CHECK(app.row_of(6, "--by operator,role") == "SELECT_V2 compute");
  CHECK(app.row_of(7, "--by operator,role") == "[none] [none]");
  CHECK(app.row_of(8, "--by operator,role") == "FULLY_CONNECTED error");
}

TEST_CASE("a number that falls inside a kernel is no reference to it") {
  if (!PlantedSource::is_possible()) return;
  const std::string flags = R"(
int flags() { int bits; asm("movl $arm_convolve_s8 + 1, %0" : "=r"(bits)); return bits; })";
  const PlantedSource app("app.cc", std::string(kLiteMicro) + flags, "g++ -O1 -fno-pie -no-pie");
  CHECK(app.row_of(2, kBy) == "CONV_2D int8");
}

// Lite's tensor starts with its dtype. One kernel keeps a copy of that where another has its mode.
constexpr std::string_view kLite = R"(
enum TfLiteType { kFloat32 = 1, kInt16 = 7, kInt8 = 9 };
struct Tensor { TfLiteType type; int size; void* data; };
struct Data { int sizes[4]; TfLiteType type; };
struct Params { int strides[4]; int activation; };
volatile int sink;
#define EACH(T) for (int i = 0; i < t->size; ++i) static_cast<T*>(t->data)[i] *= __LINE__
[[gnu::noipa]] void report(const char* text) { sink = *text; }
#define SWITCH(type) switch (type) { \
  case kFloat32: EACH(float); return 0; \
  case kInt16: EACH(short); return 0; \
  case kInt8: EACH(char); return 0; \
  default: report("Type %s not supported."); return 1; }
namespace tflite::ops::builtin {
namespace add {
template <int N> int Eval(Tensor* t) { sink = N; SWITCH(t->type) }
template <int... N> constexpr int (*kAll[])(Tensor*) = {Eval<N>...};
auto* all = kAll<0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19>;
}
namespace pad { int Eval(Data* data, Tensor* t) { SWITCH(data->type) } }
namespace conv {
void Eval(Params* params, Tensor* t) {
  if (params->activation == 1) { EACH(float); }
  else if (params->activation == 3) { PLANT(1); EACH(float); }
  else if (params->activation == 2) { EACH(float); }
  sink = 0;
}
}
}
int main() {}
)";

TEST_CASE("a switch on Lite's activation is not taken for one on its first three dtypes") {
  if (!PlantedSource::is_possible()) return;
  CHECK(PlantedSource("lite.cc", kLite).row_of(1, kBy) == "CONV_2D [none]");
}

constexpr std::string_view kGgml = R"(
enum Type { F32 = 0, F16 = 1, Q4_0 = 2, Q8_0 = 8, BF16 = 30 };
struct Tensor { Type type; long size; int op; int mode; Tensor* source; void* data; };
volatile int sink;
#define ABORT(text) ggml_abort("ops.cpp", __LINE__, text)
#define EACH(T) for (long i = 0; i < t->size; ++i) static_cast<T*>(t->data)[i] *= __LINE__
extern "C" {
[[gnu::noipa, noreturn]] void ggml_abort(const char*, int, const char* text) { for (;;) sink = *text; }
[[gnu::noinline]] void ggml_compute_forward_add(Tensor* t) {
  switch (t->source->type) {
    case F32: EACH(float); break;
    case F16: EACH(short); break;
    case BF16: PLANT(1); EACH(unsigned short); break;
    case Q4_0: EACH(char); break;
    case Q8_0: EACH(int); break;
    default: ABORT("fatal error");
  }
}
[[gnu::noinline]] void ggml_compute_forward_scale(Tensor* t) {
  switch (t->source->type) {
    case F32: PLANT(2); EACH(float); break;
    case F16: EACH(short); break;
    default: ABORT("fatal error");
  }
}
[[gnu::noinline]] void ggml_compute_forward_rms_norm(Tensor* t) {
  switch (t->source->type) {
    case F32: PLANT(3); EACH(float); break;
    default: ABORT("fatal error");
  }
}
[[gnu::noinline]] void ggml_compute_forward_pool(Tensor* t) {
  switch (t->mode) {
    case 0: EACH(float); break;
    case 1: PLANT(4); EACH(float); break;
    case 2: EACH(float); break;
    default: ABORT("fatal error");
  }
}
[[gnu::noinline]] void ggml_compute_forward_get_rows(Tensor* t) {
  if (t->source->type != F16) ABORT("GGML_ASSERT(%s) failed");
  PLANT(5);
  EACH(float);
}
[[gnu::noipa]] void copy_rows(Tensor*, int how) { sink = how; }
[[gnu::noinline]] void ggml_compute_forward_dup(Tensor* t) {
  switch (t->source->type) {
    case F32: EACH(float); break;
    case F16: PLANT(6); EACH(short); break;
    case BF16: EACH(unsigned short); break;
    default: copy_rows(t, 1); sink = 1;
  }
}
}
int main() {}
)";

TEST_CASE("ggml's inlined dtype cases are found, and a mode or an assertion is not taken for one") {
  if (!PlantedSource::is_possible()) return;
  const PlantedSource library("ops.cpp", kGgml);
  CHECK(library.row_of(1, kBy) == "add bfloat16");
  CHECK(library.row_of(2, kBy) == "scale float32");
  CHECK(library.row_of(3, kBy) == "rms_norm float32");
  CHECK(library.row_of(4, kBy) == "pool [none]");
  CHECK(library.row_of(5, kBy) == "get_rows [none]");
  // Its default case serves the quantised dtypes.
  CHECK(library.row_of(6, kBy) == "dup float16");
}

constexpr std::string_view kOnnxRuntime = R"(
volatile int sink;
namespace onnxruntime {
struct OpKernelContext;
struct OpKernel { virtual void Compute(OpKernelContext*) const = 0; };
template <class T> struct Add : OpKernel {
  void Compute(OpKernelContext*) const override { if (sizeof(T) == 4) PLANT(1); sink = sizeof(T); }
};
struct DeepCpuLstmOp : OpKernel { void Compute(OpKernelContext*) const override { PLANT(2); sink = 1; } };
template <class Name> OpKernel* BuildKernelCreateInfo();
template <> OpKernel* BuildKernelCreateInfo<class kCpuExecutionProvider_Add_kOnnxDomain_ver14_float>() { return new Add<float>; }
template <> OpKernel* BuildKernelCreateInfo<class kCpuExecutionProvider_Add_kOnnxDomain_ver14_double>() { return new Add<double>; }
template <> OpKernel* BuildKernelCreateInfo<class kCpuExecutionProvider_LSTM_kOnnxDomain_ver14>() { return new DeepCpuLstmOp; }
}
int main() {}
)";

TEST_CASE("an ONNX Runtime kernel has the name that it is registered under, not its class's") {
  if (!PlantedSource::is_possible()) return;
  const PlantedSource library("ort.cc", kOnnxRuntime);
  CHECK(library.row_of(1, kBy) == "Add float32");
  CHECK(library.row_of(2, kBy) == "LSTM [none]");
}

// The kernels are called through a table that holds no names.
constexpr std::string_view kShipped = R"(
volatile int sink;
const char* volatile names[] = {"aten::eq.Scalar_out", "aten::mm.out"};
[[gnu::noipa]] static void report(const char* text, const char* detail) { sink = *text + *detail; }
static void eq(int type) { PLANT(1); if (type > 7) report("Unhandled dtype %s for %s", "eq.scalar_out"); }
static void mm(int rank) { PLANT(2); if (rank != 2) report("wrong rank", "/src/cpu/op_mm.cpp"); }
static void load(int size) { PLANT(3); if (size < 0) report("cannot load", "program.cpp"); }
void (*volatile functions[])(int) = {eq, mm, load};
int main() {}
)";

constexpr std::string_view kShippedLog = R"(
volatile int sink;
const char* volatile names[] = {"aten::add.out", "aten::mm.out"};
[[gnu::noipa]] static void say(int level, const char* text) { sink = level + *text; }
static void add(int size) { if (size < 0) return say(2, "Check failed (%s): size"); sink = 1; }
static void mm(int rank) { if (rank != 2) return say(2, "Check failed (%s): rank"); sink = 2; }
static void load(int size) {
  if (size < 0) { PLANT(1); return say(2, "cannot load the program"); }
  if (size > 9) { PLANT(2); return say(1, "loading a large program"); }
  sink = 3;
}
void (*volatile functions[])(int) = {add, mm, load};
int main() {}
)";

constexpr std::string_view kRegisteredByCode = R"(
volatile int sink;
static void add() { sink = 1; PLANT(1); sink = 3; }
static void mm() { sink = 2; PLANT(2); sink = 4; }
struct { const char* volatile name; void (*volatile run)(); } table[2];
int main(int count, char**) {
  table[0].name = "aten::add.out"; table[0].run = add;
  table[1].name = "aten::mm.out"; table[1].run = mm;
  table[count].run();
}
)";

TEST_CASE("without symbols and unwind entries, a function starts where code points") {
  if (!PlantedSource::is_possible()) return;
  for (const std::string flags : {"-fpie -pie", "-fno-pie -no-pie"}) {
    const PlantedSource program(
        "bare.cpp", kRegisteredByCode,
        "g++ -O1 -s -fno-exceptions -fno-asynchronous-unwind-tables " + flags);
    CHECK(program.row_of(1, "--by operator") == "aten::add.out");
    CHECK(program.row_of(2, "--by operator") == "aten::mm.out");
  }
}

TEST_CASE("in a stripped build the log function is the one that is given the runtime's messages") {
  if (!PlantedSource::is_possible()) return;
  const PlantedSource library("shipped.cpp", kShippedLog, "g++ -O2 -s");
  CHECK(library.row_of(1, "--by role") == "error");
  CHECK(library.row_of(2, "--by role") == "[none]");
}

TEST_CASE("in a stripped build a function belongs to the operator that its messages name") {
  if (!PlantedSource::is_possible()) return;
  const PlantedSource library("shipped.cpp", kShipped, "g++ -O2 -s");
  CHECK(library.row_of(1, "--by operator") == "aten::eq.Scalar_out");
  CHECK(library.row_of(2, "--by operator") == "aten::mm.out");
  CHECK(library.row_of(3, "--by operator") == "[none]");
}

}  // namespace
}  // namespace sizediff::test
