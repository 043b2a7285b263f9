#include <doctest/doctest.h>
#include <fmt/format.h>

#include "firmware.h"
#include "support/fixture.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;

// From old to new, `table` grows from 1,000 to 2,024 bytes and `buffer` from 64 to 576.
const Workspace& grown() {
  static const Workspace kFolder;
  [[maybe_unused]] static const bool kLinked = [] {
    link_firmware(kFolder, "old", 1000, 64);
    link_firmware(kFolder, "new", 2024, 576);
    return true;
  }();
  return kFolder;
}

int status_of(const std::string& arguments) { return grown().run("sizediff " + arguments).status; }

Outcome with_budget(const std::string& yaml, const std::string& arguments = "old.elf new.elf") {
  grown().write("budget.yaml", yaml);
  return grown().run("sizediff " + arguments + " --budget budget.yaml");
}

Json results_of(const std::string& yaml, const std::string& arguments = "old.elf new.elf") {
  const Outcome outcome = with_budget(yaml, arguments + " --format json");
  INFO(outcome.err);
  REQUIRE(outcome.status <= 1);
  return Json::parse(outcome.out)["budgets"];
}

TEST_CASE("growth equal to the limit passes, and a byte more does not") {
  CHECK(status_of("old.elf new.elf --max-growth 1KiB") == 0);
  CHECK(status_of("old.elf new.elf --max-growth 1023") == 1);
  CHECK(status_of("old.elf new.elf --max-growth '1 kB'") == 1);
  CHECK(status_of("old.elf new.elf --measure ram --max-growth 512") == 0);
  CHECK(status_of("old.elf new.elf --measure ram --max-growth 511") == 1);
  CHECK(status_of("new.elf old.elf --max-growth 0") == 0);
  CHECK(status_of("old.elf new.elf --max-growth lots") == 2);
}

TEST_CASE("a percentage of growth is of the old size") {
  const std::int64_t percent = 1024 * 100 / load_by_size(grown(), "old.elf");
  CHECK(status_of(fmt::format("old.elf new.elf --max-growth {}%", percent)) == 1);
  CHECK(status_of(fmt::format("old.elf new.elf --max-growth {}%", percent + 1)) == 0);
}

TEST_CASE("a filter does not narrow a budget") {
  CHECK(status_of("old.elf new.elf --filter section=.text --max-growth 1023") == 1);
}

TEST_CASE("every format shows a breach first, with by how much and the findings behind it") {
  const std::string command = "sizediff old.elf new.elf --max-growth 1000 --format ";
  for (const char* format : {"text", "markdown"}) {
    const Outcome outcome = grown().run(command + format);
    const std::string first = outcome.out.substr(0, outcome.out.find("\n\n"));
    CHECK(outcome.status == 1);
    CHECK_MESSAGE((has(first, "24 over") && has(first, "+1,024") && has(first, "table")), first);
  }
  CHECK(has(grown().run(command + "csv").err, "24 over"));
  const Json breach = Json::parse(grown().run(command + "json").out)["budgets"][0];
  CHECK(breach["status"] == "exceeded");
  CHECK(breach["findings"][0]["delta"] == 1024);
}

TEST_CASE("a budget file limits measures, regions and groups") {
  const Json results = results_of(R"(
budgets:
  - {measure: ram, max_size: 576}
  - {region: RAM, max_growth: 512}
  - {region: FLASH, max_size: 50%}
  - {archive: libtables.a, max_size: 2024}
  - {object: table.o, max_growth: 200%}
  - {symbol: buffer, measure: ram, max_size: 575}
)");
  const std::vector<std::tuple<std::string, int, int, std::string>> expected = {
      {"ram of symbol buffer", 575, 576, "exceeded"},
      {"ram", 576, 576, "met"},
      {"region RAM", 512, 512, "met"},
      {"region FLASH", 5000, -1, "met"},
      {"archive libtables.a", 2024, 2024, "met"},
      {"object table.o", 2000, 1024, "met"}};
  REQUIRE(results.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(results[i]["subject"] == std::get<0>(expected[i]));
    CHECK(results[i]["limit"] == std::get<1>(expected[i]));
    if (std::get<2>(expected[i]) >= 0) CHECK(results[i]["actual"] == std::get<2>(expected[i]));
    CHECK(results[i]["status"] == std::get<3>(expected[i]));
  }
}

