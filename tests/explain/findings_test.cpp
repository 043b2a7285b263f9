#include "explain/findings/findings.h"

#include <doctest/doctest.h>

#include <map>

#include "base/prose.h"
#include "explain/wording.h"
#include "support/ledger_builder.h"

namespace sizediff::test {
namespace {

using Deltas = std::map<std::string, std::int64_t>;

const Labels kError = {"", "", Role::Error};

Labels by_reference(const std::string& op, const std::string& dtypes = "") {
  return {op, dtypes, Role::None, LabelEvidence::Reference};
}

Deltas deltas_of(const std::vector<Finding>& findings) {
  Deltas deltas;
  for (const Finding& finding : findings) {
    deltas[std::string(kFindingKindNames[static_cast<std::size_t>(finding.kind)])] = finding.delta;
  }
  return deltas;
}

std::string text_of(const Finding& finding) {
  std::string text = finding.summary;
  for (const Evidence& item : listed_items(finding)) {
    text += "\n" + (item.bytes ? with_sign(*item.bytes) + " " : "") + item.text;
  }
  return text;
}

struct Pair {
  LedgerBuilder before;
  LedgerBuilder after;
  std::vector<Finding> findings;

  template <typename Add>
  void both(const Add& add) {
    add(before);
    add(after);
  }

  Deltas deltas() {
    const Ledger old_build = before.finish();
    const Ledger new_build = after.finish();
    findings = find_changes(compare(old_build, new_build), Measure::Load);
    return deltas_of(findings);
  }

