#include "explain/selection/selection.h"

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "explain/selection/completion.h"
#include "sizediff/error.h"
#include "support/analysis.h"
#include "support/ledger_builder.h"
#include "support/refusal.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

Needs list_of(const std::string& text) { return read_model_list({"list", text}, built_in_rules()); }

// "a: float32 int8+bool; b: any".
std::string summary_of(const std::string& text) {
  std::vector<std::string> lines;
  for (const NeededOperator& op : list_of(text).operators) {
    std::string& line = lines.emplace_back(op.name + ":");
    for (const auto& call : op.calls) line += fmt::format(" {}", fmt::join(call, "+"));
    if (op.any_dtype) line += " any";
  }
  return fmt::format("{}", fmt::join(lines, "; "));
}

std::string refusal_of(const std::string& text) {
  return refusal_from([&] { list_of(text); });
}

std::string names_of(const std::vector<SelectionEntry>& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const SelectionEntry& entry : entries) {
    names.push_back(entry.op + (entry.dtype ? " " + *entry.dtype : ""));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

class Build {
 public:
  Build() {
    build_.object("k.o");
    build_.ledger().runtimes = {"ExecuTorch"};
  }

  // An operator with one switch.
  Build& op(const std::string& name, const std::vector<std::string>& live,
            const std::vector<std::string>& aborting = {}) {
    const bool registered = name.find("::") != std::string::npos;
    build_.function(name).code(
        10, {name, "", Role::None, registered ? LabelEvidence::Registration : LabelEvidence::Name});
    for (const std::string& dtype : live) {
      build_.code(100, {name, dtype, Role::None, LabelEvidence::SwitchCase})
          .dtype_case(name, dtype);
    }
    for (const std::string& dtype : aborting) build_.dtype_case(name, dtype, CaseState::Aborts);
    return *this;
  }

  LedgerBuilder& builder() { return build_; }

  Selection check(const std::string& list) {
    return check_selection(build_.finish(), list_of(list), built_in_rules(), Measure::Load);
  }

 private:
  LedgerBuilder build_;
};

std::string yaml_for(const std::string& op, const std::string& key) {
  return fmt::format("et_kernel_metadata:\n  {}:\n  - {}\n", op, key);
}

}  // namespace

TEST_CASE("selected_operators.yaml gives each call's dtypes, and `default` any") {
  CHECK(
      summary_of("build_features: []\net_kernel_metadata:\n  aten::add.out:\n  - v1/6;0,1|4;0\n"
                 "  - v1/11;\n  aten::mm.out:\n  - default\noperators:\n  aten::add.out:\n"
                 "    include_all_overloads: false\n  aten::mm.out: {}\n  aten::relu.out: {}\n") ==
      "aten::add.out: bool float32+int64; aten::mm.out: any; aten::relu.out: any");
}

TEST_CASE("a plain list is the same however it is typed or saved") {
  for (const char* text :
       {"aten::add.out float32 int64\naten::mm.out\n",
        "\xef\xbb\xbf# model\r\naten::add.out: Float, Long  # both\r\n\r\naten::mm.out\r\n",
        "operator,dtypes\n\"aten::add.out\",\"torch.float32;ScalarType::Long\"\naten::mm.out,",
        "aten.add.out\tfp32\ntorch.ops.aten.add.out kTfLiteInt64\r- aten::mm.out *",
        "```text\naten::add.out=f32,i64,aten::mm.out\n```"}) {
    INFO(text);
    CHECK(summary_of(text) == "aten::add.out: float32 int64; aten::mm.out: any");
  }
}

TEST_CASE("a mistake in a list is refused with its line") {
  CHECK(refusal_of("a float32\nb flaot\n").starts_with("list:2: 'flaot' is no dtype."));
  CHECK(refusal_of(yaml_for("a", "v1/x;0")).starts_with("list:3: 'x' in 'v1/x;0'"));
  CHECK(refusal_of(yaml_for("a", "float")).starts_with("list:3: 'float' is no kernel key"));
  CHECK(refusal_of("operators:\n  a: [\n").starts_with("list:3: "));
  CHECK(refusal_of("# nothing\n") == "list names no operator.");
  CHECK(refusal_of(std::string("\x20\0\0\0FT01\0\0", 10)).starts_with("list is not text"));
}

TEST_CASE("a mask's or a result's dtype without a case is unknown, and the inputs' is missing") {
  const Selection compare = Build()
                                .op("aten::eq.Scalar_out", {"float32"})
                                .check(yaml_for("aten::eq.Scalar_out", "v1/6;0|11;0|11;0"));
  CHECK(names_of(compare.missing) == "");
  CHECK(names_of(compare.unknown) == "aten::eq.Scalar_out bool");
  const Selection where = Build()
                              .op("aten::where.self_out", {"bool"})
                              .check(yaml_for("aten::where.self_out", "v1/11;0|6;0|6;0|6;0|6;0"));
  CHECK(names_of(where.missing) == "aten::where.self_out float32");
  const Selection argmax = Build()
                               .op("aten::argmax.out", {"float32"}, {"int64"})
                               .check(yaml_for("aten::argmax.out", "v1/6;0|4;0|4;0"));
  CHECK(names_of(argmax.unknown) == "aten::argmax.out int64");
}

