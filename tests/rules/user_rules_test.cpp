#include <doctest/doctest.h>

#include "rules/rules_of_build.h"
#include "sizediff/error.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

// The message for a file, from its name on.
std::string refusal_of(std::string_view text) {
  const Workspace work;
  const std::vector<std::string> files = {work.write("my.yaml", text)};
  try {
    load_rules(files);
  } catch (const Error& error) {
    const std::string message = error.what();
    return message.substr(message.find("my.yaml"));
  }
  return "accepted";
}

TEST_CASE("a mistake in a rules file gets its line and cause") {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"format: 1\nkernals: [a_(*)]\n", "my.yaml:2: unknown key 'kernals'"},
      {"format: 2\nnovelty: 1\n", "my.yaml:1: this sizediff reads format 1 only"},
      {"kernels:\n  - a_(*)\n  - b_*\n", "my.yaml:3: 'b_*' names no operator"},
      {"kernels:\n  - a_(*\n", "my.yaml:2: the round brackets in 'a_(*' do not pair"},
      {"helpers:\n  - *_f32\n", "my.yaml:2: a pattern that starts with * needs quotes"},
      {"kernels:\n  - operator: add\n", "my.yaml:2: the rule has no 'match'"},
      {"kernels:\n  - match: a_(*)\n    library: maybe\n", "my.yaml:3: expected true or false"},
      {"dtypes:\n  enum:\n    float32: 1\n", "my.yaml:3: expected a whole number"},
      {"dtypes:\n  enum:\n    0: a\n    -1: b\n",
       "my.yaml:4: an enum's values must be from 0 to 59"},
      {"dtypes:\n  enum: {0: a}\n  computed_as: {a: b}\n", "my.yaml:3: 'b' is not in the enum"},
      {"errors:\n  logs: [my_log]\n", "my.yaml:2: a log function needs"},
      {"stripped:\n  table: [optional, pointer]\n",
       "my.yaml:2: expected function, optional or number"},
      {"stripped:\n  table: [number]\n", "my.yaml:2: expected up to 32 words"},
      {"stripped:\n  builders: {except: T}\n", "my.yaml:2: expected 'marks'"},
      {"stripped:\n  classes: {base: rt::Kernel}\n", "my.yaml:2: expected 'base' and 'method'"},
      {"helpers: a\nhelpers: b\n", "my.yaml:2: 'helpers' is given twice"},
      {"format: 1\nhelpers:\n", "my.yaml:2: 'helpers' has no value"},
      {"groups:\n  audio: [dsp::*]\n", "my.yaml:2: expected lines of the form"},
      {"format: 1\nhelpers: [a\n", "my.yaml:3: not YAML"},
      {"", "my.yaml:1: expected keys"},
      {std::string(5000, '['), "my.yaml:1: not YAML"}};
  for (const auto& [text, start] : mistakes) {
    CHECK(refusal_of(text).substr(0, start.size()) == start);
  }
}

TEST_CASE("a user's rules add to a built-in runtime, and come before its own") {
  const Workspace work;
  const std::string file = work.write("my.yaml", R"(
runtime: ExecuTorch
kernels:
  - acme::(*)_kernel
  - {match: torch::executor::native::add_out, operator: sum}
)");
  const Rulebook rules = rules_of_build({"torch::executor::native::add_out()"}, {file});
  CHECK(runtimes_in(rules) == "ExecuTorch");
  CHECK(reading(rules, "void acme::blur_kernel<c10::Half>()") == "blur float16");
  CHECK(reading(rules, "torch::executor::native::add_out()") == "sum");
  CHECK(rules_of_build({"main"}, {file}).runtimes().empty());
}

TEST_CASE("a rule that matches nothing gets a warning, and one that another hides does not") {
  const Workspace work;
  const std::string file = work.write("my.yaml", R"(kernels:
  - nn_(*)
  - nn_(*)_run
  - mm_(*)
groups:
  audio: {symbols: dsp::*}
)");
  const Rulebook rules = rules_of_build({}, {file});
  CHECK(reading(rules, "nn_add_run") == "add_run");
  CHECK(texts_of(rules.unmatched_rules()) ==
        std::vector<std::string>{file + ":4: 'mm_(*)' matches nothing",
                                 file + ":6: 'dsp::*' of the group audio matches nothing"});
}

TEST_CASE("a file whose signs are absent is not used, with one warning") {
  const Workspace work;
  const std::string file =
      work.write("my.yaml", "runtime: NN\nsigns: {names: nn_init}\nkernels: (*)_op");
  CHECK(reading(rules_of_build({"nn_init"}, {file}), "add_op") == "add");
  const Rulebook rules = rules_of_build({"main"}, {file});
  CHECK(reading(rules, "add_op") == "-");
  CHECK(texts_of(rules.unmatched_rules()) ==
        std::vector<std::string>{
            file + ":2: these rules are not used, as each sign of their runtime matches nothing"});
}

TEST_CASE("the first group that claims a symbol, object, archive, source or operator has it") {
  const Workspace work;
  const Rulebook rules = rules_of_build({}, {work.write("my.yaml", R"(
groups:
  audio: {symbols: dsp::*, sources: audio/*}
  radio: {objects: ble_*.o, archives: libradio.a}
  model: {operators: "aten::*"}
)")});
  CHECK(rules.runtimes().empty());
  CHECK(rules.group_of("_ZN3dsp3firEv", "libradio.a(x.o)", "", "") == "audio");
  CHECK(rules.group_of("f", "", "/home/me/audio/mix.c", "") == "audio");
  CHECK(rules.group_of("f", "out/libx.a(ble_gap.o)", "", "") == "radio");
  CHECK(rules.group_of("f", "out/libradio.a(phy.o)", "", "") == "radio");
  CHECK(rules.group_of("f", "", "", "aten::add.out") == "model");
  CHECK(rules.group_of("f(dsp::Filter)", "table_x.o", "no_audio/x.c", "").empty());
}

TEST_CASE("the rules' version changes with their text") {
  const Workspace work;
  const auto version = [&](std::string_view text) {
    return load_rules(std::vector{work.write("my.yaml", text)}).version;
  };
  CHECK(version("helpers: a") == version("helpers: a"));
  CHECK(version("helpers: a") != version("helpers: b"));
  CHECK(version("helpers: a") != load_rules().version);
}

}  // namespace
}  // namespace sizediff::test