  bool says(std::string_view words) const {
    for (const Finding& finding : findings) {
      if (text_of(finding).find(words) != std::string::npos) return true;
    }
    for (const Finding& finding : findings) MESSAGE(text_of(finding));
    return false;
  }
};

TEST_CASE("a new operator takes its object, its error paths and its copies with it") {
  Pair pair;
  pair.both([](LedgerBuilder& it) { it.object("k.a(add.o)").function("add").code(100, {"add"}); });
  pair.after.object("k.a(mm.o)").function("mm").code(300, {"mm", "float32"});
  pair.after.code(40, {"mm", "", Role::Error}).function("twin").code(100, {"mm"}).copy_of("add");
  CHECK(pair.deltas() == Deltas{{"operator-added", 440}});
  CHECK(pair.says("1 operator is new: mm"));
}

TEST_CASE("one operator in place of another is no rename, though their code is the same") {
  Pair pair;
  pair.before.function("sin_out", 5).code(100, {"sin"});
  pair.after.function("cos_out", 5).code(100, {"cos"});
  CHECK(pair.deltas() == Deltas{{"operator-added", 100}, {"operator-removed", -100}});
}

TEST_CASE("a kernel that only gains its registered name is no new operator") {
  Pair pair;
  pair.before.function("add_out").code(100, {"add_out"});
  pair.after.function("add_out").code(100, {"aten::add.out"});
  pair.after.function("unbox").code(20, {"aten::add.out", "", Role::Registration});
  CHECK(pair.deltas() == Deltas{{"resized", 20}});
}

TEST_CASE("a helper that gains a second user is no finding") {
  Pair pair;
  pair.both([](LedgerBuilder& it) { it.function("add").code(100, {"add"}); });
  pair.before.function("helper").code(500, by_reference("add", "float32"));
  pair.after.function("helper").code(500, by_reference("[shared]", "[shared]"));
  pair.after.function("mul").code(70, {"mul"});
  CHECK(pair.deltas() == Deltas{{"operator-added", 70}});
}

TEST_CASE("the same instructions with other labels are no finding") {
  Pair pair;
  pair.before.function("f", 9).code(100).string("oops");
  pair.after.function("f", 9).code(60).code(40, kError).string("oops", kError);
  CHECK(pair.deltas().empty());
}

TEST_CASE("a new library names the call that pulls it in, and the chain from the entry") {
  Pair pair;
  pair.both([](LedgerBuilder& it) {
    it.object("libc.a(memcpy.o)").function("memcpy").code(50);
    it.object("main.o").function("main").code(20).calls("report").last_owner().root = Root::Entry;
    it.function("report").code(30);
  });
  pair.after.calls("printf").object("libc.a(printf.o)").function("printf").code(60).calls("format");
  pair.after.object("libc.a(format.o)").function("format").code(18000).calls("memcpy");
  CHECK(pair.deltas() == Deltas{{"library-added", 18060}});
  CHECK(pair.says("2 objects of libc.a; one call to printf in report brings in all of it"));
  CHECK(pair.findings[0].evidence[0].text == "pulled in by main -> report -> printf -> format");
}

TEST_CASE("without the code, the map says what pulls a library in") {
  Pair pair;
  pair.both([](LedgerBuilder& it) { it.object("src/main.o").function("main").code(20); });
  const auto pulled = [&](const char* label, const char* by, const char* symbol) {
    pair.before.object(label).function(symbol).code(100);
    pair.before.ledger().objects.back().pulled_by = by;
    pair.before.ledger().objects.back().pulled_for = symbol;
  };
  pulled("libc.a(printf.o)", "src/main.o", "printf");
  pulled("libc.a(dtoa.o)", "libc.a(printf.o)", "_dtoa_r");
  CHECK(pair.deltas() == Deltas{{"library-removed", -200}});
  CHECK(pair.says("the use of printf in main.o brought in all of it"));
}

TEST_CASE("a runtime's own member is a library only if more than kernels and errors use it") {
  Pair pair;
  pair.both([](LedgerBuilder& it) {
    it.ledger().runtimes = {"ExecuTorch"};
    it.object("libexecutorch_core.a(core.o)").function("run").code(10);
  });
  pair.after.calls("profile");
  pair.both([](LedgerBuilder& it) { it.object("k.a(add.o)").function("add").code(100, {"add"}); });
  pair.after.calls("resize").code(20, {"add", "", Role::Error}).calls("logf");
  pair.after.object("libexecutorch_core.a(log.o)").function("logf").code(300, kError);
  pair.after.object("k.a(util.o)").function("resize").code(50, by_reference("add"));
  pair.after.object("libexecutorch_core.a(profiler.o)").function("profile").code(7);
  CHECK(pair.deltas() == Deltas{{"error-paths", 320}, {"resized", 50}, {"library-added", 7}});
}

TEST_CASE("an object of which the linker keeps nothing is as good as gone") {
  Pair pair;
  pair.before.object("libgpio.a(gpio.o)").function("gpio_config").code(450);
  pair.after.object("libgpio.a(gpio.o)");
  CHECK(pair.deltas() == Deltas{{"library-removed", -450}});
}

TEST_CASE("symbols that only one linker's map names are no change") {
  Pair pair;
  pair.both([](LedgerBuilder& it) { it.ledger().provenance.detail.contents = false; });
  pair.after.ledger().provenance.linker = Linker::Lld;
  pair.before.object("a.o").function("global").code(100);
  pair.after.object("a.o").function("global").code(30).function("local").code(70);
  CHECK(pair.deltas().empty());
}

TEST_CASE("a file that is split in two, or dissolved by link-time optimisation, is no library") {
  Pair split;
  split.before.object("all.o").function("a").code(100).function("b").code(100);
  split.after.object("all.o").function("a").code(100);
  split.after.object("part.o").function("b").code(100).function("c").code(10);
  CHECK(split.deltas() == Deltas{{"symbols-added", 10}});

  Pair lto;
  lto.before.object("main.o")
      .function("main")
      .code(10)
      .object("libb.a(b.o)")
      .function("b")
      .code(100);
  lto.after.object("[LTO]").function("main").code(90);
  CHECK(lto.deltas() == Deltas{{"symbols-removed", -100}, {"resized", 80}});
}

TEST_CASE("error paths are split into code and strings, with the most repeated message") {
  Pair pair;
  for (const std::string op : {"add", "mul"}) {
    pair.both([&](LedgerBuilder& it) { it.function(op).code(100, {op}); });
    pair.after.code(40, {op, "", Role::Error}).calls("dtype %d not selected", 6).calls("bad shape");
    pair.after.string(op + "_impl<float, 3>", {op, "", Role::Error});
  }
  pair.after.string("dtype %d not selected", kError).string("bad shape", kError);
  CHECK(pair.deltas() == Deltas{{"error-paths", 80 + 2 * 19 + 22 + 10}});
  CHECK(pair.says("error paths grew in 2 operators\n+80 code that logs or aborts (2 more blocks)"));
  CHECK(pair.says("\n+70 strings (+38 in 2 that only spell out a function's name)\n"));
  CHECK(pair.says("\"dtype %d not selected\" is used in 12 more places"));
}

TEST_CASE("error paths count their unwind tables apart from their code") {
  Pair pair;
  for (const std::string op : {"add", "mul", "sub"}) {
    pair.before.function(op).code(100, {op}).code(10, {op, "", Role::Error});
    pair.after.function(op).code(100, {op}).code(30, {op, "", Role::Error});
    pair.after.piece(Content::Unwind, 8, {op, "", Role::Error});
  }
  pair.after.function("sub_failed").code(5, {"sub", "", Role::Error});
  CHECK(pair.deltas() == Deltas{{"error-paths", 65 + 24}});
  CHECK(pair.says("3 operators\n+65 code that logs or aborts (1 more block)\n+24 unwind tables"));
}

TEST_CASE("a message that got longer is quoted, before and after") {
  Pair pair;
  pair.both([](LedgerBuilder& it) { it.function("f").code(100).code(20, kError); });
  pair.before.calls("bad shape").string("bad shape", kError);
  pair.after.calls("the shapes differ").string("the shapes differ", kError);
  CHECK(pair.deltas() == Deltas{{"error-paths", 8}});
  CHECK(pair.says("+18 \"the shapes differ\" (added)\n-10 \"bad shape\" (removed)"));
}

TEST_CASE("a function that grew mostly by its strings says so, and a variable does not") {
  const std::string message(59, 'x');
  Pair pair;
  pair.before.function("mount").code(100);
  pair.after.function("mount").code(120).calls(message).string(message).last_owner().serves = 0;
  CHECK(pair.deltas() == Deltas{{"resized", 80}});
  CHECK(pair.says("mount grew, mostly in its strings\n+60 \"xxx"));

  Pair table;
  table.before.owner(OwnerKind::Variable, "table").piece(Content::Data, 10);
  table.after.owner(OwnerKind::Variable, "table").piece(Content::Data, 90);
  table.after.function("f").code(10).piece(Content::Data, 30);
  CHECK(table.deltas() == Deltas{{"resized", 80}, {"symbols-added", 40}});
  CHECK(table.findings[0].summary == "table grew");
  CHECK(table.says("1 function is new: f"));
}

TEST_CASE("a function whose own size stays is not said to have grown") {
  Pair pair;
  pair.before.function("f").code(100).piece(Content::Unwind, 24);
  pair.after.function("f").code(100).piece(Content::Unwind, 40);
  CHECK(pair.deltas() == Deltas{{"resized", 16}});
  CHECK(pair.findings[0].summary == "the unwind entries of f grew");
  CHECK(pair.findings[0].evidence[0].text == "the unwind entries of f");
  CHECK(pair.findings[0].evidence[0].symbol == "f");
}

TEST_CASE("a figure that is only a part of an operator's says what it leaves out") {
  Pair pair;
  const Labels error = {"mean", "", Role::Error};
  pair.before.function("mean").code(500, {"mean"}).code(10, error);
  pair.after.function("mean").code(400, {"mean"}).code(310, error);
  CHECK(pair.deltas() == Deltas{{"error-paths", 300}, {"resized", -100}});
  CHECK(pair.says("apart from error paths, mean shrank\n-100 mean (+200 in all)"));
}

TEST_CASE("the items below a headline add up to its delta") {
  Pair pair;
  for (int i = 1; i <= 8; ++i) pair.after.function("f" + std::to_string(i)).code(10 * i);
  CHECK(pair.deltas() == Deltas{{"symbols-added", 360}});
  CHECK(text_of(pair.findings[0]) ==
        "8 functions are new\n+80 f8\n+70 f7\n+60 f6\n+50 f5\n+40 f4\n+60 the rest");
}

TEST_CASE("a further instance of a template is called so, and an overload is not") {
  Pair pair;
  pair.both([](LedgerBuilder& it) {
    it.function("_Z6medianIiEvv").code(50).function("_Z4sendi").code(20);
  });
  pair.after.function("_Z6medianIsEvv").code(60).function("_Z4sendSt6vectorIiE").code(30);
  CHECK(pair.deltas() == Deltas{{"symbols-added", 90}});
  CHECK(pair.findings[0].evidence[0].remark == "a further instance of its template");
  CHECK(pair.findings[0].evidence[1].remark.empty());
}

TEST_CASE("without a map, new symbols are followed back to their caller and its line") {
  Pair pair;
  pair.both([](LedgerBuilder& it) {
    it.function("main").code(20).calls("report").last_owner().root = Root::Entry;
    it.function("report").code(30);
  });
  pair.after.calls("printf").function("printf").code(60).calls("format");
  pair.after.function("format").code(18000);
  pair.after.ledger().sites = {{1, 2, pair.after.ledger().texts.intern("src/log.c"), 12}};
  CHECK(pair.deltas() == Deltas{{"symbols-added", 18060}});
  CHECK(pair.says("one call to printf in report (log.c:12) brings in all of it"));
  CHECK(pair.findings[0].evidence[0].location == "src/log.c:12");
}

TEST_CASE("a pointer in bytes that no symbol owns is a use, and no call") {
  Pair pair;
  pair.both([](LedgerBuilder& it) { it.owner(OwnerKind::Unowned).piece(Content::Data, 64); });
  pair.after.function("on_edge").code(60).calls("toggle").function("toggle").code(40);
  pair.after.ledger().ties = {{0, 1}};
  CHECK(pair.deltas() == Deltas{{"symbols-added", 100}});
  CHECK(pair.says("the use of on_edge in unnamed data in .rodata brings in all of it"));
}

TEST_CASE("new strings that nothing refers to are called so, where the code was read") {
  for (const bool code_was_read : {true, false}) {
    Pair pair;
    pair.both([&](LedgerBuilder& it) {
      it.ledger().provenance.detail.code = code_was_read;
      it.function("f").code(10).calls("used").string("used");
    });
    pair.after.string("left behind");
    REQUIRE(pair.deltas() == Deltas{{"symbols-added", 12}});
    const std::string& summary = pair.findings[0].summary;
    CHECK((summary.find("Nothing is seen to refer to it") != std::string::npos) == code_was_read);
  }
}

TEST_CASE("a nameless function that moved is the same, though its callee's bytes are not") {
  Pair pair;
  const auto add_caller = [](LedgerBuilder& it, std::uint64_t fingerprint, Index callee) {
    it.function("", fingerprint).code(724);
    const auto piece = static_cast<Index>(it.ledger().pieces.size() - 1);
    it.ledger().references.push_back({piece, callee, 1, ReferenceKind::Call});
  };
  add_caller(pair.before, 1, 3);
  pair.before.function("a").code(10).function("b").code(10).function("", 2).code(80);
  pair.after.function("a").code(10);
  add_caller(pair.after, 3, 3);
  pair.after.function("b").code(10).function("", 4).code(376);
  CHECK(pair.deltas() == Deltas{{"resized", 296}});
}

TEST_CASE("a helper that is instantiated per operator is named with its counts") {
  Pair pair;
  pair.before.function("_Z4loadILi0EEvv", 1).code(50, by_reference("[shared]", "uint8"));
  for (const std::string op : {"1", "2", "3"}) {
    pair.both([&](LedgerBuilder& it) { it.function("op" + op).code(100, {op, "float32"}); });
    pair.before.calls("_Z4loadILi0EEvv");
    pair.after.function("_Z4loadILi" + op + "EEvv", 2).code(50, {op, "uint8"});
    pair.after.last_owner().per_operator = true;
    if (op != "1") pair.after.copy_of("_Z4loadILi1EEvv");
  }
  CHECK(pair.deltas() == Deltas{{"duplicates", 100}});
  CHECK(pair.says("+100 load (one per operator: 3 instances, was 1)"));
}

TEST_CASE("a new copy is a duplicate even where it comes before the old one") {
  Pair pair;
  pair.before.function("old", 1).code(50);
  pair.after.function("fresh", 1).code(50).function("old", 1).code(50).copy_of("fresh");
  CHECK(pair.deltas() == Deltas{{"duplicates", 50}});
}

TEST_CASE("a dtype is new only where the other build truly lacks it") {
  Pair pair;
  pair.both([](LedgerBuilder& it) { it.function("add").code(100, {"add", "float32"}); });
  pair.after.code(30, {"add", "float16", Role::None, LabelEvidence::SwitchCase});
  Deltas expected = {{"dtype-added", 30}};
  SUBCASE("it had no case") {}
  SUBCASE("its case only aborted") { pair.before.dtype_case("add", "float16", CaseState::Aborts); }
  SUBCASE("only another operator had it") {
    pair.both([](LedgerBuilder& it) { it.function("mul").code(9, {"mul", "float16"}); });
  }
  SUBCASE("its case jumped into another") {
    pair.before.dtype_case("add", "float16");
    expected = {{"resized", 30}};
  }
  SUBCASE("a shared helper had it, which is now inlined") {
    pair.before.calls("load");
    pair.both([](LedgerBuilder& it) { it.function("load").code(9, {"[shared]", "float16"}); });
    expected = {{"resized", 30}};
  }
  SUBCASE("a shared helper has it, which both builds call") {
    pair.both([](LedgerBuilder& it) {
      it.calls("load").function("load").code(9, {"[shared]", "float16"});
    });
  }
  CHECK(pair.deltas() == expected);
}

TEST_CASE("a dtype whose function was folded into another is not gone") {
  Pair pair;
  pair.both([](LedgerBuilder& it) { it.function("add<float>").code(100, {"add", "float32"}); });
  pair.before.function("add<int>").code(40, {"add", "int32"});
  pair.before.function("add<unsigned>").code(40, {"add", "uint32"});
  pair.after.function("add<int>").code(40, {"add"});
  pair.after.ledger().aliases.push_back({1, pair.after.ledger().texts.intern("add<unsigned>")});
  CHECK_FALSE(pair.deltas().contains("dtype-removed"));
}

TEST_CASE("a case is gone only if the other build shows the switch that had it") {
  Pair pair;
  pair.both([](LedgerBuilder& it) {
    it.function("check").code(50, {"add", "float32", Role::None, LabelEvidence::SwitchCase});
    it.dtype_case("add", "float32").function("add").code(20, {"add"});
  });
  pair.before.code(30, {"add", "int8", Role::None, LabelEvidence::SwitchCase});
  pair.before.dtype_case("add", "float32").dtype_case("add", "int8");
  SUBCASE("it shows another") { CHECK(pair.deltas() == Deltas{{"resized", -30}}); }
  SUBCASE("it shows both") {
    pair.after.dtype_case("add", "float32");
    CHECK(pair.deltas() == Deltas{{"dtype-removed", -30}});
  }
}

TEST_CASE("a stub that a dtype's case replaces is told by that dtype") {
  const auto build = [](LedgerBuilder& it, bool has_case) {
    it.function("neg").code(100, {"neg", "float32"}).dtype_case("neg", "float32");
    it.dtype_case("neg", "int8", CaseState::Aborts);
    it.dtype_case("neg", "int64", has_case ? CaseState::Live : CaseState::Aborts);
    it.code(has_case ? 60 : 120, {"neg", "", Role::Error});
    if (has_case) it.code(50, {"neg", "int64"});
  };
  for (const bool added : {true, false}) {
    Pair pair;
    build(pair.before, !added);
    build(pair.after, added);
    REQUIRE(pair.deltas().size() == 2);
    CHECK(pair.findings[0].summary ==
          (added ? "error paths shrank in neg, where int64 no longer fails"
                 : "error paths grew in neg, where int64 now fails"));
  }
}

TEST_CASE("common code lacks no combination of dtypes that it has") {
  Pair pair;
  pair.both([](LedgerBuilder& it) {
    it.function("a")
        .code(9, {"[shared]", "int8+int16"})
        .function("b")
        .code(9, {"[shared]", "bool"});
  });
  pair.before.function("c").code(9, {"[shared]", "int8+bool"});
  CHECK_FALSE(pair.deltas().contains("dtype-removed"));
}

TEST_CASE("a test and a jump that only one value takes are no dtype case") {
  Pair pair;
  pair.both([](LedgerBuilder& it) { it.function("add").code(900, {"add", "float32"}); });
  pair.before.code(11, {"add", "quint2x4", Role::None, LabelEvidence::SwitchCase});
  pair.before.code(40, {"add", "int8", Role::None, LabelEvidence::SwitchCase});
  CHECK(pair.deltas() == Deltas{{"dtype-removed", -40}, {"resized", -11}});
}

TEST_CASE("a switch that only one build shows adds no dtype") {
  Pair pair;
  pair.before.function("add").code(200, {"add"});
  pair.after.function("add").code(20, {"add"});
  pair.after.code(190, {"add", "float32", Role::None, LabelEvidence::SwitchCase});
  CHECK(pair.deltas() == Deltas{{"resized", 10}});
}

TEST_CASE("one dtype in place of another is both gone and new, and so is an inner one") {
  Pair pair;
  pair.before.function("f").code(40, {"to", "int32"}).code(10, {"to", "float32+int8"});
  pair.after.function("f").code(40, {"to", "uint32"}).code(15, {"to", "float32+int64"});
  CHECK(pair.deltas() == Deltas{{"dtype-added", 55}, {"dtype-removed", -50}});
  CHECK(pair.says("2 dtype cases are new\n+40 uint32 in to\n+15 float32+int64 in to"));
}

TEST_CASE("what inlining makes come and go nets out within an operator, and not outside one") {
  Pair pair;
  pair.before.function("add").code(100, {"add"}).function("main").code(50);
  pair.after.function("add").code(30, {"add"}).calls("common").function("inner").code(60, {"add"});
  pair.after.function("common").code(25, by_reference("[shared]"));
  pair.after.function("main").code(50).function("extra").code(8).string("hello");
  CHECK(pair.deltas() == Deltas{{"resized", 15}, {"symbols-added", 14}});
  CHECK(pair.says("1 function and 1 string are new\n+8 extra\n+6 \"hello\""));
}

TEST_CASE("where code is not looked into, a case that is no longer inlined adds no dtype") {
  Pair pair;
  pair.both([](LedgerBuilder& build) { build.ledger().provenance.detail.code = false; });
  pair.before.function("add").code(200, {"add"});
  pair.after.function("add").code(20, {"add"}).function("add<float>").code(190, {"add", "float32"});
  CHECK(pair.deltas() == Deltas{{"resized", 10}});
}

TEST_CASE("a kernel that stops nesting its switches says how many combinations went") {
  Pair pair;
  pair.both([](LedgerBuilder& it) { it.function("div"); });
  const std::vector<std::string> dtypes = {"int8", "int16", "int32", "int64", "float32"};
  for (const std::string& outer : dtypes) {
    pair.after.code(100, {"div", outer});
    for (const std::string& inner : dtypes) {
      pair.before.code(100, {"div", inner == outer ? outer : outer + "+" + inner});
    }
  }
  CHECK(pair.deltas() == Deltas{{"resized", -2000}});
  CHECK(pair.says("div (compiled for 5 combinations of dtypes, was 25)"));
}

TEST_CASE("an object of which the old link kept nothing is newly linked") {
  Pair pair;
  pair.before.object("usb.o");
  pair.after.object("usb.o").function("usb_poll").code(70);
  CHECK(pair.deltas() == Deltas{{"library-added", 70}});
}

TEST_CASE("merged strings that nothing owns are not layout") {
  Pair pair;
  pair.before.owner(OwnerKind::Unowned).piece(Content::String, 40);
  pair.after.owner(OwnerKind::Unowned).piece(Content::String, 100);
  CHECK(pair.deltas() == Deltas{{"resized", 60}});
}

TEST_CASE("padding and tables that nothing owns are layout, and what explains the delta leads") {
  Pair pair;
  pair.before.function("gone").code(90).owner(OwnerKind::Unowned).piece(Content::Padding, 4);
  pair.after.function("fresh").code(80).owner(OwnerKind::Unowned).piece(Content::Padding, 24);
  CHECK(pair.deltas() == Deltas{{"symbols-added", 80}, {"layout", 20}, {"symbols-removed", -90}});
  CHECK(pair.findings[0].delta == 80);
  CHECK(pair.findings[2].delta == -90);
}

}  // namespace
}  // namespace sizediff::test