TEST_CASE("--accept lets growth pass with its reason, and limits on size still hold") {
  const std::string accept = "old.elf new.elf --accept 'a larger table'";
  const Outcome accepted = with_budget("budgets: [{max_growth: 0}]", accept);
  CHECK(accepted.status == 0);
  CHECK(has(accepted.out, "a larger table"));
  CHECK(with_budget("budgets: [{max_growth: 0, max_size: 2000}]", accept).status == 1);
  CHECK(with_budget("forbid: [{symbol: table}]", accept).status == 1);
  CHECK(status_of("old.elf new.elf --max-growth 0 --accept ''") == 2);
}

TEST_CASE("show holds a build to limits on size, and says that growth is not checked") {
  const auto budget = [](int size) {
    return fmt::format("budgets: [{{max_size: {}, max_growth: 0}}]", size);
  };
  const Outcome met = with_budget(budget(load_by_size(grown(), "new.elf")), "show new.elf");
  CHECK(met.status == 0);
  CHECK(has(met.err, "not checked"));
  CHECK(with_budget(budget(load_by_size(grown(), "new.elf") - 1), "show new.elf").status == 1);
}

TEST_CASE("a mistake in a budget file is an error with its line") {
  for (const char* second_entry :
       {"{max_growht: 1}", "{archive: libnone.a, max_size: 1}", "{region: ROM, max_size: 1}",
        "{max_size: 4 XB}", "{max_size: 5%}", "{max_size: }", "{measure: flash, max_size: 1}",
        "{role: eror, max_size: 1}", "{symbol: table}", "{max_size: 1, max_size: 2}", "12",
        "{symbol: [none], max_size: 1}", "{symbol: *x, max_size: 1}"}) {
    const Outcome outcome =
        with_budget(fmt::format("budgets:\n  - {{max_size: 1MB}}\n  - {}\n", second_entry));
    CHECK_MESSAGE((outcome.status == 2 && has(outcome.err, "budget.yaml:3")), second_entry,
                  outcome.err);
  }
  CHECK(has(with_budget("# limits\nbudget:\n  - {max_size: 1}").err, "budget.yaml:2"));
  CHECK(has(with_budget("forbid:\n  - dtype: flaot64").err, "budget.yaml:2"));
  CHECK(with_budget("# nothing\n").status == 2);
}

TEST_CASE("a budget in a measure that cannot see its bytes is an error, not a pass") {
  const Outcome zeroed = with_budget("budgets:\n  - {symbol: buffer, max_size: 1}");
  CHECK(zeroed.status == 2);
  CHECK(has(zeroed.err, "budget.yaml:2"));
  CHECK(has(zeroed.err, "measure: ram"));
  CHECK(with_budget("budgets: [{symbol: buffer, measure: load, max_size: 0}]").status == 0);

  const std::string forbid = "forbid: [{section: .comment, measure: file}]";
  CHECK(with_budget(forbid, "show new.elf").status == 1);
  CHECK(with_budget(forbid, "show new.map").status == 2);
}

TEST_CASE("a forbidden symbol is found as an import and as an alias, with who uses it") {
  grown().write("heap.c", R"(
    #include <stdlib.h>
    void* pool(void) { return 0; }
    void* take_from_pool(void) __attribute__((alias("pool")));
    __attribute__((noinline)) void* make_buffer(int size) { return malloc(size); }
    int main(int count, char** words) { return make_buffer(count) != words; })");
  grown().must_run("gcc -O1 heap.c -o heap.elf");
  const Json results = results_of(
      "forbid: [{symbol: malloc}, {symbol: pool}, {symbol: take_from_pool}, {symbol: alloc}]",
      "show heap.elf");
  for (int i = 0; i < 3; ++i) CHECK(results[i]["status"] == "exceeded");
  CHECK(has(results[0]["summary"], "make_buffer"));
  CHECK(results[3]["status"] == "met");
}

