// What `savings` says, what it must not say, and where it appears. tests/trials/savings.py holds
// the figures of every kind against rebuilds.

#include <fmt/format.h>

#include <string>

#include "scenarios/causes/rebuilds.h"
#include "support/locations.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

using nlohmann::json;

const std::string kArm =
    "arm-none-eabi-gcc -fno-exceptions -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -Os -g "
    "-ffunction-sections "
    "-fdata-sections --specs=nosys.specs -Wl,--gc-sections";
const std::string kHost = "g++ -Os -ffunction-sections -fdata-sections -Wl,--gc-sections";

class Program {
 public:
  Program(std::string compiler, const std::string& source) : compiler_(std::move(compiler)) {
    work.write("app.cpp", source);
  }

  // Makes NAME.elf with its map, and gives the plan for that.
  json build(const std::string& name, const std::string& flags = "",
             const std::string& options = "") const {
    work.must_run(fmt::format("{0} {1} -c app.cpp && {0} app.o {1} -Wl,-Map={2}.map -o {2}.elf",
                              compiler_, flags, name));
    return work.report(fmt::format("savings {}.elf {}", name, options));
  }

  Workspace work;

 private:
  std::string compiler_;
};

// Null where the plan has none of the kind.
json entry_of(const json& plan, const std::string& kind, const std::string& list = "savings") {
  for (const json& entry : plan[list]) {
    if (entry["kind"] == kind) return entry;
  }
  return nullptr;
}

void check_in_range(const json& entry, std::int64_t saved) {
  INFO(entry.dump());
  REQUIRE(entry.is_object());
  CHECK(entry["low"] <= saved);
  CHECK(entry["high"] >= saved);
}

std::string classes(int count) {
  std::string text = "struct Base { virtual int f(int x) { return x; } };\nBase* volatile it;\n";
  std::string uses;
  for (int i = 0; i < count; ++i) {
    text +=
        fmt::format("struct Derived{0} : Base {{ int f(int x) {{ return x * {0}; }} }} d{0};\n", i);
    uses += fmt::format("it = &d{}; ", i);
  }
  return text + "void use() { " + uses + "}\n";
}

std::string model_list() { return shell_quoted(source_path("fixtures/selected_operators.yaml")); }

}  // namespace

TEST_CASE("one guarded static is named with its line, and its flag frees the exception runtime") {
  const Program app(
      kHost + " -g -fno-exceptions -static-libstdc++ -static-libgcc",
      "volatile int input;\nint main() {\n  static int once = input;\n  return once;\n}");
  const json plan = app.build("before");
  const json& entry = plan["savings"][0];
  CHECK(entry["kind"] == "exception-runtime");
  CHECK(mentions(entry["summary"], "a guarded static, in main() at app.cpp:3"));
  CHECK(entry["change"] == "-fno-threadsafe-statics");
  CHECK(entry_of(app.build("after", entry["change"]), "exception-runtime").is_null());
  check_in_range(entry, load_by_size(app.work, "before.elf") - load_by_size(app.work, "after.elf"));

  app.work.must_run("sizediff snapshot before.elf -o stored");
  CHECK(app.work.report("savings stored")["savings"] == plan["savings"]);
  app.work.must_run("mv before.map elsewhere");
  CHECK(entry_of(app.work.report("savings before.elf"), "exception-runtime").is_null());
}

TEST_CASE("a program that catches is never told to give exceptions up") {
  const std::string source = classes(20) + R"(
    volatile int input;
    __attribute__((noipa)) void fail() { if (input) throw 1; }
    int main() { use(); try { fail(); } catch (int) { return 1; } printf("%d", input); })";
  for (const std::string& compiler : {kHost, kHost + " -static-libstdc++"}) {
    const json plan = Program(compiler, "#include <stdio.h>\n" + source).build("app");
    CHECK(!plan["savings"].empty());
    for (const char* flag : {"-fno-exceptions", "unwind-tables"}) {
      CHECK_MESSAGE(!mentions(plan["savings"], flag), flag);
    }
  }
}

