#include <doctest/doctest.h>

#include <set>
#include <sstream>

#include "names/demangle.h"
#include "rules/loaded_rules.h"
#include "rules/messages.h"
#include "rules/rules_of_build.h"
#include "support/text.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

using namespace std::string_view_literals;

TEST_CASE("every built-in file parses, and its head holds all its signs") {
  const Rules rules = load_rules();
  REQUIRE(rules.parsed->built_in.size() >= 8);
  for (const BuiltInRules& file : rules.parsed->built_in) {
    CAPTURE(file.head().path);
    CHECK_FALSE((file.whole().rules.empty() && file.whole().library_functions.empty() &&
                 file.whole().remedies.empty()));
    CHECK(file.head().runtime.name == file.whole().runtime.name);
    CHECK(file.head().signs.names.size() == file.whole().signs.names.size());
    CHECK(file.head().signs.strings.size() == file.whole().signs.strings.size());
  }
}

TEST_CASE("a program that is no ML runtime has no kernels and no dtypes") {
  const Texts names = {"time_out",
                       "net::native::fan_out(Context&)",
                       "arm_fir_q15",
                       "arm_add_f32",
                       "_ZNSt6vectorIfSaIfEE5clearEv",
                       "Eval",
                       "Register_ADD",
                       "mul_kernel",
                       "void log(executorch::Tensor)"};
  const Rulebook rules = rules_of_build(names);
  CHECK(rules.runtimes().empty());
  for (const std::string_view name : names) CHECK(reading(rules, name, "op_add.cpp.o") == "-");
  CHECK(rules.kernel_of_file("op_add.cpp.o").empty());
  CHECK_FALSE(rules.is_operator_name("aten::add.out"));
}

TEST_CASE("functions of C, C++ and Rust that fail are known in every program") {
  const Rulebook rules = rules_of_build({});
  const auto behaviour = [&](std::string_view name) { return rules.read_name(name, "").behaviour; };
  for (const char* name : {"abort", "abort@plt", "__assert_fail", "_ZSt20__throw_length_errorPKc",
                           "std::__ndk1::__throw_out_of_range[abi:ne180000](char const*)",
                           "_ZN4core9panicking9panic_fmt17h0123456789abcdefE", "_ZSt9terminatev"}) {
    CAPTURE(name);
    CHECK(behaviour(name) == Behaviour::Aborts);
  }
  CHECK(behaviour("exit") == Behaviour::Exits);
  CHECK(behaviour("__cxa_begin_catch") == Behaviour::ReportsError);
  for (const char* name :
       {"Job::abort()", "atexit", "dma_abort", "logf", "std::terminate()::once"}) {
    CAPTURE(name);
    CHECK(behaviour(name) == Behaviour::Ordinary);
  }
}

TEST_CASE("a stripped library is recognised from a whole string, not from a mention") {
  const auto runtimes = [](std::string_view constants, const Texts& names = {}) {
    return runtimes_in(Rulebook(load_rules(), {.names = names, .constants = {&constants, 1}}));
  };
  CHECK(runtimes("\001Zaten::add.out\0"sv) == "ExecuTorch");
  CHECK(runtimes("pass aten::add.out as the name\0"sv).empty());
  CHECK(runtimes("aten::add.out\0"sv, {"at::native::add_kernel()"}) == "ATen");
}

constexpr std::string_view kExecuTorchSource = R"(
namespace c10 { struct Half; template <class T> struct complex; }
namespace executorch::runtime {
struct KernelRuntimeContext;
enum class ScalarType : char { Float = 6 };
template <class T> struct ArrayRef { int size() { return 1; } };
}
namespace torch::executor {
using namespace ::executorch::runtime;
void resize_reduction_out() {}
namespace native {
namespace {
template <class To, class From> void convert() {}
template <ScalarType> void fill() {}
}
template <class T, const char* name> void (*get_load_fn())(int) { return nullptr; }
template <class T, class F> void apply(F f) { f(); }
void add_out(KernelRuntimeContext&, ArrayRef<long> sizes) {
  static constexpr char op_name[] = "add.out";
  get_load_fn<c10::Half, op_name>();
  apply<c10::complex<float>>([&] { sizes.size(); });
  convert<float, long long>();
  fill<ScalarType::Float>();
  convert<float*, ArrayRef<int>>();
}
}
})";

