// The diagnoses that any program can have, on small ones.

#include <fmt/format.h>

#include "scenarios/causes/rebuilds.h"

namespace sizediff::test {
namespace {

constexpr const char* kSections = "-ffunction-sections -fdata-sections -Wl,--gc-sections";

// `count` functions, of which main calls the first `used`. $ in `body` is a function's number.
std::string program(const std::string& preamble, const std::string& body, int count, int used) {
  std::string text = "volatile int sink;\n" + preamble + "\n";
  std::string calls;
  for (int i = 0; i < count; ++i) {
    std::string own = body;
    for (std::size_t at = 0; (at = own.find('$')) != std::string::npos;) {
      own.replace(at, 1, std::to_string(i + 2));
    }
    text += fmt::format("__attribute__((noinline)) void f{}(int n) {{ {} }}\n", i, own);
    if (i < used) calls += fmt::format("f{}(argc); ", i);
  }
  return text + "int main(int argc, char**) { " + calls + "}\n";
}

const std::string kLoop =
    "for (int i = 0; i < n; ++i) { sink = sink / ($ + 5) + i * $; if (sink > 99 * $) sink = n; }";

class Builder {
 public:
  explicit Builder(const std::string& source) { work.write("a.cpp", source); }

  // Makes NAME.elf and NAME.map.
  void build(const std::string& name, const std::string& command) const {
    work.must_run(fmt::format("{0} a.cpp -Wl,-Map={1}.map -o {1}.elf", command, name));
  }

  nlohmann::json compare(const std::string& before, const std::string& after) const {
    build("old", before);
    build("new", after);
    return work.report("old.elf new.elf");
  }