TEST_CASE("RTTI is offered only where nothing asks for it") {
  const auto offer = [](const std::string& result) {
    const Program app(
        kHost, fmt::format("#include <typeinfo>\n{}int main() {{ use(); return {}; }}", classes(20),
                           result));
    return entry_of(app.build("app"), "rtti");
  };
  CHECK(offer("it->f(1)")["change"] == "-fno-rtti");
  CHECK(offer("!dynamic_cast<Derived3*>(it)").is_null());
  CHECK(offer("typeid(*it) == typeid(Derived3)").is_null());
}

TEST_CASE("RTTI is not offered for a C++ library that is linked in, with a map or without") {
  const Program app(kHost + " -fno-rtti -static-libstdc++", R"(
    #include <stdexcept>
    int main(int count, char**) { return std::runtime_error("x").what()[count]; })");
  CHECK(entry_of(app.build("app"), "rtti").is_null());
  CHECK(has(app.work.must_run("nm -C app.elf"), "typeinfo for std::runtime_error"));
  app.work.must_run("rm app.map");
  const json plan = app.work.report("savings app.elf");
  CHECK(entry_of(plan, "rtti").is_null());
  CHECK(mentions(plan["limits"], "-Map"));
}

TEST_CASE("the smaller printf that is offered can print all of the program's formats") {
  if (!can_link_newlib()) return;
  const auto change = [](const std::string& format) {
    const Program app(kArm + " -w", fmt::format("#include <stdio.h>\nvolatile int x;\n"
                                                "int main() {{ printf(\"{}\", x, x); }}",
                                                format));
    const json entry = entry_of(app.build("app"), "printf");
    return entry.is_null() ? "" : entry["change"].get<std::string>();
  };
  CHECK(change("%d, 50%% faster") == "--specs=nano.specs");
  CHECK(change("%.2f") == "--specs=nano.specs -u _printf_float");
  CHECK(change("%llu") == "-Wl,--defsym=_vfprintf_r=_vfiprintf_r");
  CHECK(change("%llu %g").empty());
}

TEST_CASE("folding is offered only to a linker that can fold, and has not") {
  if (!has_program("ld.lld")) return;
  std::string source = "volatile int x;\n";
  std::string calls;
  for (int i = 0; i < 30; ++i) {
    source += fmt::format(
        "__attribute__((noipa)) void f{}() {{ x = x * 1234567 + x / (x + 99) + x % 1001; }}\n", i);
    calls += fmt::format("f{}(); ", i);
  }
  const Program app(kHost, source + "int main() { " + calls + "}");
  CHECK(entry_of(app.build("gnu"), "foldable-code").is_null());
  const json entry = entry_of(app.build("apart", "-fuse-ld=lld"), "foldable-code");
  CHECK(entry_of(app.build("folded", "-fuse-ld=lld -Wl,--icf=all"), "foldable-code").is_null());
  check_in_range(entry, load_by_size(app.work, "apart.elf") - load_by_size(app.work, "folded.elf"));
}

TEST_CASE("only a table that nothing writes, keeps or returns could be const") {
  const std::string source = R"(
    #define APART __attribute__((noipa))
    int only_read[200] = {1}, summed[210] = {2}, written[220] = {3}, lent[230] = {4};
    int returned[240] = {5}, kept[250] = {6};
    char buffer[9000];
    int* volatile pointer;
    APART int sum(const int* p, int n) { int s = 0; while (n--) s += *p++; return s; }
    APART void set(int* p) { p[1] = 7; }
    APART int* at(int i) { return returned + i; }
    APART int a(int i) { return only_read[i] + 1; }
    APART int b(int i) { return sum(summed, i) + 1; }
    APART int c(int i) { written[i]++; return written[i / 2]; }
    APART int d(int i) { set(lent + i); return lent[i]; }
    APART int e(int i) { *at(i) = 1; return returned[i / 2]; }
    APART int f(int i) { pointer = kept; return kept[i]; }
    int main(int i, char**) { return a(i) + b(i) + c(i) + d(i) + e(i) + f(i) + buffer[i]++; })";
  for (const std::string& compiler : {kHost, kArm}) {
    if (compiler == kArm && !can_link_newlib()) return;
    const Program app(compiler, source);
    const json plan = app.build("app", "", "--measure ram");
    CHECK(entry_of(plan, "const-tables")["change"] == "Declare summed and only_read const.");
    CHECK(entry_of(plan, "const-tables")["bytes"] == 4 * (200 + 210));
    const json largest = entry_of(plan, "buffers", "leads")["evidence"][0];
    CHECK(largest["text"] == "buffer");
    CHECK(largest["bytes"] == 9000);
    CHECK(!mentions(app.work.report("savings app.elf"), "const-tables"));
  }
}

