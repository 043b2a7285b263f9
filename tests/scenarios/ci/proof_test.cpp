// A gate passes only on proof: 1 where the files show a breach, 0 where they show that there is
// none, and 2 where they cannot tell. The tests planted what each build holds.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "firmware.h"
#include "support/fixture.h"

namespace sizediff::test {
namespace {

// main.o, hook.o and libdbg.a(dbg.o), whose secret_dump is static, linked in several ways.
const Workspace& builds() {
  static const Workspace kFolder;
  [[maybe_unused]] static const bool kLinked = [] {
    kFolder.write("dbg.c", R"(
      __attribute__((noinline)) static int secret_dump(int x) { return *(volatile int*)(long)x; }
      __attribute__((noinline)) int debug_shell(int x) { return secret_dump(x) * secret_dump(9); })");
    kFolder.write("hook.c", "int test_hook(int x) { static int free = 9; return x * free--; }");
    kFolder.write("main.c", R"(
      int debug_shell(int), test_hook(int);
      int main(int count, char** words) { return debug_shell(count) + test_hook(count); })");
    kFolder.write("start.c", "int main(int, char**); void _start(void) { main(1, 0); }");
    kFolder.must_run(R"(
      link() {
        gcc -O2 $2 -c main.c hook.c dbg.c start.c && rm -f libdbg.a && gcc-ar rcs libdbg.a dbg.o &&
        gcc -O2 $2 $3 main.o hook.o libdbg.a -o $1.elf -Wl,-Map=$1.map
      }
      bare='-static -nostdlib start.o'
      link plain && link debug -g && link lto '-g -flto' && link bare '' "$bare" &&
      link sections '-ffunction-sections -fdata-sections' "$bare" &&
      gcc main.c hook.c dbg.c -o one_step.elf -Wl,-Map=one_step.map &&
      gcc main.o hook.o dbg.c -o stub.elf -Wl,-Map=stub.map &&
      cp plain.elf unmapped.elf && strip plain.elf -o stripped.elf && strip -x plain.elf -o x.elf &&
      cp stripped.elf stripped_mapped.elf && cp plain.map stripped_mapped.map &&
      sizediff snapshot stripped_mapped.elf -o stripped.snapshot &&
      sizediff snapshot debug.elf -o debug.snapshot)");
    return true;
  }();
  return kFolder;
}

Outcome gate(const std::string& arguments, const std::string& yaml) {
  builds().write("budget.yaml", yaml);
  return builds().run("sizediff " + arguments + " --budget budget.yaml");
}

struct Expected {
  std::string arguments;
  std::string entry;
  int status;
  // A part of what it prints.
  std::string words;
};

void check_all(const std::string& list, const std::vector<Expected>& cases) {
  for (const Expected& it : cases) {
    const Outcome outcome = gate(it.arguments, fmt::format("{}: [{{{}}}]", list, it.entry));
    INFO(it.arguments, " with ", it.entry, "\n", outcome.err);
    CHECK(outcome.status == it.status);
    CHECK(has(outcome.out + outcome.err, it.words));
    if (it.status == 2) CHECK(has(outcome.err, "budget.yaml:1"));
  }
}

TEST_CASE("a symbol stays out only where the files would name it") {
  check_all("forbid", {{"show plain.elf", "symbol: secret_dump", 1},
                       {"show plain.elf", "symbol: secret_dump()", 1},
                       {"show plain.elf", "symbol: 'main, other'", 2, "one value"},
                       {"show plain.elf", "symbol: other", 0},
                       {"show unmapped.elf --quick", "symbol: other", 0},
                       {"show lto.elf", "symbol: other", 0},
                       {"show libdbg.a", "symbol: other", 0},
                       {"show stripped.elf", "symbol: secret_dump", 2, "before `strip`"},
                       {"show stripped.elf", "namespace: debug", 2},
                       {"show x.elf", "symbol: secret_dump", 2, "no static functions"},
                       {"show stripped_mapped.elf", "symbol: secret_dump", 2, "libdbg.a(dbg.o)"},
                       {"show stripped_mapped.elf", "symbol: debug_shell", 1},
                       {"show stripped_mapped.elf", "symbol: malloc", 0},
                       {"plain.elf stripped.snapshot", "symbol: secret_dump", 2},
                       {"stripped.elf debug.snapshot", "symbol: other", 0},
                       {"show plain.map", "symbol: malloc", 2, "imports"},
                       {"show bare.map", "symbol: malloc", 0},
                       {"show bare.map", "symbol: secret_dump", 2},
                       {"show sections.map", "symbol: secret_dump", 1},
                       {"show sections.map", "symbol: other", 0}});
}

TEST_CASE("a function's static variable is not the function of its name") {
  check_all("forbid", {{"show plain.elf", "symbol: free", 0},
                       {"show sections.map", "symbol: free", 0},
                       {"show plain.elf", "symbol: free.*", 1}});
  check_all("budgets", {{"show plain.elf", "symbol: test_hook, max_size: 1KiB", 0}});
}

TEST_CASE("an object or an archive stays out only where the map would name it") {
  check_all("forbid", {{"show plain.map", "archive: libdbg.a", 1},
                       {"show plain.elf", "archive: libdbg", 1},
                       {"show plain.elf", "object: dbg", 1},
                       {"show plain.elf", "object: dbg.c", 1},
                       {"show plain.elf", "object: other.o", 0},
                       {"show stripped_mapped.elf", "archive: libother.a", 0},
                       {"show unmapped.elf", "archive: libdbg.a", 2, "-Wl,-Map"},
                       {"show lto.elf", "archive: libdbg.a", 2, "-flto"},
                       {"show lto.elf", "object: dbg.o", 2, "-flto"},
                       {"show lto.elf", "archive: libother.a", 0},
                       {"show stub.elf", "object: other.o", 0},
                       {"show stub.elf", "object: dbg.o", 2},
                       {"show one_step.elf", "object: hook.o", 2, "-c"}});
}

TEST_CASE("a source stays out only where debug info, or the objects beside it, would name it") {
  check_all("forbid", {{"show debug.elf", "source: dbg.c", 1},
                       {"show debug.elf", "source: other.c", 0},
                       {"stripped.elf debug.snapshot", "source: other.c", 0},
                       {"show plain.elf", "source: main.c", 2, "-g"},
                       {"show debug.elf --quick", "source: main.c", 2},
                       {"show debug.map", "source: main.c", 2},
                       {"show lto.elf", "source: other.c", 2, "-flto"},
                       {"show debug.elf", "source: hook.h", 2, "header"}});
}

TEST_CASE("a section that is not loaded is found in the file, and a map alone cannot clear it") {
  check_all("forbid", {{"show debug.elf", "section: .debug_info", 1},
                       {"show plain.elf", "section: .debug_info", 0},
                       {"show debug.map", "section: .debug*", 2, "linked file"},
                       {"show debug.map", "section: .ramfunc", 0},
                       {"show plain.elf", "dtype: float64", 2, "no runtime"}});
  check_all("budgets",
            {{"show debug.elf", "section: .debug_info, max_size: 1", 2, "measure: file"}});
}

TEST_CASE("a limit holds only if it would with all the bytes that may belong to it") {
  const std::string quick = "show --quick " + dtype_selective_fixture().elf;
  check_all("budgets",
            {{"show bare.map", "symbol: '*e*', max_size: 1", 1},
             {"show stripped_mapped.elf", "symbol: test_*, max_size: 100", 2, "may belong"},
             {"show stripped_mapped.elf", "symbol: test_*, max_size: 1MB", 0},
             {"show plain.elf", "symbol: test_*, max_size: 200", 0},
             {"plain.elf lto.elf", "archive: libdbg.a, max_growth: 0", 2, "-flto"},
             {"plain.elf lto.elf", "archive: libdbg.a, max_size: 0", 2, "-flto"},
             {"plain.elf lto.elf --accept why", "archive: libdbg.a, max_growth: 0", 0},
             {"stripped.elf plain.elf", "symbol: main, max_growth: 0", 2, "`strip`"},
             {"debug.elf debug.snapshot", "source: hook.c, max_growth: 0", 0},
             {quick, "role: error, max_size: 100", 2, "--quick"}});
}

TEST_CASE("a breach is reported though another budget cannot be decided") {
  const Outcome outcome =
      gate("show stripped.elf", "{forbid: [{symbol: other}], budgets: [{max_size: 1}]}");
  CHECK(outcome.status == 1);
  CHECK(has(outcome.err, "cannot show that symbol other stays out"));
  CHECK(!has(outcome.out, "other stays out"));
}

TEST_CASE("a snapshot that was made without the rules proves nothing of their groups") {
  builds().write("teams.yaml", "groups: {debug: {symbols: secret_dump}}");
  check_all("forbid", {{"show debug.elf --rules teams.yaml", "group: debug", 1},
                       {"show stripped.elf --rules teams.yaml", "group: debug", 2, "`strip`"},
                       {"show debug.snapshot --rules teams.yaml", "group: debug", 2, "--rules"}});
}

TEST_CASE("an operator answers to the spellings that `why` takes") {
  const std::string show = "show --quick " + dtype_selective_fixture().elf;
  check_all("forbid", {{show, "operator: 'aten::mul'", 1},
                       {show, "operator: mul.out", 1},
                       {show, "operator: mul_out", 1},
                       {show, "operator: 'aten::cumsum'", 0},
                       {show, "dtype: complex32", 2, "--quick"},
                       {show, "instantiation: float32+double", 2, "no runtime has a dtype"}});
}

TEST_CASE("a forbidden dtype that no piece can have is an error") {
  const std::string show = "show " + op_selective_fixture().elf;
  check_all("forbid", {{show, "dtype: float32+float64", 2, "`instantiation`"},
                       {show, "dtype: none", 2, "no runtime has"},
                       {show, "instantiation: float32+", 2, "no runtime has"}});
}

TEST_CASE("a forbidden name that is a slip away from a real one is warned of") {
  const std::string show = "show --quick " + op_selective_fixture().elf;
  check_all("forbid", {{show, "operator: aten::mlu.out", 0, "the build has aten::mul.out"},
                       {show, "operator: aten::ad", 0, "the build has aten::add.out"},
                       {show, "operator: at::add.out", 0, "the build has aten::add.out"},
                       {show, "operator: 'aten::Add*'", 0, "the build has aten::add.out"},
                       {"show plain.elf", "symbol: debug_shel", 0, "the build has debug_shell"},
                       {"show plain.elf", "symbol: secretDump", 0, "the build has secret_dump"},
                       {"show plain.elf", "symbol: mallco", 0, "the C library has malloc"},
                       {"show plain.elf", "archive: libdgb.a", 0, "the build has libdbg.a"},
                       {"show debug.elf", "source: hok.c", 0, "the build has hook.c"},
                       {"show plain.elf", "section: text", 0, "the build has .text"}});
  for (const char* entry :
       {"operator: aten::mulx.out", "operator: aten::add.Scalar_out", "symbol: mains",
        "symbol: calloc", "operator: aten::add.out, section: .bss"}) {
    const Outcome outcome = gate(show, fmt::format("forbid: [{{{}}}]", entry));
    INFO(entry, "\n", outcome.err);
    CHECK(outcome.status < 2);
    CHECK_FALSE(has(outcome.err, "misspelt"));
  }
}

TEST_CASE("malloc covers the C library's other names for it, and no method's") {
  builds().write("newlib.cpp", R"(
    extern "C" [[gnu::noipa]] void* _malloc_r(void* state, int) { return state; }
    struct Pool { [[gnu::noipa]] static int free(int x) { return x; } };
    int main(int count, char** words) { return _malloc_r(words, Pool::free(count)) != words; })");
  builds().must_run("g++ -O1 newlib.cpp -o newlib.elf");
  check_all("forbid", {{"show newlib.elf", "symbol: malloc", 1, "_malloc_r"},
                       {"show newlib.elf", "symbol: malloc()", 1, "_malloc_r"},
                       {"show newlib.elf", "symbol: free()", 0},
                       {"show newlib.elf", "symbol: free", 0}});
}

TEST_CASE("a function answers to its name with empty brackets, and to that of its class") {
  builds().write("pool.cpp", R"(
    namespace mem { template <typename T> struct Pool { [[gnu::noipa]] static T take(T x) { return x; } }; }
    int main(int count, char**) { return mem::Pool<int>::take(count); })");
  builds().must_run("g++ -O1 pool.cpp -o pool.elf");
  check_all("forbid", {{"show pool.elf", "symbol: 'mem::Pool::take()'", 1},
                       {"show pool.elf", "symbol: take()", 1},
                       {"show pool.elf", "symbol: 'mem::Pool'", 1},
                       {"show pool.elf", "symbol: Pool", 1},
                       {"show pool.elf", "symbol: 'mem::Pool<char>'", 0},
                       {"show pool.elf", "symbol: take(char)", 0}});
}

TEST_CASE("an import is found though it is thread-local, and so has no address") {
  builds().write("tls.c", "extern __thread int depth; int get(void) { return depth; }");
  builds().must_run("gcc -O1 -shared -fPIC tls.c -o tls.so");
  check_all("forbid", {{"show tls.so", "symbol: depth", 1}});
}

TEST_CASE("bytes that enter a section or a memory are growth there") {
  builds().write("table.c", R"(
    QUALIFIER int table[4000] = {1}; int other = 1;
    void _start(void) { for (;;) *(volatile int*)&other = table[other]; })");
  builds().write("two.ld", R"(
    MEMORY { FLASH (rx) : ORIGIN = 0x10000, LENGTH = 64K  RAM (rw) : ORIGIN = 0x80000, LENGTH = 64K
             DTCM (rw) : ORIGIN = 0xa0000, LENGTH = 64K }
    SECTIONS { .text : { *(.text*) } > FLASH  .rodata : { *(.rodata*) } > FLASH
               .data : { *(.data*) } > RAM AT> FLASH  .dtcm : { *(.dtcm) } > DTCM AT> FLASH
               /DISCARD/ : { *(.eh_frame) *(.note*) } })");
  builds().must_run(R"(
    link() { gcc -Os -fno-pic "-DQUALIFIER=$2" -c table.c && ld -T two.ld table.o -Map=$1.map -o $1.elf; }
    link flash const && link ram '' && link dtcm '__attribute__((section(".dtcm")))' &&
    sizediff snapshot flash.elf -o flash.snapshot --rules /dev/stdin <<<'groups: {a: {symbols: table}}')");
  check_all("budgets",
            {{"flash.elf ram.elf", "section: .data, max_growth: 15999", 1},
             {"flash.elf ram.elf", "section: .data, max_growth: 16100", 0},
             {"flash.snapshot ram.elf", "section: .data, max_size: 15999", 1},
             {"flash.elf ram.elf", "section: .data, object: table.o, max_growth: 15999", 1},
             {"ram.elf dtcm.elf", "region: DTCM, measure: ram, max_growth: 15999", 1},
             {"ram.map dtcm.map", "section: .dtcm, measure: ram, max_growth: 15999", 1}});
  check_all("forbid", {{"flash.snapshot dtcm.elf", "section: .dtcm", 1}});
}

TEST_CASE("a cut input passes no gate, on either side or from a snapshot") {
  builds().must_run(R"(
    sed '/^\.data/,$d' bare.map > cut.map && cp bare.elf cut.elf &&
    sed 's/^\(\.text  *0x\)0/\1?/' bare.map > garbled.map &&
    sizediff snapshot cut.map -o cut.snapshot)");
  for (const char* damaged : {"cut.map", "cut.elf", "garbled.map", "cut.snapshot"}) {
    for (const char* pair : {"bare.map {}", "{} bare.map"}) {
      const std::string command = "sizediff " + fmt::format(fmt::runtime(pair), damaged);
      const Outcome outcome = builds().run(command + " --max-growth 1MB --accept why");
      INFO(command, "\n", outcome.err);
      CHECK(outcome.status == 2);
      CHECK(has(outcome.err, "No budget can pass"));
    }
  }
  CHECK(builds().run("sizediff bare.map cut.map").status == 0);
}

TEST_CASE("an archive that is cut between members, or has bitcode ones, passes no gate") {
  builds().must_run(R"(
    gcc -c main.c hook.c && gcc -flto -c dbg.c && ar rcs one.a main.o && ar rcs two.a main.o hook.o &&
    head -c -$((60 + $(wc -c <hook.o))) two.a > cut.a && gcc-ar rcs mixed.a main.o dbg.o)");
  CHECK(has(builds().run("sizediff one.a cut.a --max-growth 1KiB").err, "cut.a is cut short"));
  CHECK(builds().run("sizediff one.a mixed.a --max-growth 1KiB").status == 2);
  CHECK(builds().run("sizediff one.a two.a --max-growth 1KiB").status == 0);
}

}  // namespace
}  // namespace sizediff::test