TEST_CASE("a name reads the same mangled and as GNU and LLVM print it") {
  for (const std::string compiler : {"g++", "clang++"}) {
    if (!has_program(compiler)) continue;
    const Workspace work;
    work.write("op.cpp", kExecuTorchSource);
    const std::string list = " && nm --defined-only op.o | cut -d' ' -f3 | grep ^_Z | tee names";
    const auto mangled = lines_of(work.must_run(compiler + " -std=c++17 -w -c op.cpp" + list));
    const auto gnu = lines_of(work.must_run("c++filt < names"));
    const Rulebook rules = rules_of_build({mangled.begin(), mangled.end()});
    std::multiset<std::string> readings;
    for (std::size_t i = 0; i < mangled.size(); ++i) {
      CAPTURE(gnu[i]);
      readings.insert(reading(rules, mangled[i]));
      CHECK(reading(rules, gnu[i]) == reading(rules, mangled[i]));
      CHECK(reading(rules, demangled(mangled[i])) == reading(rules, mangled[i]));
    }
    // The kernel, its lambda and its op_name; ArrayRef, the resizer and the last convert.
    CHECK(readings == std::multiset<std::string>{"add_out", "add_out", "add_out", "-", "-", "-",
                                                 "add_out float16 argument", "- float32+int64",
                                                 "add_out complex64 argument", "- float32"});
  }
}

TEST_CASE("long is as wide as the target's") {
  const std::string_view name = "void torch::executor::native::load<long>()";
  CHECK(reading(rules_of_build({name}, {}, 8), name) == "- int64");
  CHECK(reading(rules_of_build({name}, {}, 4), name) == "- int32");
}

TEST_CASE("ExecuTorch's kernels, files and registered names have one key") {
  const Rulebook rules = rules_of_build({"executorch::runtime::runtime_abort()"});
  CHECK(rules.operator_key("aten::_softmax.out") == rules.operator_key("softmax_out"));
  CHECK(rules.operator_key("aten::add.out") == rules.operator_key("opt_add_out"));
  CHECK(rules.operator_key("aten::where.self_out") ==
        rules.operator_key(rules.kernel_of_file("libk.a(op_where.cpp.o)")));
  CHECK(rules.operator_key("aten::add.out") != rules.operator_key("aten::add.Scalar_out"));
  CHECK(rules.operator_key("aten::add.out") != rules.operator_key("quantized_decomposed::add.out"));
  CHECK(rules.is_operator_name("aten::add.out"));
  CHECK_FALSE(rules.is_operator_name("aten::add.out failed"));
  CHECK(rules.read_name("_ZN10executorch7runtime8internal4logfEi.constprop.0", "").error_level ==
        2);
  CHECK(reading(rules, "cortex_m::pad_out(executorch::KernelRuntimeContext&)") == "pad_out");
  CHECK(reading(rules, "app::time_out(int)") == "-");
}

TEST_CASE("each runtime's kernels give their operator and dtypes") {
  struct Example {
    std::string_view name, reading, file;
  };
  const std::vector<Example> examples = {
      // Without CMSIS-NN this registers the float kernel too.
      {"tflite::Register_CONV_2D_INT8()", "CONV_2D registers"},
      {"tflite::AddEval(TfLiteContext*, TfLiteNode*)", "ADD"},
      {"tflite::(anonymous namespace)::EvalInt8(TfLiteContext*)", "CONV_2D int8", "conv.cc.obj"},
      {"tflite::(anonymous namespace)::EvalInt8(TfLiteContext*)", "- int8"},
      {"tflite::PoolingPrepare(TfLiteContext*)", "-", "pooling_common.cc.o"},
      {"tflite::RuntimeShape::FlatSize() const", "-", "conv.cc.o"},
      {"int tflite::ops::builtin::depthwise_conv::EvalImpl<(TfLiteType)9>()",
       "DEPTHWISE_CONV_2D int8"},
      {"tflite::ops::builtin::Register_CONVOLUTION_GENERIC_OPT()", "CONV_2D registers"},
      {"tflite::ops::builtin::Register_MAX_POOL_REF()", "MAX_POOL_2D registers"},
      {"tflite::ops::builtin::Register_TANH_FIXED_POINT_OPT()", "TANH registers"},
      {"tflite::ops::builtin::complex::EvalAbs(TfLiteContext*)", "COMPLEX_ABS"},
      {"arm_convolve_1x1_s8_fast", "arm_convolve_1x1_fast int8 library"},
      {"arm_softmax_s8_s16", "arm_softmax int8+int16 library"},
      {"xnn_f32_vadd_ukernel__scalar_u8", "xnn_vadd float32 library"},
      {"xnn_qd8_f16_qb4w_gemm_minmax_ukernel_1x8c8__avx2", "xnn_gemm qd8+float16+qb4w library"},
      {"onnxruntime::Add<float>::Compute(onnxruntime::OpKernelContext*) const", "Add float32"},
      {"onnxruntime::Cast<onnxruntime::Int2x4Base<true>>::Compute(onnxruntime::OpKernelContext*)",
       "Cast int2"},
      {"_ZN11onnxruntime4CastINS_10Int4x2BaseILb0EEEE7ComputeEPNS_15OpKernelContextE",
       "Cast uint4"},
      {"void "
       "onnxruntime::BuildKernelCreateInfo<onnxruntime::kCpuExecutionProvider_Cast_kOnnxDomain_"
       "ver25_UInt2x4>()",
       "Cast uint2 argument registers"},
      {"int tflite::ops::builtin::cast::EvalImpl<(TfLiteType)23>()", "CAST float8_e5m2"},
      {"onnxruntime::MatMulComputeHelper::Compute(onnxruntime::TensorShape const&)", "-"},
      {"void onnxruntime::BuildKernelCreateInfo<onnxruntime::kCpuExecutionProvider_Sub_kOnnxDomain_"
       "ver13_13_uint32_t>()",
       "Sub uint32 argument registers"},
      {"at::native::(anonymous namespace)::mul_kernel(at::Iter&)::{lambda()#2}::operator()()",
       "mul library"},
      {"at::(anonymous namespace)::wrapper_CPU__dot(at::Tensor const&)", "dot registers"},
      {"ggml_compute_forward_rms_norm_f32", "rms_norm float32"},
      {"ggml_vec_dot_q4_0_q8_0", "vec_dot q4_0+q8_0 library"}};
  for (const Example& example : examples) {
    CAPTURE(example.name);
    CHECK(reading(rules_of_build({example.name}), example.name, example.file) == example.reading);
  }
}

