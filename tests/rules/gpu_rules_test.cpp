// The names are of the forms that these projects' libraries and profiles have.
#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "rules/rulebook.h"

namespace sizediff {
namespace {

// "operator dtype+dtype".
std::string label_of(std::string_view sign, std::string_view kernel) {
  static const Rules rules = load_rules();
  const Rulebook rulebook(rules, {.names = std::span(&sign, 1)});
  const NameFacts facts = rulebook.read_gpu_name(kernel, "");
  return fmt::format("{} {}", facts.kernel, fmt::join(facts.dtypes, "+"));
}

TEST_CASE("ggml's CUDA kernels have operators and dtypes") {
  const auto label = [](std::string_view name) { return label_of("ggml_backend_cuda_init", name); };
  CHECK(label("_Z9mul_mat_qIL9ggml_type12ELi128ELb1EEvPKc") == "mul_mat q4_K");
  CHECK(label("_Z9mul_mat_fI14__nv_bfloat162Li64EEvPKT_") == "mul_mat bfloat16");
  CHECK(label("_Z18flash_attn_ext_f16ILi576ELb1EEvPKc") == "flash_attn_ext float16");
  CHECK(label("_Z12rms_norm_f32ILi1024EEvPKf") == "rms_norm float32");
  CHECK(label("_Z21dequantize_block_q2_KIfEvPKv") == "dequantize q2_K+float32");
  CHECK(label("_Z11k_bin_bcastIXadL_ZN21_INTERNAL_aaaaaaaa_1_6op_mulEffEE6__halfEvv") ==
        "mul float16");
  CHECK(label("_Z10k_get_rowsIXadL_ZN21_INTERNAL_aaaaaaaa_1_15dequantize_q8_0EvEEfEvv") ==
        "get_rows q8_0+float32");
  CHECK(label("iq1s_grid_gpu") == " ");
}

TEST_CASE("ATen's CUDA kernels take their operator from the functor or the lambda") {
  const auto label = [](std::string_view name) {
    return label_of("_ZN2at6native10mul_kernelEv", name);
  };
  CHECK(label("_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_15CUDAFunctor_"
              "addIN3c108BFloat16EEEEEviT0_") == "add bfloat16");
  CHECK(label("_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_13AUnaryFunctorIfffNS0_"
              "15binary_internal10MulFunctorIfEEEEEEviT0_") == "Mul float32");
  CHECK(label("_ZN2at6native29vectorized_elementwise_kernelILi4EZNS0_15sin_kernel_"
              "cudaEvEUlN3c104HalfEE_EEviT0_") == "sin float16");
  CHECK(label("_ZN2at6native19cunn_SoftMaxForwardILi4EdEEvv") == "_softmax float64");
  CHECK(label("_ZN2at6native29vectorized_elementwise_kernelILi4E7UnknownEEviT0_") == " ");
}

TEST_CASE("ONNX Runtime's CUDA kernels have operators and dtypes") {
  const auto label = [](std::string_view name) { return label_of("OrtGetApiBase", name); };
  CHECK(label("_ZN11onnxruntime4cuda18_BinaryElementWiseIttNS0_6OP_SubIttEELi256EEEvv") ==
        "Sub uint16");
  CHECK(label("_ZN11onnxruntime4cuda20_ResizeNearestKernelI6__halfEEvv") == "Resize float16");
  CHECK(label("_ZN11onnxruntime4cuda13DropoutKernelIfLb1EEEvv") == "Dropout float32");
}

TEST_CASE("a rule for GPU code says nothing of the host's") {
  const std::string_view sign = "ggml_backend_cuda_init";
  CHECK(Rulebook(load_rules(), {.names = std::span(&sign, 1)})
            .read_name("scale_f32", "")
            .kernel.empty());
  CHECK(label_of(sign, "scale_f32") == "scale float32");
}

}  // namespace
}  // namespace sizediff