void link_with_malloc() {
  grown().write("takes.c", R"(
    #include <stdlib.h>
    void* volatile kept;
    __attribute__((noinline)) static void hidden(int size) { kept = malloc(size); }
    int main(int count, char** words) { hidden(count); })");
  grown().must_run("gcc -O1 takes.c -o takes.elf -Wl,-Map=takes.map && cp takes.elf unmapped.elf");
}

TEST_CASE("a baseline that tells less hides nothing that is forbidden") {
  link_with_malloc();
  grown().must_run(
      "strip takes.elf -o bare.elf && sizediff snapshot takes.elf -o takes.snapshot && "
      "cp takes.map alone.map");
  for (const char* old_build : {"bare.elf", "alone.map", "old.map"}) {
    for (const char* new_build : {"takes.elf", "takes.snapshot", "unmapped.elf"}) {
      const std::string pair = fmt::format("{} {}", old_build, new_build);
      const Json results =
          results_of("forbid: [{symbol: malloc}, {symbol: hidden}, {symbol: calloc}]", pair);
      INFO(pair);
      CHECK(results[0]["status"] == "exceeded");
      CHECK(results[1]["status"] == "exceeded");
      CHECK(results[2]["status"] == "met");
    }
  }
}

TEST_CASE("a baseline that tells less changes no figure of size") {
  grown().must_run("strip old.elf -o stripped.elf");
  const std::string pair = "stripped.elf new.elf";
  const Json results = results_of(R"(budgets:
    - {symbol: table, max_size: 2023}
    - {archive: libtables.a, max_size: 2023}
    - {region: RAM, max_size: 575}
    - {max_size: 2023})",
                                  pair);
  for (const Json& result : results) CHECK(result["status"] == "exceeded");
  CHECK(results[0]["actual"] == 2024);
  CHECK(results[1]["actual"] == 2024);
  CHECK(results[2]["actual"] == 576);
  CHECK(results[3]["actual"] == load_by_size(grown(), "new.elf"));
  CHECK(results[3]["findings"][0]["delta"] == 1024);
  CHECK(results_of("budgets: [{measure: file, max_size: 1}]", "old.map new.elf")[0]["actual"] ==
        std::stoi(grown().must_run("wc -c <new.elf")));
  CHECK(has(with_budget("budgets: [{region: RAM, max_growth: 0}]", pair).err,
            "stripped.elf has no memory regions"));
}

TEST_CASE("a region that overflows is a breach though the baseline has no map") {
  link_firmware(grown(), "over", 12000);
  grown().must_run(
      "ld -T memory.ld main.o lib/libtables.a --noinhibit-exec -Map=over.map -o over.elf; "
      "cp old.elf mapless.elf");
  const Outcome outcome = grown().run("sizediff mapless.elf over.elf --max-growth 1MB");
  CHECK(outcome.status == 1);
  CHECK(has(outcome.out, "over its length"));
}

TEST_CASE("against a quick baseline, limits on size are as show has them") {
  const std::string elf = dtype_selective_fixture().elf;
  grown().must_run("sizediff snapshot --quick -o quick " + elf);
  const auto size_in = [](const std::string& arguments) -> int {
    return results_of("budgets: [{operator: 'aten::mul.out', max_size: 1}]",
                      arguments)[0]["actual"];
  };
  CHECK(size_in("quick " + elf) == size_in("show " + elf));
  CHECK(size_in("quick --quick " + elf) == size_in("show --quick " + elf));
}

