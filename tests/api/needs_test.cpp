#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <filesystem>
#include <random>

#include "api/load_needs.h"
#include "base/input_file.h"
#include "explain/needs/model_needs.h"
#include "sizediff/error.h"
#include "support/analysis.h"
#include "support/locations.h"
#include "support/model_files.h"
#include "support/refusal.h"
#include "support/text.h"
#include "support/workspace.h"

using namespace sizediff;
using namespace sizediff::test;

namespace {

Needs needs_in(const std::vector<std::string>& files) {
  const Workspace work;
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const std::string& file : files) {
    paths.push_back(work.write(fmt::format("needs-{}", paths.size()), file));
  }
  return read_needs(paths, built_in_rules());
}

// "ADD int8; MUL *".
std::string spelt(const Needs& needs) {
  std::vector<std::string> operators;
  operators.reserve(needs.operators.size());
  for (const NeededOperator& op : needs.operators) {
    std::vector<std::string> dtypes = dtypes_asked(op);
    if (op.any_dtype) dtypes.emplace_back("*");
    operators.push_back(fmt::format("{} {}", op.name, fmt::join(dtypes, " ")));
  }
  return fmt::format("{}", fmt::join(operators, "; "));
}

std::string refusal_of(const std::vector<std::string>& files) {
  return refusal_from([&] { needs_in(files); });
}

std::string small_tflite() {
  using namespace lite;
  return tflite_file({{kConv, {kInt8, kInt8, kInt32}, {kInt8}},
                      {kReshape, {kFloat32, kInt32}, {kFloat32}},
                      {kBroadcastTo, {kInt16, kInt64}, {kInt16}},
                      {kConv, {kInt16, kInt8, -1}, {kInt16}}});
}

std::string small_pte() {
  using namespace torch;
  return pte_file({{"aten::add", "out", {kFloat16, kFloat16, kInt, kFloat16, kFloat16}},
                   {"aten::cat", "out", {kInt, kInt64, kInt64}, {kBool, kInt64}},
                   {"aten::sym_numel", "", {kFloat32, kInt}}},
                  {"XnnpackBackend"});
}

std::string small_ort() {
  using namespace onnx;
  return ort_file({{"Reshape", "", 14, {kFloat32, kInt64}, {kFloat32}},
                   {"If", "", 16, {kBool}, {kInt32}, {{"Add", "", 14, {kInt32, kInt32}, {kInt32}}}},
                   {"Clip", "", 13, {kFloat64, -1, kFloat64}, {kFloat64}}},
                  {"com.microsoft:FusedConv:1"});
}

std::string small_onnx() {
  return onnx_file({{"Constant"},
                    {.op = "Loop", .body = {{"Relu", "ai.onnx"}, {"Block", "mine"}}},
                    {"Tokenize", "mine"}},
                   17,
                   {{.op = "Block", .domain = "mine", .body = {{"Gemm"}, {"Block", "mine"}}},
                    {.op = "Idle", .domain = "mine", .body = {{"Sin"}}}});
}

// 64 elements of q4_0 take 36 bytes.
std::string small_gguf(int parts = 1) {
  return gguf_file({{2, 64, 0}, {0, 4, 64}}, parts) + std::string(80, 'w');
}

TEST_CASE("real models have the operators that their own schemas give") {
  const auto index = shared_path("models/index.tsv");
  if (!index) return;
  const std::vector<std::string> rows = lines_of(InputFile::open(*index).text());
  REQUIRE(rows.size() > 10);
  for (const std::string& row : std::span(rows).subspan(1)) {
    const std::string file = row.substr(0, row.find('\t'));
    INFO(file);
    const Needs needs = read_needs(std::array{*shared_path("models/" + file)}, built_in_rules());
    std::vector<std::string> names;
    names.reserve(needs.operators.size());
    for (const NeededOperator& op : needs.operators) names.push_back(op.name);
    std::string expected = row.substr(row.rfind('\t') + 1);
    // As create_config_from_models of ONNX Runtime 1.26 lists them.
    if (file == "upsample.ort") expected = "Cast Concat Gather Mul Resize Shape Slice";
    CHECK(fmt::format("{}", fmt::join(names, " ")) == expected);
  }
}

TEST_CASE("a .tflite needs what its subgraphs call, without the dtypes of biases and shapes") {
  CHECK(spelt(needs_in({small_tflite()})) ==
        "BROADCAST_TO int16; CONV_2D int16 int8; RESHAPE float32");
  CHECK(spelt(needs_in({tflite_file({{400, {40}, {40}}})})) == "[opcode 400] [dtype 40]");
}

TEST_CASE("Flex operators and hybrid kernels need more than an operator's kernel") {
  using namespace lite;
  const Needs needs = needs_in({tflite_file({{kCustom, {kFloat32}, {kFloat32}, "FlexAddV2"},
                                             {kCustom, {kInt8}, {kInt8}, "Mine"},
                                             {kConv, {kFloat32, kInt8, kFloat32}, {kFloat32}}})});
  REQUIRE(spelt(needs) == "CONV_2D float32 int8; FlexAddV2 float32; Mine int8");
  CHECK(needs.operators[0].delegate.empty());
  CHECK(needs.operators[1].delegate == "the Flex delegate");
  CHECK(needs.operators[2].is_custom);
  CHECK(needs.delegates.size() == 2);
  CHECK(needs_in({small_tflite()}).delegates.empty());
}

