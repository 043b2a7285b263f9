// The diagnoses on ledgers made by hand. tests/scenarios/causes holds them against real rebuilds.

#include "explain/diagnoses/diagnoses.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/analysis.h"
#include "support/ledger_builder.h"
#include "support/text.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

// A runtime that no built-in file knows, with its vendor's C library.
const Rules& plum() {
  static const Rules kRules = load_rules(std::vector{Workspace().write("plum.yaml", R"(
runtime: Plum
unchecked_advice: wrap their switches in PLUM_SELECT
logging:
  setting: PLUM_VERBOSE
  printers: plum::write
  marks: <Plum>
  assertions: plum::insist
  assertions_off: -DPLUM_TRUSTING
toolchain:
  prebuilt: libplum_*.a
  variants:
    maths library: {full: libplum_math.a, small: libplum_tiny.a, flag: --tiny-math}
)")});
  return kRules;
}

// A kind of "" says that there is none.
Diagnosis only_one(const std::vector<Diagnosis>& diagnoses) {
  REQUIRE(diagnoses.size() <= 1);
  return diagnoses.empty() ? Diagnosis() : diagnoses[0];
}

Diagnosis cause_between(const Ledger& before, const Ledger& after,
                        const Rules& rules = built_in_rules(), Measure measure = Measure::Load) {
  return only_one(diagnose(compare(before, after), rules, measure));
}

Diagnosis cause_in(const Ledger& build, const Rules& rules = built_in_rules(),
                   Measure measure = Measure::Load) {
  return only_one(diagnose(build, rules, measure));
}

LedgerBuilder program(const std::string& runtime = "") {
  LedgerBuilder build;
  if (!runtime.empty()) build.ledger().runtimes = {runtime};
  build.object("main.o").function("main").code(10).last_owner().root = Root::Entry;
  return build;
}

Index add_section(LedgerBuilder& build, const std::string& name, Purpose purpose,
                  MeasureSet measures) {
  Ledger& ledger = build.ledger();
  LedgerSection& section = ledger.sections.emplace_back();
  section.name = ledger.texts.intern(name);
  section.measures = measures;
  section.purpose = purpose;
  return static_cast<Index>(ledger.sections.size()) - 1;
}

void add_piece(LedgerBuilder& build, Index section, Content content, std::uint32_t size) {
  build.piece(content, size).ledger().pieces.back().section = section;
}

struct Speech {
  std::string runtime;
  std::string callee;
  Behaviour behaviour = Behaviour::Ordinary;
  std::string message = "went wrong";
};

// Six functions, of which the first `speaking` pass a message of their own to the callee.
Ledger talker(const Speech& speech, int speaking) {
  LedgerBuilder build = program(speech.runtime);
  for (int i = 0; i < 6; ++i) build.calls(fmt::format("f{}", i));
  const Labels path = {"", "", speech.behaviour == Behaviour::Ordinary ? Role::None : Role::Error};
  for (int i = 0; i < 6; ++i) {
    build.function(fmt::format("f{}", i)).code(100);
    if (i >= speaking) continue;
    const std::string message = fmt::format("{} {}", speech.message, i);
    build.code(20, path).calls(speech.callee).calls(message).string(message, path);
  }
  if (speaking > 0)
    build.function(speech.callee).code(50).last_owner().behaviour = speech.behaviour;
  return build.finish();
}

Diagnosis cause_of(const Speech& speech, const Rules& rules = built_in_rules()) {
  return cause_between(talker(speech, 0), talker(speech, 6), rules);
}

TEST_CASE("logging that one build alone has is put down to its runtime's setting") {
  const Diagnosis cause = cause_of({"ExecuTorch", "say", Behaviour::Logs});
  CHECK(cause.kind == "logging-differs");
  // Six messages of 12 characters.
  CHECK(cause.summary ==
        "Logging is on in the new build only: 6 functions have 6 calls to say, with 78 bytes of "
        "strings.");
  CHECK(has(cause.advice, "ET_LOG_ENABLED"));
  CHECK(has(cause_of({"TensorFlow Lite", "say", Behaviour::Logs}).advice, "TF_LITE_STRIP_ERROR"));
  CHECK(cause_of({"Plum", "say", Behaviour::Logs}, plum()).advice ==
        "Build both with the same PLUM_VERBOSE.");
  CHECK(has(cause_of({"", "say", Behaviour::Logs}, plum()).advice, "the same logging setting"));
}

TEST_CASE("one more check that logs is no change of setting") {
  const Speech speech = {"", "say", Behaviour::Logs};
  CHECK(cause_between(talker(speech, 5), talker(speech, 6)).kind == "");
}

TEST_CASE("without names, functions that log are no change of setting where both builds log") {
  const auto stripped = [](int speaking) {
    Ledger build = talker({"", "say", Behaviour::Logs}, speaking);
    build.provenance.detail.symbol_table = build.provenance.detail.map = false;
    return build;
  };
  CHECK(cause_between(stripped(2), stripped(6)).kind == "");
  CHECK(cause_between(stripped(0), stripped(6)).kind == "logging-differs");
}

TEST_CASE("assertions are put down to the flag of whoever defines them") {
  CHECK(has(cause_of({"Plum", "__assert_func", Behaviour::Aborts}, plum()).advice, "-DNDEBUG"));
  const Speech insisting = {"Plum", "_ZN4plum6insistEPKc", Behaviour::Aborts};
  CHECK(has(cause_of(insisting, plum()).advice, "-DPLUM_TRUSTING"));
  CHECK(cause_of(insisting).kind == "");
}

TEST_CASE("what is printed counts as a log only where the messages look like a log's") {
  const auto printing = [](const std::string& callee, const std::string& message) {
    return Speech{"Plum", callee, Behaviour::Ordinary, message};
  };
  CHECK(cause_of(printing("printf", "[DEBUG] step")).kind == "logging-differs");
  CHECK(cause_of(printing("printf", "result")).kind == "");
  CHECK(cause_of(printing("_ZN4plum5writeEPKc", "<plum> step"), plum()).kind == "logging-differs");
  CHECK(cause_of(printing("_ZN4plum5writeEPKc", "<plum> step")).kind == "");
}

TEST_CASE("a few printed messages are no cause of a change hundreds of times their size") {
  const Speech speech = {"", "printf", Behaviour::Ordinary, "[DEBUG] step"};
  Ledger grown = talker(speech, 6);
  grown.pieces[0].size += 50'000;
  CHECK(cause_between(talker(speech, 0), grown).kind == "");
}

// Six functions that print with one format, wherever inlining has put that.
Ledger sharing_a_format(int printing) {
  LedgerBuilder build = program();
  for (int i = 0; i < 6; ++i) build.calls(fmt::format("f{}", i));
  for (int i = 0; i < 6; ++i) {
    build.function(fmt::format("f{}", i)).code(100);
    if (i < printing) build.calls("printf").calls("%s:%d %s");
  }
  if (printing > 0) build.string("%s:%d %s");
  return build.function("printf").code(50).finish();
}

TEST_CASE("one format that comes to be used in several places is no change of logging") {
  CHECK(cause_between(sharing_a_format(0), sharing_a_format(6)).kind == "");
  CHECK(cause_between(sharing_a_format(1), sharing_a_format(6)).kind == "");
}

Diagnosis between_marks(std::vector<std::string> before, std::vector<std::string> after) {
  Ledger old_build = program().finish();
  Ledger new_build = program().finish();
  old_build.provenance.toolchains = std::move(before);
  new_build.provenance.toolchains = std::move(after);
  return cause_between(old_build, new_build);
}

TEST_CASE("of a tool's mark only its name and its version count") {
  CHECK(
      between_marks({"GCC: (Debian 12.2.0-14) 12.2.0"}, {"GCC: (Debian 12.2.0-14+deb12u1) 12.2.0"})
          .kind == "");
  CHECK(between_marks({"GCC: (GNU) 8.5.0 20210514 (Red Hat 8.5.0-4)"},
                      {"GCC: (GNU) 8.5.0 20210514 (Red Hat 8.5.0-22)"})
            .kind == "");
  CHECK(between_marks({"Ubuntu clang version 14.0.0-1ubuntu1", "Linker: Ubuntu LLD 14.0.0"},
                      {"Ubuntu clang version 14.0.0-1ubuntu1.1", "Linker: LLD 14.0.0 (a1b2)"})
            .kind == "");
  const Diagnosis cause =
      between_marks({"GCC: (Arm 13.3.Rel1 (Build arm-13.24)) 13.3.1 20240614"},
                    {"Android (12 based on r5) clang version 18.0.1 (https://a)"});
  CHECK(summary_with_basis(cause) ==
        "The toolchain differs (recorded): the compiler was GCC 13.3.1 and is Clang 18.0.1.");

  const auto keil = [](const std::string& update, const std::string& scrap) {
    return std::vector<std::string>{
        "Component: ARM Compiler 5.06 update " + update + " Tool: ArmCC [4d3637]",
        "Input Comments:", scrap, "ArmCC --c99 -IC:\\Arm Compiler 5\\inc -o" + scrap};
  };
  CHECK(between_marks(keil("6 (build 750)", "p454-3"), keil("6 (build 750)", "p2a50-3")).kind ==
        "");
  CHECK(has(between_marks(keil("6 (build 750)", "a"), keil("7 (build 960)", "a")).summary,
            "was ARM Compiler 5.06 update 6 and is ARM Compiler 5.06 update 7."));
}

Ledger linked_with(const std::string& archive, std::uint32_t size) {
  LedgerBuilder build = program("Plum");
  return build.calls("sin").object(archive + "(sin.o)").function("sin").code(size).finish();
}

TEST_CASE("the small and the full build of a library are told apart, with the flag for it") {
  const Diagnosis cause =
      cause_between(linked_with("libc_nano.a", 100), linked_with("libc.a", 900));
  CHECK(cause.summary == "The toolchain differs: the C library was libc_nano.a and is libc.a.");
  CHECK(has(cause.advice, "--specs=nano.specs"));
  CHECK(cause_between(linked_with("libg.a", 100), linked_with("libc.a", 900)).kind == "");

  const Ledger tiny = linked_with("libplum_tiny.a", 100);
  const Ledger full = linked_with("libplum_math.a", 900);
  CHECK(cause_between(tiny, full, plum()).advice ==
        "Compile and link with --tiny-math, as the old build did.");
  CHECK(cause_between(tiny, full).kind == "");
}

Ledger compiled_with(const std::string& flags, const std::string& version = "12.2.0") {
  LedgerBuilder build = program();
  build.ledger().provenance.compilations = {
      {"a.cpp", fmt::format("GNU C++17 {} {}", version, flags)}};
  return build.finish();
}

TEST_CASE("recorded flags and producers give the cause, and only the last of a flag counts") {
  const Ledger plain = compiled_with("-Os");
  CHECK(
      cause_between(plain, compiled_with("-O3")).summary ==
      "Optimisation differs: a.cpp is compiled with -Os in the old build and with -O3 in the new.");
  CHECK(cause_between(plain, compiled_with("-O3 -Os")).kind == "");
  CHECK(cause_between(plain, compiled_with("-Os -fno-exceptions")).kind == "exceptions-differ");
  CHECK(cause_between(plain, compiled_with("-Os -fno-rtti")).kind == "rtti-differs");
  CHECK(has(cause_between(plain, compiled_with("-Os", "14.1.0")).summary,
            "the compiler was GCC 12.2.0 and is GCC 14.1.0"));
}

TEST_CASE("a source that replaces another, with flags of its own, is no change of setting") {
  Ledger other = compiled_with("-O3");
  other.provenance.compilations[0].source = "b.cpp";
  CHECK(cause_between(compiled_with("-Os"), other).kind == "");
}

Ledger with_functions_of(std::uint32_t size, Address step) {
  LedgerBuilder build = program();
  build.ledger().provenance.processor = Processor::X86_64;
  for (Address i = 0; i < 16; ++i) build.calls(fmt::format("f{}", i));
  for (Address i = 0; i < 16; ++i) {
    build.function(fmt::format("f{}", i)).code(size).last_owner().address = 0x10000 + i * step;
  }
  return build.finish();
}

TEST_CASE("without flags, functions that all come to be aligned show another level") {
  const Ledger packed = with_functions_of(21, 21);
  CHECK(cause_between(packed, with_functions_of(41, 48)).kind == "optimization-differs");
  CHECK(cause_between(packed, with_functions_of(41, 48)).basis == Basis::Inferred);
  CHECK(cause_between(packed, with_functions_of(41, 41)).kind == "");
}

// On Arm, where tables are also made for code that only unwinds.
Ledger with_exception_tables(bool tables, const std::string& routine) {
  LedgerBuilder build = program();
  build.ledger().provenance.processor = Processor::Arm;
  const Index section =
      add_section(build, "extab", Purpose::ExceptionTables, MeasureSet().with(Measure::Load));
  build.calls("f").calls("g").calls(routine);
  for (const char* name : {"f", "g"}) {
    build.function(name).code(40);
    if (tables) add_piece(build, section, Content::Unwind, 12);
  }
  return build.function(routine).code(100).finish();
}

TEST_CASE("tables show exceptions only where a language's personality routine is linked") {
  const auto kind_with = [](const std::string& routine) {
    return cause_between(with_exception_tables(false, routine),
                         with_exception_tables(true, routine))
        .kind;
  };
  CHECK(kind_with("__gxx_personality_v0") == "exceptions-differ");
  CHECK(kind_with("__aeabi_unwind_cpp_pr1") == "");
}

Ledger with_class(bool typeinfo) {
  const std::string runtime = "_ZTVN10__cxxabiv117__class_type_infoE";
  LedgerBuilder build = program();
  build.calls("_ZTV1A").owner(OwnerKind::Variable, "_ZTV1A").piece(Content::Data, 24);
  if (!typeinfo) return build.finish();
  build.calls("_ZTI1A").owner(OwnerKind::Variable, "_ZTI1A").piece(Content::Data, 16);
  build.calls("_ZTS1A").calls(runtime).owner(OwnerKind::Variable, "_ZTS1A").piece(Content::Data, 3);
  return build.owner(OwnerKind::Variable, runtime).piece(Content::Data, 88).finish();
}

TEST_CASE("RTTI costs the typeinfo, its name and the runtime's class behind it") {
  const Diagnosis cause = cause_between(with_class(false), with_class(true));
  CHECK(cause.kind == "rtti-differs");
  CHECK(cause.saving == 16 + 3 + 88);
}

TEST_CASE("typeinfo that has only lost its name is no change of RTTI") {
  LedgerBuilder hidden = program();
  hidden.owner(OwnerKind::Variable, "_ZTV1A").piece(Content::Data, 24).calls("");
  hidden.owner(OwnerKind::Constant).piece(Content::Data, 16);
  CHECK(cause_between(with_class(true), hidden.finish()).kind == "");
}

Ledger selecting(const std::string& runtime, bool at_run_time) {
  LedgerBuilder build = program(runtime);
  build.function("add").code(300, {"add", "int8"});
  if (at_run_time) build.calls("is_selected", 4);
  for (const char* op : {"mul", "sub"})
    build.function(op).code(90, {op, "int8"}).dtype_case(op, "int8");
  if (at_run_time)
    build.function("is_selected").code(60).last_owner().behaviour = Behaviour::ChecksSelection;
  return build.finish();
}

TEST_CASE("a selection check that is still called is a cause, unless the old build had it too") {
  const Ledger checking = selecting("Plum", true);
  const Diagnosis cause = cause_between(selecting("Plum", false), checking, plum());
  CHECK(cause.kind == "selection-not-folded");
  CHECK(cause.evidence.at(0).text == "4 calls to is_selected");
  CHECK(has(cause.advice, "2 other operators never call it: wrap their switches in PLUM_SELECT"));
  CHECK(has(cause_in(selecting("ExecuTorch", true)).advice, "include its header first"));
  CHECK(cause_between(checking, checking, plum()).kind == "");

  Ledger narrower = selecting("Plum", true);
  narrower.owners.back().fingerprint = 7;
  CHECK(has(cause_between(checking, narrower, plum()).summary, "in both builds"));
}

// Three operators that each call a function of 400 bytes, of which two are copies of the first.
Ledger with_copies(bool per_operator) {
  LedgerBuilder build = program();
  for (const char* op : {"a", "b", "c"}) build.calls(fmt::format("load<{}>(int)", op));
  for (const std::string op : {"a", "b", "c"}) {
    build.function(fmt::format("load<{}>(int)", op)).code(400, {op}).last_owner().per_operator =
        per_operator;
    if (op != "a") build.copy_of("load<a>(int)");
  }
  return build.finish();
}

TEST_CASE("copies are put down to the operator's name where they have it, and else can be folded") {
  const Diagnosis named = cause_in(with_copies(true));
  CHECK(named.kind == "per-operator-instantiation");
  CHECK(has(named.summary, "3 operators hold 2 further copies of load"));
  CHECK(has(named.summary, "800 bytes"));
  const Diagnosis plain = cause_in(with_copies(false));
  CHECK(plain.kind == "foldable-code");
  CHECK(plain.saving == 800);
}

// Two like callers of two like functions that only fail, as an outliner leaves them.
Ledger with_outlined_failures(const std::string& second_message) {
  const Labels failing = {"", "", Role::Error};
  LedgerBuilder build = program();
  build.calls("a").calls("b").function("a").code(300).code(8, failing).calls("fail_a");
  build.function("b").code(300).copy_of("a").code(8, failing).copy_of("a").calls("fail_b");
  build.function("fail_a").code(20, failing).calls("one");
  build.function("fail_b").code(20, failing).copy_of("fail_a").calls(second_message);
  return build.string("one").string("two").finish();
}

TEST_CASE("callers fold once their callees do, and only then") {
  CHECK(cause_in(with_outlined_failures("one")).saving == 308 + 20);
  CHECK(cause_in(with_outlined_failures("two")).kind == "");
}

// Linked without removing anything. The archive's member has one input section.
Ledger with_unused_code(const Rules& rules) {
  LedgerBuilder build = program("Plum");
  Ledger& ledger = build.ledger();
  ledger.provenance.lists_discarded = true;
  ledger.provenance.code_input_sections = 2;
  ledger.sections[0].purpose = Purpose::General;
  const auto in_section = [&](Index section) {
    ledger.input_sections.resize(section + 1, {ledger.texts.intern(".text")});
    build.last_owner().input_section = section;
  };
  in_section(0);
  build.calls("sin").function("unused").code(700);
  in_section(0);
  build.object("libplum_math.a(trig.o)").function("sin").code(100);
  in_section(1);
  build.function("cos").code(2000);
  in_section(1);
  Ledger finished = build.finish();
  mark_prebuilt(finished, rules);
  return finished;
}

TEST_CASE("unused code can be removed, but for what shares a section in a prebuilt library") {
  const Diagnosis cause = cause_in(with_unused_code(built_in_rules()));
  CHECK(cause.kind == "no-gc-sections");
  CHECK(cause.saving == 700 + 2000);
  CHECK(cause_in(with_unused_code(plum()), plum()).saving == 700);
}

Ledger paged(std::uint32_t code, std::uint32_t gaps) {
  LedgerBuilder build = program();
  Ledger& ledger = build.ledger();
  ledger.provenance.processor = Processor::X86_64;
  ledger.provenance.page_size = 4096;
  ledger.provenance.measures = ledger.provenance.measures.with(Measure::Stripped);
  ledger.sections[0].measures = ledger.sections[0].measures.with(Measure::Stripped);
  const Index section =
      add_section(build, "gaps", Purpose::Custom, MeasureSet().with(Measure::Stripped));
  add_piece(build.code(code).owner(OwnerKind::Unowned), section, Content::Padding, gaps);
  return build.finish();
}

TEST_CASE("a step of one page for a few bytes of code is page rounding") {
  const Diagnosis cause =
      cause_between(paged(4080, 6), paged(4100, 4082), built_in_rules(), Measure::Stripped);
  CHECK(cause.summary ==
        "The stripped file grew by 4,096 bytes, exactly 1 page: 4,076 of it is page rounding, and "
        "its contents changed by +20.");
  CHECK(cause_between(paged(4080, 6), paged(8176, 6), built_in_rules(), Measure::Stripped).kind ==
        "");
}

TEST_CASE("an archive's overhead and its code add up to its size on disk") {
  LedgerBuilder build("libx.a");
  build.ledger().provenance.kind = BuildKind::Archive;
  const MeasureSet on_disk = MeasureSet().with(Measure::File);
  build.object("libx.a(y.o)").function("f").code(100);
  add_piece(build, add_section(build, "names", Purpose::Symbols, on_disk), Content::Metadata, 300);
  add_piece(build, add_section(build, "dwarf", Purpose::DebugInfo, on_disk), Content::Metadata,
            600);
  const Diagnosis cause = cause_in(build.finish());
  CHECK(cause.summary == "Of the archive's 1,000 bytes on disk, 100 (10%) are code and data.");
  std::string steps;
  for (const Evidence& step : cause.evidence)
    steps += fmt::format("{} {};", step.text, step.bytes.value_or(0));
  CHECK(steps == "debug info 600;symbol tables 300;code and data 100;");
}

}  // namespace
}  // namespace sizediff::test
