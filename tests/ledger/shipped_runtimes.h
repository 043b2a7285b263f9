// Small runtimes that register their kernels in the ways that two real ones do, with code beside
// them that looks alike and registers nothing. They need no headers.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sizediff::test {

struct ShippedRuntime {
  std::string source;
  // The bytes planted in each operator's kernels.
  std::map<std::string, std::int64_t> plants;
};

inline const std::string kShippedPrelude = R"(
#define PLANT(bytes) asm volatile(".rept %c0\n" NOP "\n.endr" ::"i"((bytes) / 4))
#if defined(__x86_64__)
#define NOP "addq $1, %%r11"
#elif defined(__aarch64__)
#define NOP "add x17, x17, #1"
#else
#define NOP "add.w r12, r12, #1"
#endif
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif
#define EXPORTED extern "C" __attribute__((visibility("default")))
const void* volatile sink;
#ifdef PROGRAM
int main() {}
#endif
)";

inline ShippedRuntime like_onnx_runtime() {
  return {kShippedPrelude + R"(
namespace onnxruntime {
struct OpKernelContext;
struct OpKernel { virtual int Compute(OpKernelContext*) const = 0; };
APART void broadcast() { PLANT(8192); }
template <typename T> struct Add : OpKernel {
  int Compute(OpKernelContext*) const override { PLANT(4096 * sizeof(T)); broadcast(); return 0; }
};
struct BiasAdd : OpKernel {
  int Compute(OpKernelContext*) const override { PLANT(6000); broadcast(); return 1; }
};
APART void cell() { PLANT(9000); }
struct DeepCpuLstmOp : OpKernel {
  int Compute(OpKernelContext*) const override { PLANT(3000); cell(); return 2; }
};
struct If : OpKernel { int Compute(OpKernelContext*) const override { PLANT(2000); return 3; } };

struct Builder {
  const char *name, *constraint, *provider;
  APART Builder& SetName(const char* it) { PLANT(128); name = it; return *this; }
  APART Builder& TypeConstraint(const char* it) { PLANT(128); constraint = it; return *this; }
  APART Builder& Provider(const char* it) { PLANT(128); provider = it; return *this; }
};
struct Info { Builder definition; void (*create)(const void**); };
template <typename Tag> void BuildKernelCreateInfo(Info*);
#define KERNEL(name, suffix, constraint, ...)                                                   \
  class kCpuExecutionProvider_##name##_kOnnxDomain_ver1##suffix;                                \
  template <> void BuildKernelCreateInfo<kCpuExecutionProvider_##name##_kOnnxDomain_ver1##suffix>( \
      Info* info) {                                                                             \
    info->definition.TypeConstraint(constraint).SetName(#name).Provider("CPUExecutionProvider"); \
    info->create = [](const void** out) { __VA_ARGS__ it; __builtin_memcpy(out, &it, sizeof it); }; \
  }
KERNEL(Add, _float, "T", Add<float>)
KERNEL(Add, _int8_t, "T", Add<signed char>)
KERNEL(BiasAdd, , "Tbias", BiasAdd)
KERNEL(LSTM, , "T1", DeepCpuLstmOp)
KERNEL(If, , "Cond", If)
void (*const builders[])(Info*) = {
    BuildKernelCreateInfo<kCpuExecutionProvider_Add_kOnnxDomain_ver1_float>,
    BuildKernelCreateInfo<kCpuExecutionProvider_Add_kOnnxDomain_ver1_int8_t>,
    BuildKernelCreateInfo<kCpuExecutionProvider_BiasAdd_kOnnxDomain_ver1>,
    BuildKernelCreateInfo<kCpuExecutionProvider_LSTM_kOnnxDomain_ver1>,
    BuildKernelCreateInfo<kCpuExecutionProvider_If_kOnnxDomain_ver1>};

// An optimiser names operators and providers too.
APART bool is_node(const char* op, const char* provider) { sink = op; return sink == provider; }
template <int N> APART void rewrite() { PLANT(N); }
APART void fuse_conv() { if (is_node("Conv", "CPUExecutionProvider")) rewrite<5000>(); }
APART void fuse_add() { if (is_node("Add", "CPUExecutionProvider")) rewrite<7000>(); }
}
EXPORTED void OrtGetApiBase(int i, onnxruntime::Info* info) {
  onnxruntime::builders[i](info);
  sink = reinterpret_cast<void*>(i ? onnxruntime::fuse_conv : onnxruntime::fuse_add);
}
)",
          {{"Add", 5 * 4096}, {"BiasAdd", 6000}, {"LSTM", 12000}, {"If", 2000}}};
}

inline ShippedRuntime like_lite() {
  return {kShippedPrelude + R"(
struct TfLiteRegistration {
  void (*init)(), (*free)(), (*prepare)(), (*invoke)(), (*profiling_string)();
  int builtin_code;
};
namespace tflite {
struct Resolver {
  const void* last;
  APART void AddBuiltin(int op, const TfLiteRegistration* it, int version) { PLANT(128); last = &it[op + version]; }
  APART void AddCustom(const char* name, const TfLiteRegistration* it) { PLANT(128); last = name; sink = it; }
};
namespace ops { namespace builtin {
APART void check_shapes() { PLANT(8192); }
#define KERNEL(space, NAME, bytes)                                               \
  namespace space {                                                              \
  APART void Prepare() { check_shapes(); sink = #space; }                        \
  APART void Eval() { PLANT(bytes); }                                            \
  }                                                                              \
  __attribute__((noinline)) TfLiteRegistration* Register_##NAME() {              \
    static TfLiteRegistration r = {nullptr, nullptr, space::Prepare, space::Eval}; \
    return &r;                                                                   \
  }
KERNEL(add, ADD, 2000)
KERNEL(conv, CONV_2D, 4000)
KERNEL(mul, MUL, 6000)
KERNEL(softmax, SOFTMAX, 8000)
KERNEL(mfcc, MFCC, 10000)
}}

// A delegate has numbered tables of functions too, of another shape.
struct Handlers { void (*all[6])(); };
template <int N> APART void handle() { PLANT(3000 + 4 * N); }
template <int N> const Handlers kHandlers = {{handle<N>, handle<N>, handle<N>, handle<N>, handle<N>, handle<N>}};
APART void set_handlers(void* to, int slot, const Handlers* it) { sink = to; sink = it + slot; }
}
EXPORTED void TfLiteInterpreterCreate(tflite::Resolver* resolver, int version) {
  using namespace tflite::ops::builtin;
  resolver->AddBuiltin(0, Register_ADD(), version);
  resolver->AddCustom("Mfcc", Register_MFCC());
  resolver->AddBuiltin(3, Register_CONV_2D(), version);
  resolver->AddBuiltin(18, Register_MUL(), version);
  resolver->AddBuiltin(25, Register_SOFTMAX(), version);
}
EXPORTED void TfLiteDelegateCreate(void* to) {
  tflite::set_handlers(to, 5, &tflite::kHandlers<0>);
  tflite::set_handlers(to, 6, &tflite::kHandlers<1>);
  tflite::set_handlers(to, 7, &tflite::kHandlers<2>);
}
)",
          {{"ADD", 2000}, {"CONV_2D", 4000}, {"MUL", 6000}, {"SOFTMAX", 8000}, {"Mfcc", 10000}}};
}

}  // namespace sizediff::test