TEST_CASE("a .pte gives its calls' tensors, lists and scalars, and its delegates") {
  const Needs needs = needs_in({small_pte()});
  REQUIRE(spelt(needs) ==
          "aten::add.out float16; aten::cat.out bool int64; aten::sym_numel float32");
  const NeededArgument alpha = needs.operators[0].uses.at(0).arguments.at(2);
  CHECK(alpha == NeededArgument{NeededArgument::Kind::Scalar, "int64", 2});
  CHECK(needs.delegates.at(0).name == "XnnpackBackend");
  CHECK(needs_in({pte_file({}, {"CoreMLBackend"})}).sources.at(0).summary ==
        "0 operators; needs CoreMLBackend");
}

TEST_CASE("an .ort gives its subgraphs' dtypes, and the operators of its saved optimisations") {
  const Needs needs = needs_in({small_ort()});
  CHECK(spelt(needs) == "Add int32; Clip float64; FusedConv *; If int32; Reshape float32");
  CHECK_FALSE(needs.all_operators);
}

TEST_CASE("an .onnx gives no dtypes, and leaves open which further operators run") {
  const Needs needs = needs_in({small_onnx()});
  REQUIRE(spelt(needs) == "Gemm *; Loop *; Relu *; Tokenize *");
  CHECK(needs.operators[2].uses.at(0).version == 17);
  CHECK_FALSE(needs.operators[2].is_custom);
  CHECK(needs.operators[3].is_custom);
  CHECK(needs.all_operators);
}

TEST_CASE("a .gguf gives the dtypes of its weights, and only with all its files") {
  const Needs needs = needs_in({small_gguf()});
  CHECK(needs.operators.empty());
  CHECK(needs.weight_dtypes == std::vector<std::string>{"float32", "q4_0"});
  CHECK(has(refusal_of({small_gguf(2)}), "is one of the 2 files of a model"));
  CHECK(refusal_of({small_gguf(2), small_gguf(2)}).empty());
}

TEST_CASE("models and lists add up") {
  const Needs needs = needs_in({small_tflite(), "CONV_2D float32\nRESHAPE\nADD int8",
                                tflite_file({{lite::kAdd, {lite::kInt16}, {lite::kInt16}}})});
  CHECK(spelt(needs) ==
        "BROADCAST_TO int16; CONV_2D float32 int16 int8; RESHAPE float32 *; ADD int16 int8");
  CHECK(needs.sources.size() == 3);
}

TEST_CASE("what is no model is refused with the cause") {
  std::string other_version = small_pte();
  other_version[7] = '9';
  CHECK(has(refusal_of({other_version}), "its version is ET19"));
  CHECK(has(refusal_of({"version https://git-lfs.github.com/spec/v1\n"}), "Git LFS pointer"));
  CHECK(has(refusal_of({std::string("PK\3\4\0\0\0\0", 8)}), "is not text, and no model"));
  std::vector<Node> nested = {{"Relu"}};
  for (int depth = 0; depth < 100; ++depth) nested = {{.op = "If", .body = nested}};
  CHECK(has(refusal_of({onnx_file(nested, 17)}), "nest too deeply"));
  CHECK(has(refusal_of({ort_file(nested)}), "nest too deeply"));
}

TEST_CASE("a model that is cut short is refused, and one with changed bytes is refused or read") {
  std::mt19937 random(1);
  const Workspace work;
  const auto is_refused = [&](const std::string& bytes) {
    try {
      read_needs(std::array{work.write("damaged", bytes)}, built_in_rules());
    } catch (const Error& error) {
      REQUIRE(has(error.what(), "damaged"));
      return true;
    }
    return false;
  };
  for (const std::string& whole :
       {small_tflite(), small_pte(), small_ort(), small_onnx(), small_gguf()}) {
    INFO(whole.substr(0, 8));
    // Up to three bytes at the end only pad a FlatBuffer.
    for (std::size_t size = 8; size + 3 < whole.size(); ++size) {
      REQUIRE_MESSAGE(is_refused(whole.substr(0, size)), size, " of ", whole.size());
    }
    int refusals = 0;
    for (int round = 0; round < 400; ++round) {
      std::string bytes = whole;
      for (unsigned left = 1 + random() % 3; left > 0; --left) {
        bytes[8 + random() % (bytes.size() - 8)] = static_cast<char>(random() >> random() % 32);
      }
      refusals += is_refused(bytes) ? 1 : 0;
    }
    CHECK(refusals > 40);
  }
}

TEST_CASE("a model of 4 GB is read without touching its weights") {
  constexpr std::uint64_t kWeights = std::uint64_t{4} << 30;
  const OuterWeights outer = {4096, kWeights};
  const std::string onnx = onnx_file({{"Relu"}}, 17, {}, kWeights);
  const std::string gguf = gguf_file({{0, kWeights / 4, 0}});
  const std::vector<std::pair<std::string, std::uint64_t>> files = {
      {tflite_file({{lite::kAdd, {lite::kInt8}, {lite::kInt8}}}, "", outer), outer.offset},
      {pte_file({{"aten::relu", "out", {torch::kFloat32}}}, {}, outer), outer.offset},
      {onnx, onnx.size()},
      {gguf, gguf.size()}};
  const auto faults = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
  };
  const Workspace work;
  needs_in({small_tflite()});
  for (const auto& [start, weights_at] : files) {
    const std::array path = {work.write("large", start)};
    std::filesystem::resize_file(path[0], weights_at + kWeights);
    const auto before = faults();
    CHECK(read_needs(path, built_in_rules()).sources.at(0).bytes == weights_at + kWeights);
    // Even in pages of 2 MiB the weights would take 2,048.
    CHECK(faults() - before < 1000);
    std::filesystem::resize_file(path[0], weights_at + kWeights - 1);
    CHECK_THROWS_WITH(read_needs(path, built_in_rules()), doctest::Contains("past"));
  }
}

}  // namespace
