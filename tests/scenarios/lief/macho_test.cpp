#include <fmt/format.h>

#include "scenarios/lief/samples.h"

namespace sizediff::test {
namespace {

constexpr const char* kCompile = "clang++ --target=arm64-apple-macos11 -O1 -w -c";
constexpr const char* kLink =
    "lld -flavor darwin -arch arm64 -platform_version macos 11 11 -undefined dynamic_lookup";

std::string apple_files() { return shell_quoted(source_path("tests/support/apple_files.py")); }

// Of the sections that llvm-size lists, and for which the awk condition holds.
std::int64_t listed_size(const Samples& work, const std::string& file,
                         const std::string& condition) {
  return work.number(
      fmt::format("llvm-size -A {} | awk '/^__/ && ({}) {{ sum += $2 }} END {{ print sum + 0 }}'",
                  file, condition));
}

}  // namespace

TEST_CASE("a Mach-O file's totals are those of llvm-size and its length") {
  if (!Samples::is_possible()) return;
  const Samples work;
  work.must_run(std::string(kLink) + " -bundle macho/arm64.o -o macho/bundle");
  for (const std::string file :
       {"macho/apple-program", "macho/apple-library", "macho/apple-chained", "macho/apple-stripped",
        "macho/bundle", "macho/arm64.o", "macho/x86_64.o", "archive/apple.a"}) {
    INFO(file);
    CHECK(work.total(file, "file") == work.number("wc -c <" + file));
    CHECK(work.total(file, "load") ==
          listed_size(work, file, "$1 !~ /^__(common|bss|debug_|apple_|compact_unwind)/"));
  }
  CHECK(work.total("macho/apple-program", "ram") ==
        work.number("llvm-size -m macho/apple-program | "
                    "awk '/^Segment/ { data = /__DATA/ } data && /Section/ { sum += $3 } END { "
                    "print sum }'"));
  // The table of names is padded anew.
  CHECK(std::abs(work.total("macho/apple-library", "stripped") -
                 work.number("wc -c <macho/apple-stripped")) < 64);
}

TEST_CASE("a longer name adds to its symbol what it adds to __LINKEDIT") {
  if (!Samples::is_possible()) return;
  const Samples work;
  const std::string name(2000, 'n');
  work.write("a.c", "int IMPORT(); int other() { return 2; } int OWN() { return IMPORT() + 1; }");
  work.must_run(fmt::format(
      "link() {{ {0} -x c a.c -DOWN=f$2 -DIMPORT=g$3 && {1} -dylib a.o -o lib && mv lib $1; }}; "
      "link short && link own {2} && link import '' {2}",
      kCompile, kLink, name));
  auto before = work.rows("short", "symbol", "file");
  // Once in the symbol table, and once in the export trie or the bindings.
  const std::int64_t own = work.rows("own", "symbol", "file")["f" + name] - before["f"];
  const std::int64_t import = work.rows("import", "symbol", "file")["g" + name] - before["g"];
  CHECK(std::abs(own - 4000) < 16);
  CHECK(std::abs(import - 4000) < 16);
}

TEST_CASE("chained fixups give the labels and references that the older tables give") {
  if (!Samples::is_possible()) return;
  const Samples work;
  CHECK(work.rows("macho/apple-chained", "operator").contains("aten::add.out"));
  for (const char* by : {"operator", "dtype", "role", "namespace"}) {
    CHECK(work.rows("macho/apple-chained", by) == work.rows("macho/apple-library", by));
  }
  CHECK(work.rows("macho/apple-chained", "section", "file").contains("[chained fixups]"));
}

TEST_CASE("an Objective-C class has its metadata, in a stripped file and an object too") {
  if (!Samples::is_possible()) return;
  const Samples work;
  // Two classes of five words, their descriptions of nine, three methods and one, a variable, a
  // property, a protocol, and its entry in the list of classes.
  const std::int64_t size =
      2 * 40 + 2 * 72 + (8 + 3 * 24) + (8 + 24) + (8 + 32) + (8 + 16) + 16 + 8;
  for (const std::string file :
       {"apple-library", "apple-chained", "apple-stripped", "class-arm64.o"}) {
    INFO(file);
    auto data = work.rows("macho/" + file + " --filter content=data", "symbol");
    CHECK(data["OBJC_CLASS_$_Model"] == size);
    CHECK(data["_OBJC_$_CATEGORY_Root_$_Loading"] >= 48 + (8 + 24) + 8);
  }
  CHECK(work.rows("macho/apple-library --filter content=code", "namespace")["Model"] > 0);
}

TEST_CASE(
    "objects come from the map, in Xcode's spelling and place too, or else from the debug map") {
  if (!Samples::is_possible()) return;
  const Samples work;
  const std::string code = " --filter section=__text";
  const std::int64_t size = listed_size(work, "macho/arm64.o", "$1 == \"__text\"");
  CHECK(work.rows("macho/apple-program --map map/apple-program" + code,
                  "object")["macho/arm64.o"] == size);
  const auto by_debug_map = work.rows("macho/apple-program" + code, "object");
  REQUIRE(by_debug_map.size() == 1);
  CHECK(by_debug_map.begin()->first.ends_with("macho/arm64.o"));

  work.must_run(
      "sed 's,macho/arm64.o,/b/libx.a[arm64][2](y.o),' map/apple-program "
      ">macho/apple-program-LinkMap-normal-arm64.txt");
  CHECK(work.rows("macho/apple-program" + code, "object")["libx.a(y.o)"] == size);
  CHECK(work.rows("macho/apple-program" + code, "archive")["/b/libx.a"] == size);
  work.check_refused("show macho/apple-library --map map/apple-program", "-Wl,-map,");
  work.check_refused("show macho/apple-library --map map/windows-x64", "does not link Mach-O");
}

TEST_CASE("a debug map lets no budget on an object pass that it may have missed") {
  if (!Samples::is_possible()) return;
  const Samples work;
  // The class is compiled without -g.
  work.write("budget.yaml", "forbid:\n  - object: class-x86_64.o\n");
  CHECK(work.run("sizediff show macho/apple-library --budget budget.yaml").status == 2);
  CHECK(work.run("sizediff show macho/apple-library --map map/apple-library --budget budget.yaml")
            .status == 1);
}

TEST_CASE("a named constant does not take in the nameless ones that follow it") {
  if (!Samples::is_possible()) return;
  const Samples work;
  work.write("a.c", R"(
    const int table[100] = {1, 2, 3};
    void use(const int*);
    int first(int i) { use(table); return table[i]; }
    int second(int i) { int local[300] = {[0 ... 299] = 5}; use(local); return local[i]; })");
  work.must_run(fmt::format("{} -x c a.c && {} -dylib a.o -o lib", kCompile, kLink));
  auto sizes = work.rows("lib --filter section=__const", "symbol");
  CHECK(sizes["table"] == 400);
  CHECK(work.total("lib --filter section=__const", "load") >= 1600);
}

TEST_CASE("a fat file is its slices, by architecture, alone or in a framework") {
  if (!Samples::is_possible()) return;
  const Samples work;
  work.must_run(
      fmt::format("{0} join fat macho/apple-program macho/apple-library && "
                  "llvm-ar --format=darwin rcs x86.a macho/x86_64.o && "
                  "mkdir X.framework && {0} join X.framework/X archive/apple.a x86.a",
                  apple_files()));
  auto sizes = work.rows("fat", "architecture", "file");
  CHECK(sizes["AArch64"] == work.number("wc -c <macho/apple-program"));
  CHECK(sizes["x86-64"] == work.number("wc -c <macho/apple-library"));
  CHECK(work.total("fat", "file") == work.number("wc -c <fat"));
  CHECK(work.rows("fat/arm64 --map map/apple-program", "object") ==
        work.rows("macho/apple-program --map map/apple-program", "object"));
  CHECK(work.rows("X.framework", "architecture")["x86-64"] == work.total("x86.a", "load"));
  CHECK(work.rows("X.framework/X/arm64", "object").contains("X(arm64.o)"));
  work.must_run("head -c 20000 fat >cut");
  work.check_refused("show cut", "cut short");
  work.check_refused("show macho/arm64.o -o fat", "would overwrite");
}

TEST_CASE("a snapshot of a Mach-O file stands in for it") {
  if (!Samples::is_possible()) return;
  const Samples work;
  work.must_run("sizediff snapshot macho/apple-library -o stored");
  for (const std::string other : {"macho/apple-chained", "macho/apple-stripped"}) {
    const std::string rest = " " + other + " --by symbol --measure file";
    CHECK(work.report("stored" + rest)["rows"] ==
          work.report("macho/apple-library" + rest)["rows"]);
  }
}

TEST_CASE("savings name bitcode, local symbols and simulator slices, in Apple's words") {
  if (!Samples::is_possible()) return;
  const Samples work;
  work.write("a.c", "int run(int x) { return x + 1; }");
  work.must_run(
      fmt::format("{0} -x c a.c -o plain.o && {0} -x c a.c -fembed-bitcode -o bitcode.o && "
                  "{0} -x c a.c --target=arm64-apple-ios14 -o phone.o && "
                  "{0} -x c a.c --target=x86_64-apple-ios14-simulator -o simulator.o && {1} join "
                  "fat phone.o simulator.o",
                  kCompile, apple_files()));
  const auto check = [&](const std::string& build, const std::string& kind, std::int64_t saved,
                         const std::string& words) {
    INFO(kind);
    const nlohmann::json plan = work.report("savings " + build + " --measure file")["savings"];
    const auto entry =
        std::find_if(plan.begin(), plan.end(), [&](const auto& it) { return it["kind"] == kind; });
    REQUIRE(entry != plan.end());
    CHECK((*entry)["low"] <= saved);
    CHECK((*entry)["high"] >= saved);
    CHECK((*entry)["change"].get<std::string>().find(words) != std::string::npos);
  };
  const auto size = [&](const std::string& file) { return work.number("wc -c <" + file); };
  check("bitcode.o", "embedded-bitcode", size("bitcode.o") - size("plain.o"), "ENABLE_BITCODE");
  check("macho/apple-library", "unstripped",
        size("macho/apple-library") - size("macho/apple-stripped"), "strip -x");
  check("fat", "unshipped-slices", size("simulator.o"), "simulator");
}

TEST_CASE("without a map, a library that is gone is known by the names of its symbols") {
  if (!Samples::is_possible()) return;
  const Samples work;
  std::string more;
  for (int i = 0; i < 300; ++i) {
    more += fmt::format(
        "namespace regex::nfa {{ int f{0}(int x) {{ return x * {0} + 9; }} }}\n"
        "extern \"C\" int pcre_f{0}() {{ return {0} + 1000; }}\n",
        i);
  }
  work.write("old.cpp", "int run() { return 1; }\n" + more);
  work.write("new.cpp", "int run() { return 1; }\n");
  work.must_run(fmt::format(
      "for f in old new; do {} -std=c++17 $f.cpp && {} -dylib $f.o -o $f; done", kCompile, kLink));
  const std::string text = work.must_run("sizediff old new");
  CHECK(text.find("300 symbols in regex") != std::string::npos);
  CHECK(text.find("300 symbols named pcre_*") != std::string::npos);
}

TEST_CASE("a count that would have LIEF fill memory is refused") {
  if (!Samples::is_possible()) return;
  const Samples work;
  // Binds a symbol in the third segment two billion times, each time at the same place.
  const std::string bomb(
      "\x40x\0\x72\0\xc0\x80\x80\x80\x80\x07\xf8\xff\xff\xff\xff\xff\xff\xff\xff\x01", 21);
  std::string bytes = work.read("macho/apple-library");
  bytes.replace(
      work.number(
          "llvm-objdump --macho -p macho/apple-library | awk '$1 == \"bind_off\" { print $2 }'"),
      bomb.size(), bomb);
  work.write("bomb", bytes);
  work.check_refused("show bomb", "bomb is damaged");
}

}  // namespace sizediff::test