TEST_CASE("an operator that switches on its indices alone does not miss its elements' dtype") {
  for (const std::string& list : {yaml_for("aten::embedding.out", "v1/6;0,1|4;0|6;0,1|6;0,1"),
                                  std::string("aten::embedding.out float32 int64")}) {
    const Selection selection = Build().op("aten::embedding.out", {"int32", "int64"}).check(list);
    CHECK(names_of(selection.missing) == "");
    CHECK(names_of(selection.unknown) == "aten::embedding.out float32");
    CHECK(names_of(selection.unneeded) == "aten::embedding.out int32");
  }
}

TEST_CASE(
    "prim ops and a library's kernels are never unneeded, and namespaces tell operators apart") {
  const Selection selection = Build()
                                  .op("aten::add.out", {})
                                  .op("quantized_decomposed::add.out", {})
                                  .op("executorch_prim::add.Scalar", {})
                                  .op("aten::sym_size.int", {})
                                  .op("gemm", {})
                                  .check("aten::add.out\ncortex_m::add.out");
  CHECK(names_of(selection.unneeded) == "quantized_decomposed::add.out");
  CHECK(names_of(selection.missing) == "cortex_m::add.out");
}

TEST_CASE("without a table of operators, a kernel that may be the listed one makes it unknown") {
  const Selection selection = Build()
                                  .op("softmax_out", {})
                                  .op("amax_values_out", {})
                                  .check("aten::_softmax.out\naten::amax.out\naten::mm.out");
  CHECK(names_of(selection.unknown) == "aten::amax.out");
  CHECK(names_of(selection.missing) == "aten::mm.out");
}

TEST_CASE("a kernel that is linked but not registered is missing") {
  const Selection selection =
      Build().op("aten::add.out", {}).op("add_scalar_out", {}).check("aten::add.Scalar_out");
  CHECK(names_of(selection.missing) == "aten::add.Scalar_out");
}

TEST_CASE("a check of one tensor's dtype before a shared helper's switch misses nothing") {
  Build build;
  build.op("q::quantize.Tensor_out", {"float64"}).builder().calls("quantize");
  build.builder().function("quantize").code(100, {"[shared]"}).dtype_case("[shared]", "float32");
  const Selection selection = build.check("q::quantize.Tensor_out float32+float64+float32+float32");
  CHECK(names_of(selection.missing) == "");
  CHECK(names_of(selection.unknown) == "q::quantize.Tensor_out float32");
}

TEST_CASE("a dtype that passes the checks of a kernel with nested switches is not yet present") {
  Build build;
  Ledger& ledger = build.op("aten::add.out", {"float32"}).builder().ledger();
  build.builder().dtype_case("aten::add.out", "float64");
  ledger.dtype_cases.back().labelled = Text::Shared;
  build.builder().dtype_case("aten::add.out", "float32");
  ledger.dtype_cases.back().within = {ledger.texts.intern("float32")};
  CHECK(names_of(build.check("aten::add.out float32 float64").unknown) == "aten::add.out float64");
}

TEST_CASE("an inner switch holds in every outer case that has code for it") {
  Build build;
  LedgerBuilder& builder = build.op("q::quantize.out", {"float32", "float64"}).builder();
  for (const char* dtypes : {"float32+int8", "float64+int8"}) {
    builder.code(100, {"q::quantize.out", dtypes, Role::None, LabelEvidence::SwitchCase});
  }
  Ledger& ledger = builder.dtype_case("q::quantize.out", "int8").ledger();
  ledger.dtype_cases.back().within = {ledger.texts.intern("float64")};
  const Selection selection = build.check("q::quantize.out float32 int8");
  CHECK(names_of(selection.missing) == "");
  CHECK(names_of(selection.unknown) == "");
}

TEST_CASE("instances that a kernel only passes on neither prove a dtype nor go with it") {
  Build build;
  LedgerBuilder& builder = build.op("aten::rsqrt.out", {}).builder();
  builder.calls("rsqrt<float>").calls("rsqrt<double>");
  builder.function("rsqrt<float>").code(20, {"aten::rsqrt.out", "float32"});
  builder.function("rsqrt<double>").code(20, {"aten::rsqrt.out", "float64"});
  for (Reference& reference : builder.ledger().references) reference.kind = ReferenceKind::Use;
  const Selection selection = build.check("aten::rsqrt.out float32");
  CHECK(names_of(selection.unknown) == "aten::rsqrt.out float32");
  CHECK(names_of(selection.unneeded) == "");
}