TEST_CASE("a function answers to its name without return type and template arguments") {
  grown().write("twice.cpp", R"(
    template <class T> [[gnu::noipa]] T twice(T x) { return x + x; }
    namespace { [[gnu::noipa]] int nameless(int x) { return x * 3; } }
    struct Pool { template <class T> [[gnu::noipa]] static T* take(T* x) { return x; } };
    int main(int n, char**) { return twice(n) + twice(1.0) + nameless(*Pool::take(&n)); })");
  grown().must_run("g++ -O1 -fno-asynchronous-unwind-tables -fno-exceptions twice.cpp -o twice");
  const auto status_for = [](const char* name) {
    return with_budget(fmt::format("forbid: [{{symbol: '{}'}}]", name), "show twice").status;
  };
  for (const char* name : {"twice", "twice<int>", "twice<int>(int)", "twi*", "nameless",
                           "Pool::take", "take", "_Z5twiceIiET_S0_"}) {
    CHECK_MESSAGE(status_for(name) == 1, name);
  }
  for (const char* name : {"twi", "twice<char>", "int", "ake"}) {
    CHECK_MESSAGE(status_for(name) == 0, name);
  }
  const Json results = results_of(
      "budgets: [{symbol: twice, max_size: 1}, {symbol: twice<int>, max_size: 1}]", "twice twice");
  const auto by_nm = [](const std::string& pattern) {
    return std::stoi(
        grown().must_run("nm -S -td twice | awk '/" + pattern + "/ { n += $2 } END { print n }'"));
  };
  CHECK(results[0]["actual"] == by_nm("_Z5twice"));
  CHECK(results[1]["actual"] == by_nm("_Z5twiceIi"));
}

TEST_CASE("a forbidden region must exist, and is found where it holds only zeroed bytes") {
  const Outcome misspelt = with_budget("forbid:\n  - region: FLSH", "show new.elf");
  CHECK(misspelt.status == 2);
  CHECK(has(misspelt.err, "budget.yaml:2"));
  CHECK(with_budget("forbid: [{region: RAM}]", "show new.elf").status == 1);
  CHECK(with_budget("forbid: [{region: RAM, symbol: table}]").status == 0);
}

TEST_CASE("a forbidden group must be one that the rules have") {
  grown().write("teams.yaml", "groups: {heap: {symbols: malloc}}");
  const std::string show = "show new.elf --rules teams.yaml";
  CHECK(with_budget("forbid: [{group: heap}]", show).status == 0);
  CHECK(with_budget("forbid: [{group: haep}]", show).status == 2);
  CHECK(with_budget("forbid: [{group: heap}]", "show new.elf").status == 2);
}

std::string show_add_for(const std::string& dtypes) {
  return "show " + build_fixture(fmt::format("OPERATORS='add.out _to_copy.out' SELECT_DTYPES=1 "
                                             "FOLD_SELECTION=1 DTYPES='{}'",
                                             dtypes))
                       .elf;
}

TEST_CASE("a forbidden dtype is found while it has code, and not once its cases only abort") {
  const std::string budget = "forbid: [{dtype: float64}]";
  CHECK(with_budget(budget, show_add_for("add.out=Float,Double _to_copy.out=Float")).status == 1);
  CHECK(with_budget(budget, show_add_for("add.out=Float _to_copy.out=Float")).status == 0);
}

TEST_CASE("a forbidden dtype is found where it is only the inner one of an instantiation") {
  grown().write("mixed.cpp", R"(
    namespace torch::executor::native {
    template <class A, class B> [[gnu::noinline]] A convert(B b) { return b * 3; }
    float cast_out(double b) { return convert<float, double>(b); }
    }
    int main(int count, char**) { return torch::executor::native::cast_out(count); })");
  grown().must_run("g++ -O1 mixed.cpp -o mixed.elf");
  CHECK(with_budget("forbid: [{dtype: float64}]", "show mixed.elf").status == 1);
  CHECK(with_budget("forbid: [{dtype: float16}]", "show mixed.elf").status == 0);
}