  Workspace work;
};

std::vector<std::string> compilers() {
  std::vector<std::string> commands = {fmt::format("g++ {} ", kSections)};
  if (has_program("clang++")) commands.push_back(fmt::format("clang++ {} ", kSections));
  return commands;
}

}  // namespace

TEST_CASE("optimisation is the only cause, known by alignment or by recorded flags") {
  const Builder builder(program("", kLoop, 8, 8));
  for (const std::string& compiler : compilers()) {
    INFO(compiler);
    const nlohmann::json report = builder.compare(compiler + "-Os", compiler + "-O2");
    CHECK(kinds_of(report) == "optimization-differs");
    CHECK(mentions(report["diagnoses"], "the new build aligns"));
    CHECK(kinds_of(builder.work.report("new.map old.map")) == "optimization-differs");
  }
  for (const char* record : {"-g", "-frecord-gcc-switches"}) {
    const std::string command = compilers()[0] + record;
    const nlohmann::json report = builder.compare(command + " -O2", command + " -O3");
    CHECK(kinds_of(report) == "optimization-differs");
    CHECK(mentions(report["diagnoses"], "with -O2 in the old build and with -O3 in the new"));
  }
}

TEST_CASE("debug info in one build, or a producer without flags, is no change of optimisation") {
  const Builder builder(program("", kLoop, 8, 8));
  for (const std::string& compiler : compilers()) {
    CHECK(kinds_of(builder.compare(compiler + "-O2", compiler + "-O2 -g")) == "");
  }
  if (!has_program("clang++")) return;
  CHECK(kinds_of(builder.compare(compilers()[1] + "-O2 -g",
                                 compilers()[1] + "-O2 -g -grecord-command-line")) == "");
}

TEST_CASE("another compiler or linker is the only cause where it is the only change") {
  const Builder builder(program("", kLoop, 8, 8));
  if (!has_program("clang++") || !has_program("ld.lld")) return;
  const nlohmann::json report = builder.compare(compilers()[0] + "-O2", compilers()[1] + "-O2");
  CHECK(kinds_of(report) == "toolchain-differs");
  CHECK(mentions(report["diagnoses"][0]["summary"], "and is Clang "));
  builder.build("new", compilers()[0] + "-O2 -fuse-ld=lld");
  CHECK(mentions(builder.work.report("old.elf new.elf")["diagnoses"], "was GNU ld and is lld"));
}

TEST_CASE("exceptions are the only cause, with and without debug info") {
  const Builder builder(program(
      "struct Guard { int n; ~Guard() { sink = n; } }; void (*volatile hook)(int) = [](int) {};",
      "Guard guard{n * $}; hook(n + $);", 6, 6));
  for (const std::string& compiler : compilers()) {
    for (const std::string flags : {"-O2", "-O2 -g"}) {
      INFO(compiler, flags);
      const nlohmann::json report =
          builder.compare(compiler + flags + " -fno-exceptions", compiler + flags);
      CHECK(kinds_of(report) == "exceptions-differ");
      CHECK(mentions(report["diagnoses"], "on in the new build only"));
    }
  }
  CHECK(mentions(builder.work.report("new.elf old.elf")["diagnoses"], "on in the old build only"));
}

TEST_CASE("new destructors are no change of exceptions, even as the program's first") {
  const Builder builder(
      program("#include <mutex>\nstd::mutex lock; void (*volatile hook)(int) = [](int) {};",
              "LOCK; hook(n + $);", 4, 4));
  for (const std::string flags : {"-O2", "-O2 -g"}) {
    const std::string command = compilers()[0] + flags;
    CHECK(kinds_of(builder.compare(command + " -DLOCK=",
                                   command + " '-DLOCK=std::lock_guard<std::mutex> held(lock)'")) ==
          "");
    builder.work.must_run("readelf -S new.elf | grep gcc_except_table");
  }
}

TEST_CASE("a copy without section headers has no cause") {
  if (!has_program("llvm-objcopy")) return;
  const Builder builder(program(
      "struct Guard { int n; ~Guard() { sink = n; } }; void (*volatile hook)(int) = [](int) {};",
      "Guard guard{n * $}; hook(n + $);" + kLoop, 12, 12));
  builder.build("old", compilers()[0] + "-O2 -g -rdynamic");
  builder.work.must_run("llvm-objcopy --strip-sections old.elf bare");
  CHECK(kinds_of(builder.work.report("old.elf bare")) == "");
  CHECK(kinds_of(builder.work.report("bare old.elf")) == "");
}

TEST_CASE("hidden visibility is the only cause, stripped or not") {
  const Builder builder(
      program("__attribute__((visibility(\"default\"))) int main(int, char**);", kLoop, 12, 12));
  const std::string library = compilers()[0] + "-O2 -fPIC -shared";
  const nlohmann::json report = builder.compare(library + " -fvisibility=hidden", library);
  REQUIRE(kinds_of(report) == "visibility-differs");
  CHECK(report["diagnoses"][0]["basis"] == "recorded");
  // The twelve, main and sink.
  CHECK(mentions(report["diagnoses"], "the new build exports 14 symbols, and the old build 1."));
  builder.work.must_run("strip -o a old.elf && strip -o b new.elf");
  const nlohmann::json stripped = builder.work.report("b a");
  REQUIRE(kinds_of(stripped) == "visibility-differs");
  CHECK(stripped["diagnoses"][0]["basis"] == "inferred");
}

TEST_CASE("packed relocations are the only cause, and packing saves as told") {
  if (!has_program("ld.lld")) return;
  const Builder builder(
      "#define TEN(x) x, x, x, x, x, x, x, x, x, x\n"
      "const char* table[] = {TEN(TEN(\"a\")), TEN(TEN(0)), TEN(TEN(\"b\"))};\n"
      "int main(int argc, char**) { return *table[argc]; }\n");
  const std::string link = compilers()[0] + "-O2 -fPIE -pie -fuse-ld=lld";
  const nlohmann::json report = builder.compare(link + " -Wl,--pack-dyn-relocs=relr", link);
  REQUIRE(kinds_of(report) == "relocation-packing");
  CHECK(mentions(report["diagnoses"], "only the old build packs"));
  const nlohmann::json alone = builder.work.report("show new.elf");
  REQUIRE(kinds_of(alone) == "relocation-packing");
  check_near_rebuild(alone["diagnoses"][0]["saving"], builder.work, "new.elf", "old.elf");
  CHECK(kinds_of(builder.work.report("new.elf old.elf")) == "relocation-packing");
  CHECK(kinds_of(builder.work.report("show old.elf")) == "");
}

TEST_CASE("calls that go without saving anything point to the link that both builds have") {
  const Workspace work;
  work.write("old.cpp", program("", kLoop, 12, 12));
  work.write("new.cpp", program("", kLoop, 12, 4));
  work.must_run(
      "for n in old new; do g++ -O2 -ffunction-sections $n.cpp -Wl,-Map=$n.map -o $n.elf; done");
  const nlohmann::json report = work.report("old.elf new.elf");
  REQUIRE(kinds_of(report) == "no-gc-sections");
  CHECK(mentions(report["diagnoses"], "in both links"));
  CHECK(mentions(report["diagnoses"], "and 7 more are no longer used"));
  CHECK(report["diagnoses"][0]["advice"] == "Link with -Wl,--gc-sections.");
  CHECK(kinds_of(work.report("new.elf old.elf")) == "");
}

TEST_CASE("RTTI is the only cause, and -fno-rtti saves as told") {
  const Builder builder(program("struct Base { virtual int get() = 0; }; Base* volatile kept;",
                                "struct Derived$ : Base { int get() override { return $; } }; "
                                "static Derived$ one; kept = &one; sink = kept->get() + n;",
                                24, 24));
  for (const std::string& compiler : compilers()) {
    for (const std::string flags : {"-O2", "-O2 -g -fno-pie -no-pie"}) {
      INFO(compiler, flags);
      const nlohmann::json report =
          builder.compare(compiler + flags + " -fno-rtti", compiler + flags);
      REQUIRE(kinds_of(report) == "rtti-differs");
      check_near_rebuild(report["diagnoses"][0]["saving"], builder.work, "new.elf", "old.elf");
    }
  }
}

TEST_CASE("a link that keeps unused code is the only cause, and removing it saves as told") {
  const Builder builder(program("", kLoop, 40, 4));
  const std::string good = compilers()[0] + "-O2";
  for (const std::string bad : {"g++ -O2 -ffunction-sections", "g++ -O2 -Wl,--gc-sections"}) {
    INFO(bad);
    const nlohmann::json report = builder.compare(good, bad);
    REQUIRE(kinds_of(report) == "no-gc-sections");
    check_near_rebuild(report["diagnoses"][0]["saving"], builder.work, "new.elf", "old.elf");
    CHECK(kinds_of(builder.work.report("show new.elf")) == "no-gc-sections");
    const nlohmann::json& advice = report["diagnoses"][0]["advice"];
    for (const char* flag : {"-ffunction-sections", "--gc-sections"}) {
      CHECK(mentions(advice, flag) != mentions(bad, flag));
    }
    CHECK(mentions(builder.work.report("new.elf old.elf")["diagnoses"], "in the old link only"));
    CHECK(kinds_of(builder.work.report("show old.elf")) == "");
    builder.work.must_run("cp old.elf old-alone && cp new.elf new-alone");
    CHECK(kinds_of(builder.work.report("old-alone new-alone")) == "no-gc-sections");
  }
  builder.build("new", "g++ -O2 -ffunction-sections");
  CHECK(kinds_of(builder.work.report("old.map new.map")) == "no-gc-sections");
}

TEST_CASE("identical functions are the only cause, and folding saves as told") {
  if (!has_program("ld.lld")) return;
  const Builder builder(program(
      "", "for (int i = 0; i < n; ++i) { sink = sink / 7 + i; if (sink > 99) sink = n; }", 24, 24));
  for (const std::string& compiler : compilers()) {
    INFO(compiler);
    const std::string link = compiler + "-O1 -fuse-ld=lld";
    const nlohmann::json report = builder.compare(link + " -Wl,--icf=all", link);
    REQUIRE(kinds_of(report) == "foldable-code");
    check_near_rebuild(report["diagnoses"][0]["saving"], builder.work, "new.elf", "old.elf");
    CHECK(mentions(report["diagnoses"], "the old build folds 23 copies"));
    CHECK(mentions(builder.work.report("new.elf old.elf")["diagnoses"], "the new build folds 23"));
    CHECK(kinds_of(builder.work.report("show new.elf")) == "foldable-code");
    CHECK(kinds_of(builder.work.report("show old.elf")) == "");
  }
}

TEST_CASE("assertions in one build alone are a change of logging") {
  const Builder builder(program("#include <assert.h>", "assert(n < $ * 100); sink = n * $;", 6, 6));
  const nlohmann::json report =
      builder.compare(compilers()[0] + "-O2 -DNDEBUG", compilers()[0] + "-O2");
  CHECK(kinds_of(report) == "logging-differs");
  CHECK(mentions(report["diagnoses"], "-DNDEBUG"));
}

TEST_CASE("a few bytes that push the file over a page are page rounding") {
  const Builder builder(
      "extern const char table[SIZE] = {1};\n"
      "int main(int argc, char**) { return table[argc]; }\n");
  const auto build = [&](const std::string& name, int size) {
    builder.build(name, fmt::format("{} -O2 -DSIZE={}", compilers()[0], size));
    return std::stoi(
        builder.work.must_run("strip -o stripped " + name + ".elf; stat -c %s stripped"));
  };
  const int smallest = build("old", 16);
  int fits = 16;
  int overflows = 16 + 8192;
  while (overflows - fits > 256) {
    const int middle = (fits + overflows) / 2;
    (build("new", middle) - smallest < 2048 ? fits : overflows) = middle;
  }
  const int step = build("new", overflows) - build("old", fits);
  REQUIRE(step == 4096);
  const nlohmann::json report = builder.work.report("old.elf new.elf");
  CHECK(kinds_of(report) == "page-rounding");
  CHECK(mentions(report["diagnoses"], "grew by 4,096 bytes, exactly 1 page"));
  CHECK(report["diagnoses"][0]["evidence"][0]["bytes"] == step - (overflows - fits));
}

TEST_CASE("each linker accepts the advice on page rounding") {
  const Builder builder("int main() {}\n");
  for (const std::string linker : {"bfd", "gold", "lld", "mold"}) {
    if (!has_program("ld." + linker)) continue;
    INFO(linker);
    const std::string command = "g++ -Os -fuse-ld=" + linker + " -Wl,-z,max-page-size=";
    builder.build("old", command + "65536,-z,common-page-size=65536" +
                             (linker == "gold" ? "" : ",-z,separate-code"));
    builder.build("new", command + "4096");
    int tried = 0;
    for (const std::string pair : {"old.elf new.elf", "new.elf old.elf"}) {
      const nlohmann::json report = builder.work.report(pair + " --measure stripped");
      REQUIRE(kinds_of(report) == "page-rounding");
      const auto advice = report["diagnoses"][0]["advice"].get<std::string>();
      const std::size_t start = advice.find("-Wl,");
      if (start == std::string::npos) continue;
      const std::string option = advice.substr(start, advice.find_first_of(" .", start) - start);
      // Linkers only warn of a -z that they do not know.
      builder.build("advised", fmt::format("{}4096 -Wl,--fatal-warnings {}", command, option));
      ++tried;
    }
    CHECK(tried > 0);
  }
}

TEST_CASE("longer functions, more data and more functions raise no diagnosis") {
  const Workspace work;
  work.write("old.cpp", program("", kLoop, 8, 8));
  work.write("new.cpp", program("extern const int table[2000] = {1};",
                                kLoop + "sink = table[n * $]; sink = sink * $;", 14, 12));
  std::vector<std::string> commands = {"g++ -O2", "g++ -Os -g"};
  for (const std::string& compiler : compilers()) commands.push_back(compiler + "-Os");
  for (const std::string& command : commands) {
    INFO(command);
    work.must_run("for n in old new; do " + command + " $n.cpp -Wl,-Map=$n.map -o $n.elf; done");
    CHECK(kinds_of(work.report("old.elf new.elf")) == "");
    CHECK(kinds_of(work.report("new.elf new.elf")) == "");
  }
}

}  // namespace sizediff::test