TEST_CASE("a message tells of a dtype that a switch lacks, of another failure, or of neither") {
  const Rulebook rules = rules_of_build({"tflite::f()", "executorch::runtime::f()"});
  const auto kind_of = [&](std::string_view text) {
    return kind_of_message(text, rules.runtimes());
  };
  for (const char* text :
       {"OP only supports FLOAT32 and INT8, got %s.", "Type %d not supported.",
        "Indices of type '%s' are not supported by op.", "Op doesn't support type: %s",
        "Unsupported output datatype for op: %s"}) {
    CAPTURE(text);
    CHECK(kind_of(text) == Message::UnhandledDtype);
  }
  CHECK(kind_of("In function %s(), assert failed: %s") == Message::Error);
  CHECK(kind_of("Output type is %d, requires float.") == Message::Error);
  CHECK(kind_of("Unsupported ReduceType: %d") == Message::Other);
}

TEST_CASE("a conversion of CMSIS-NN keeps its dtypes in its name") {
  CHECK(reading(rules_of_build({"arm_convolve_s8"}), "arm_q7_to_q15_with_offset") ==
        "arm_q7_to_q15 int8+int16 library");
}

TEST_CASE("ATen's overloads are one operator, and a kernel is not that of one spelt like it") {
  const std::string flash = "_scaled_dot_product_flash_attention_for_cpu";
  const std::vector<std::pair<std::string, std::string>> operators = {
      {"at::wrapper_SparseCPU_dim_sum()", "sum"},
      {"at::wrapper_SparseCsrCPU_dim_dtype__sparse_csr_prod()", "_sparse_csr_prod"},
      {"at::wrapper_CPU_correction_out_std_out()", "std"},
      {"at::native::structured_scatter_reduce_two::impl()", "scatter_reduce"},
      {"at::native::and_kernel_impl()", "all"},
      {"at::native::or_kernel_impl()", "any"},
      {"void at::native::_add_out<true>()", "qadd"},
      {"void at::native::_mul_scalar_out<false>()", "qmul_scalar"},
      {"at::wrapper_CPU__" + flash + "()", flash},
      {"void at::native::cpu_flash_attention<float>()", flash},
      {"at::_ops::" + flash + "_backward::call()", flash + "_backward"},
      {"at::native::flash_attention_backward_kernel_impl()", flash + "_backward"},
      {"at::native::avg_pool2d_kernel_DECLARE_DISPATCH_type::DEFAULT", ""}};
  const Rulebook rules = rules_of_build({"at::native::mul_kernel()"});
  for (const auto& example : operators) {
    CAPTURE(example.first);
    CHECK(rules.read_name(example.first, "").kernel == example.second);
  }
}

TEST_CASE("a build can hold several runtimes") {
  CHECK(runtimes_in(rules_of_build({"tflite::Register_ADD()", "arm_nn_requantize"})) ==
        "CMSIS-NN, TensorFlow Lite");
}

}  // namespace
}  // namespace sizediff::test