TEST_CASE("an operator whose kernel is, or wraps, a long function that always aborts is missing") {
  for (const char* callee : {"body", "wrapper", "checked_body"}) {
    INFO(callee);
    const std::string op = "aten::sin.out";
    Build build;
    LedgerBuilder& builder = build.builder();
    builder.ledger().provenance.detail.code = true;
    builder.function("unbox").code(40, {op, "", Role::Registration, LabelEvidence::Registration});
    builder.calls(callee).function("wrapper").code(28, {op}).calls("body");
    builder.function("body").code(900, {op}).calls("abort");
    builder.function("checked_body").code(900, {op}).code(5, {op, "", Role::Error}).calls("abort");
    builder.function("abort").code(5, {"", "", Role::Error});
    builder.last_owner().behaviour = Behaviour::Aborts;
    CHECK(names_of(build.check(op).missing) == (callee == std::string("checked_body") ? "" : op));
  }
}

TEST_CASE("the strings of operators that the linker discarded go with a kernel's cases") {
  const auto saving = [](const std::string& list) {
    Build build;
    LedgerBuilder& builder = build.op("aten::add.out", {"float32", "int8"}).builder();
    builder.ledger().provenance.detail.code = true;
    builder.string(std::string(999, 'x'), {"aten::add.out", "", Role::None, LabelEvidence::Map});
    return build.check(list).saving;
  };
  CHECK(saving("aten::add.out float32") == 100 + 1000);
  CHECK(saving("aten::add.out float32 int8") == 0);
}

TEST_CASE("the rules' advice on rebuilding comes with unneeded dtypes, and not with operators") {
  const auto advice = [](const std::string& list) {
    return Build()
        .op("aten::add.out", {"float32", "int8"})
        .op("aten::mm.out", {})
        .check(list)
        .advice;
  };
  REQUIRE(advice("aten::add.out float32").size() == 1);
  CHECK(advice("aten::add.out float32")[0].find("selective_build.h") != std::string::npos);
  CHECK(advice("aten::add.out").empty());
}

TEST_CASE("a selection is completed with what its calls lead to") {
  const std::vector<std::string> runtimes = {"ExecuTorch"};
  const OperatorVocabulary vocabulary(built_in_rules(), runtimes);
  const auto completed = [&](const std::string& line) {
    return fmt::format("{}",
                       fmt::join(dtypes_to_select(list_of(line).operators[0], vocabulary), " "));
  };
  CHECK(completed("aten::add.out float16") == "float16 float32");
  CHECK(completed("aten::eq.Tensor_out uint8+int8+bool") == "bool int16 int8 uint8");
  CHECK(completed("aten::lt.Scalar_out int64+bool") == "bool float32 int64");
  CHECK(completed("aten::pow.Tensor_Tensor_out int32") == "float64 int32");
  CHECK(completed("aten::full.out float32") == "bool float32 float64 int64");
  CHECK(switch_names_of("aten::embedding.out", vocabulary) ==
        std::vector<std::string>{"op_embedding.out"});
}

TEST_CASE("a runtime's own rules say how its lists spell things, and where their outputs are") {
  const auto rules_with = [](const std::string& more) {
    return load_rules(std::vector{Workspace().write("plum.yaml", R"(
      runtime: Plum
      dtypes: {enum: {3: float32, 5: int8}}
      model_lists: {nicknames: {Real: float32}, prefixes: [plum.ops., kPlum], namespaces: nn,
                    numbers_dtypes: true)" + more + "}")});
  };
  const Rules plum = rules_with("");
  for (const char* text : {"plum.ops.nn.less kPlumReal+int8+int8",
                           "et_kernel_metadata: {nn.less: [v1/3;0|5;0|5;0]}"}) {
    const NeededOperator need = read_model_list({"list", text}, plum).operators.at(0);
    CHECK(need.name == "nn::less");
    CHECK(fmt::format("{}", fmt::join(need.calls.at(0), " ")) == "float32 int8 int8");
  }

  // int8 is an input, unless the list repeats the output.
  Build build;
  build.op("less", {"float32"}, {"int8"}).builder().ledger().runtimes = {"Plum"};
  const Ledger ledger = build.builder().finish();
  const auto missing_by = [&](const Rules& by) {
    return names_of(check_selection(ledger, read_model_list({"list", "less Real+int8+int8"}, by),
                                    by, Measure::Load)
                        .missing);
  };
  CHECK(missing_by(plum) == "less int8");
  CHECK(missing_by(rules_with(", repeats_outputs: true")) == "");
}

}  // namespace sizediff::test
