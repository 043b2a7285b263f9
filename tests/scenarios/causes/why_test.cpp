#include <fmt/format.h>

#include "scenarios/causes/rebuilds.h"

namespace sizediff::test {
namespace {

// main -> report -> format -> digits, with a table of 5,000 bytes; `common` has a second caller.
const Workspace& program() {
  static const Workspace work;
  static const std::string built = [] {
    work.write("main.c",
               "int report(int), common(int);\nstatic int helper(int n) { return n + 1; }\n"
               "int main(int argc, char** argv) { return common(helper(argc)) + REPORT; }\n");
    work.write("report.c",
               "int format(int), common(int);\nstatic int helper(int n) { return n + 2; }\n"
               "int report(int n) { return format(helper(n)) + common(n); }\n");
    work.write("format.c",
               "const char digits[5000] = {1};\nint format(int n) { return digits[n]; }\n");
    work.write("common.c", "const char kept[3000] = {1};\nint common(int n) { return kept[n]; }\n");
    return work.must_run(
        "gcc -c -ffunction-sections -fdata-sections report.c format.c common.c && "
        "ar rcs libtext.a report.o format.o && "
        "link() { gcc -c -DREPORT=$2 main.c && "
        "gcc main.o common.o libtext.a -Wl,--gc-sections -Wl,-Map=$1.map -o $1.elf; } && "
        "link without 0 && link app 'report(argc)'");
  }();
  return work;
}

std::string symbols_of(const nlohmann::json& chain) {
  std::string text;
  for (const nlohmann::json& link : chain["links"]) text += " " + link["symbol"].get<std::string>();
  return text;
}

}  // namespace

TEST_CASE("why gives a symbol's shortest chain, the map's record and its nearest dominator") {
  const nlohmann::json why = program().report("why app.elf digits");
  CHECK(why["kind"] == "symbol");
  CHECK(why["bytes"] == 5000);
  CHECK(why["chains"][0]["root"] == "entry point");
  CHECK(symbols_of(why["chains"][0]) == " _start main report format digits");
  CHECK(why["dominator"] == "format");
  CHECK(why["pulled_in"] == R"-([
    {"object": "libtext.a(format.o)", "for": "format", "by": "libtext.a(report.o)"},
    {"object": "libtext.a(report.o)", "for": "report", "by": "main.o"}])-"_json);

  const nlohmann::json shared = program().report("why app.elf common");
  REQUIRE(shared["chains"].size() == 2);
  CHECK(symbols_of(shared["chains"][0]) == " _start main common");
  CHECK(symbols_of(shared["chains"][1]) == " _start main report common");
  CHECK(shared["dominator"] == "main");
}

TEST_CASE("a symbol, an object and an archive retain what a link without them saves") {
  for (const char* name : {"report", "report.o", "'libtext.a(report.o)'", "libtext.a"}) {
    INFO(name);
    const nlohmann::json why = program().report(fmt::format("why app.elf {}", name));
    check_near_rebuild(why["retained"], program(), "app.elf", "without.elf");
    CHECK(symbols_of(why["chains"][0]) == " _start main report");
  }
  CHECK(program().report("why app.elf report")["retains"][0]["symbol"] == "digits");
}

TEST_CASE("a name that matches several things lists them, and --match chooses") {
  const nlohmann::json several = program().report("why app.elf helper");
  REQUIRE(several["matches"].size() == 2);
  CHECK(!several.contains("chains"));
  const std::string text = program().must_run("sizediff why app.elf helper");
  CHECK(mentions(text, "in main.o"));
  CHECK(mentions(text, "in libtext.a(report.o)"));
  CHECK(program().report("why app.elf helper --match 2")["object"] ==
        several["matches"][1]["object"]);
  CHECK(program().run("sizediff why app.elf helper --match 3").status == 2);
  CHECK(program().report("why app.elf 'dig*'")["name"] == "digits");
}

TEST_CASE("a name that matches nothing gets near ones and status 2") {
  const Outcome outcome = program().run("sizediff why app.elf fromat");
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(mentions(outcome.err, "called 'fromat'. Near it: format"));
}

TEST_CASE("a map alone gives its record and the members that it puts down to a symbol") {
  const nlohmann::json from_map = program().report("why app.map format");
  CHECK(from_map["pulled_in"].size() == 2);
  const nlohmann::json first = program().report("why app.map report");
  check_near_rebuild(first["retained"], program(), "app.elf", "without.elf");
  CHECK(first["retained_is"] == "map record");
  CHECK(program().report("why app.map common")["retained"].is_null());
}

TEST_CASE("a snapshot answers as its build does") {
  program().must_run("sizediff snapshot app.elf -o app.snapshot");
  CHECK(program().must_run("sizediff why app.snapshot libtext.a") ==
        program().must_run("sizediff why app.elf libtext.a"));
}