TEST_CASE("bytes that only change their label are no growth, and break no limit on size") {
  grown().write("before.yaml", "groups: {team: {symbols: _start}}");
  grown().write("after.yaml", "groups: {team: {symbols: [_start, table]}}");
  grown().must_run("sizediff snapshot old.elf --rules before.yaml -o old.snapshot");
  const std::string budget = "budgets: [{group: team, max_growth: 0, max_size: 500}]";
  const Outcome relabelled = with_budget(budget, "old.snapshot old.elf --rules after.yaml");
  CHECK(relabelled.status == 0);
  CHECK(has(relabelled.err, "different rules"));
  CHECK(results_of(budget, "old.snapshot new.elf --rules after.yaml")[0]["actual"] == 1024);
  CHECK(with_budget(budget, "show old.elf --rules after.yaml").status == 1);
}

TEST_CASE("an operator that only new rules can name has not grown") {
  const Workspace work;
  work.write("dsp.c", R"(
    void dsp_gain_run(void) { asm(".rept " NOPS "; nop; .endr"); }
    int main(void) { dsp_gain_run(); })");
  work.write("dsp.yaml", "runtime: DSP\nkernels: [dsp_(*)_run]");
  work.write("budget.yaml", "budgets: [{operator: gain, max_growth: 10}]");
  work.must_run(R"(gcc -DNOPS='"200"' dsp.c -o old.elf && gcc -DNOPS='"300"' dsp.c -o new.elf &&
                   sizediff snapshot old.elf -o old.snapshot)");
  const std::string gate = "sizediff --rules dsp.yaml --budget budget.yaml old.snapshot ";
  CHECK(work.run(gate + "old.elf").status == 0);
  const Outcome grown = work.run(gate + "new.elf");
  CHECK(grown.status == 1);
  CHECK(has(grown.out, "grew by 100 bytes"));
}

TEST_CASE("under new rules, statics that share a name neither add to a growth nor hide one") {
  const Workspace work;
  work.write("kernel.c",
             "static const char table[SIZE] = {1};\nint NAME(int i) { return table[i]; }");
  work.write("main.c",
             "int dsp_a_run(int), dsp_b_run(int);\n"
             "int main(int i, char** v) { return dsp_a_run(i) + dsp_b_run(i); }");
  work.write("dsp.yaml", "runtime: DSP\nkernels: [dsp_(*)_run]");
  work.write("budget.yaml", "budgets: [{operator: a, max_growth: 0}]");
  work.must_run(R"(link() { gcc -c kernel.c -DNAME=dsp_a_run -DSIZE=$2 -o a.o &&
                            gcc -c kernel.c -DNAME=dsp_b_run -DSIZE=$3 -o b.o &&
                            gcc main.c a.o b.o -Wl,-Map=$1.map -o $1.elf; } &&
                   link old 1024 2048 && link other_grew 1024 4096 && link own_grew 2048 1024 &&
                   sizediff snapshot old.elf -o old.snapshot)");
  const std::string gate = "sizediff --rules dsp.yaml --budget budget.yaml old.snapshot ";
  CHECK(work.run(gate + "other_grew.elf").status == 0);
  const Outcome grown = work.run(gate + "own_grew.elf");
  CHECK(grown.status == 1);
  CHECK(has(grown.out, "grew by 1,024 bytes"));
}

TEST_CASE("rules that cut the same functions differently trip no budget, in either direction") {
  grown().write("errors.yaml", "errors: {reports: ['*apply_*', '*resize_like*', '*get_load_*']}");
  const std::string elf = dtype_selective_fixture().elf;
  grown().must_run(fmt::format(
      "sizediff snapshot {0} -o plain && sizediff snapshot {0} --rules errors.yaml -o other", elf));
  const std::string budget = R"(budgets:
    - {role: error, max_growth: 0}
    - {role: compute, max_growth: 0}
    - {dtype: float32, max_growth: 0}
    - {dtype: "[none]", max_growth: 0})";
  for (const char* pair : {"plain other", "other plain"}) {
    const Json results = results_of(budget, pair);
    CHECK(has(results[0]["summary"], "only changed label"));
    for (const Json& result : results) CHECK_MESSAGE(result["actual"] == 0, result["summary"]);
  }
}

}  // namespace
}  // namespace sizediff::test