TEST_CASE("a region of RAM that is nearly full brings its largest buffers into any plan") {
  if (!can_link_newlib()) return;
  const Program app(
      kArm + " -nostartfiles -T" + shell_quoted(source_path("tests/trials/firmware.ld")),
      "char frame[125000];\nint main(int i, char**) { return frame[i]++; }");
  const json lead = entry_of(app.build("app"), "buffers", "leads");
  CHECK(mentions(lead["summary"], "RAM is 95% full"));
  CHECK(lead["evidence"][0]["text"] == "frame");
}

TEST_CASE("a model's dtypes, logging and both together save what rebuilds do") {
  const Workspace work;
  const std::string build = op_selective_fixture().elf;
  const auto saved_by = [&](const std::string& settings) {
    return load_by_size(work, build) - load_by_size(work, build_fixture(settings).elf);
  };
  const json plan = work.report(fmt::format("savings {} {}", shell_quoted(build), model_list()));
  check_in_range(entry_of(plan, "unused-dtypes"),
                 saved_by("SELECT_DTYPES=1 SHARE_HELPERS=1 FOLD_SELECTION=1"));
  check_in_range(entry_of(plan, "logging"), saved_by("LOGGING=0"));
  std::int64_t sum = 0;
  std::int64_t last = INT64_MAX;
  for (const json& entry : plan["savings"]) {
    CHECK(entry["bytes"] <= std::exchange(last, entry["bytes"]));
    sum += last;
  }
  CHECK(plan["together"]["bytes"] < sum);
  CHECK(plan["together"]["bytes"] > plan["savings"][0]["bytes"]);
  const std::string quiet = build_fixture("LOGGING=0").elf;
  CHECK(entry_of(work.report("savings " + shell_quoted(quiet)), "logging").is_null());
}

TEST_CASE("no kernels are offered without a model, or for one that the build cannot run") {
  const Workspace work;
  const std::string build = shell_quoted(small_fixture().elf);
  for (const std::string& needs : {std::string(), model_list()}) {
    const json plan = work.report(fmt::format("savings {} {}", build, needs));
    CHECK(entry_of(plan, "unused-dtypes").is_null());
    CHECK(entry_of(plan, "unused-operators").is_null());
    CHECK(mentions(plan["limits"], needs.empty() ? "Name a model" : "lacks"));
  }
  const Outcome absent = work.run("sizediff savings " + build + " absent.pte");
  CHECK(absent.status == 2);
  CHECK(has(absent.err, "absent.pte"));
}

TEST_CASE("show and a failed budget end with the top of the plan, and one that is met does not") {
  const Workspace work;
  const std::string pair = pair_of(op_selective_fixture(), dtype_selective_fixture());
  const std::string flag = "-DET_LOG_ENABLED=0";
  const std::string shown = work.must_run("sizediff show " + shell_quoted(small_fixture().elf));
  CHECK(has(shown.substr(shown.rfind("\n\n")), flag));
  const Outcome failed =
      work.run("sizediff " + pair + " --max-growth 1 -o - -o report.md -o r.json");
  CHECK(failed.status == 1);
  CHECK(has(failed.out.substr(failed.out.rfind("\n\n")), flag));
  CHECK(has(work.read("report.md"), flag));
  CHECK(has(work.must_run("sizediff comment r.json --dry-run"), flag));
  CHECK(!has(work.must_run("sizediff " + pair + " --max-growth 1MB"), "can go from"));
}

TEST_CASE("a rules file gives a saving its own flag, and a mistake in it is named") {
  const Workspace work;
  const std::string command = "savings " + shell_quoted(small_fixture().elf) + " --rules own.yaml";
  work.write("own.yaml", "savings:\n  logging: {step: setting, compile: -DQUIET}\n");
  CHECK(mentions(work.report(command), "-DQUIET"));
  work.write("own.yaml", "savings:\n  logging: {step: setting, flag: -DQUIET}\n");
  const Outcome outcome = work.run("sizediff " + command);
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, "own.yaml:2: unknown key 'flag'"));
}

}  // namespace sizediff::test