TEST_CASE("why tells what gave an operator its name and its dtypes") {
  const nlohmann::json why =
      Workspace().report(fmt::format("why {} aten::mm.out", small_fixture().elf));
  std::int64_t bytes = 0;
  std::string dtypes_by_message;
  for (const nlohmann::json& some : why["labels"]) {
    if (some["dimension"] == "operator") bytes += some["bytes"].get<std::int64_t>();
    if (mentions(some["evidence"].get<std::string>(), "unhandled dtype"))
      dtypes_by_message = some["labels"].dump();
  }
  CHECK(why["bytes"] == bytes);
  CHECK(mentions(dtypes_by_message, "float32"));
}

TEST_CASE("an operator comes from the registration table and retains what a rebuild saves") {
  const Workspace work;
  const FixtureBuild all = small_fixture();
  for (const auto& [name, others] : {std::pair("aten::mm.out", "add.out mul.out sub.out"),
                                     std::pair("sub.out", "add.out mul.out mm.out")}) {
    const std::string shown = name;
    INFO(shown);
    const nlohmann::json why = work.report(fmt::format("why {} {}", shell_quoted(all.elf), name));
    CHECK(why["kind"] == "operator");
    CHECK(why["chains"][0]["root"] == "registration table");
    check_near_rebuild(why["retained"], work, all.elf,
                       build_fixture(fmt::format("OPERATORS='{}'", others)).elf);
  }
}

TEST_CASE("a shared library's function retains the instances that it alone uses, and no API") {
  const Workspace work;
  work.write("lib.cpp", R"(
    template <int N> struct Table { static const char bytes[N]; };
    template <int N> const char Table<N>::bytes[N] = {1};
    template <int N> int look(int n) { return Table<N>::bytes[n]; }
    int api(const Table<1>*, int n) { static const char own[3000] = {1}; return own[n]; }
    int stays(int n) { return look<2000>(n); }
    template int look<4000>(int);
    #ifdef USER
    int user(int n) { return look<5000>(n) + look<2000>(n) + api(nullptr, n); }
    #endif
  )");
  work.must_run(
      "g++ -shared -fPIC lib.cpp -o without.so && g++ -shared -fPIC -DUSER lib.cpp -o with.so");
  check_near_rebuild(work.report("why with.so user")["retained"], work, "with.so", "without.so");
  const nlohmann::json used = work.report("why with.so 'look<5000>'");
  CHECK(used["chains"][0]["links"][0]["symbol"].get<std::string>().starts_with("user"));
  CHECK(work.report("why with.so 'look<4000>'")["chains"][0]["root"] == "exported symbol");
}

TEST_CASE("why says that an operator's saving needs its kernel to be no longer exported") {
  const Workspace work;
  const std::string library = small_fixture("CXXFLAGS=-fPIC", "LDFLAGS=-shared").elf;
  work.must_run("nm -DC " + shell_quoted(library) + " | grep ' T .*::mm_out('");
  const std::string question = fmt::format("why {} aten::mm.out", shell_quoted(library));
  const nlohmann::json why = work.report(question);
  REQUIRE(why["exported"].size() == 1);
  CHECK(mentions(why["exported"], "mm_out"));
  CHECK(mentions(work.must_run("sizediff " + question), "That holds only if"));
  CHECK(
      work.report(fmt::format("why {} aten::mm.out", shell_quoted(small_fixture().elf)))["exported"]
          .empty());
}

TEST_CASE("why names the operators that share a helper") {
  const nlohmann::json why = Workspace().report(
      fmt::format("why {} 'load_and_convert<float, double>'", shell_quoted(small_fixture().elf)));
  CHECK(why["operators"] == nlohmann::json{"aten::add.out", "aten::mul.out", "aten::sub.out"});
}

TEST_CASE("a variable that the linker made local is still kept by another object's use of it") {
  const Workspace work;
  work.write("table.c", "const int table[1000] = {1};");
  work.write("user.c", "extern const int table[]; int user(int i) { return table[i]; }");
  work.write("main.c", R"(int user(int);
    __attribute__((visibility("default"))) int main(int n) { return user(n); })");
  work.write("exports", "{ global: main; local: *; };");
  for (const std::string linker : {"bfd", "lld"}) {
    if (!has_program("ld." + linker)) continue;
    for (const std::string how : {"-fvisibility=hidden -pie", "-fvisibility=hidden -shared",
                                  "-shared -Wl,--version-script=exports"}) {
      INFO(linker, " ", how);
      work.must_run("gcc -O1 -fPIC " + how + " -c table.c user.c main.c && gcc -fuse-ld=" + linker +
                    " " + how + " table.o user.o main.o -Wl,--gc-sections,-Map=app.map -o app");
      const std::string text = work.must_run("sizediff why app table");
      CHECK(text.find("-> user") != std::string::npos);
      CHECK(text.find("-> table") != std::string::npos);
    }
  }
}

}  // namespace sizediff::test
