#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/workspace.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;

bool has(const Json& text, const std::string& words) {
  return text.get<std::string>().find(words) != std::string::npos;
}

// Builds `source` as old.elf and, with NEW defined, as new.elf.
void build_pair(const Workspace& work, const std::string& source, const std::string& flags) {
  work.must_run(fmt::format(
      "b() {{ arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -Os -g -ffunction-sections -fdata-sections "
      "{} {} $2 -Wl,--gc-sections,-Map=$1.map -o $1.elf; }}; b old && b new -DNEW",
      source, flags));
}

TEST_CASE("software doubles are put down to their line, through inlining, LTO and a snapshot") {
  if (!has_program("arm-none-eabi-gcc")) return;
  const Workspace work;
  work.write("scale.h", R"(static inline float scale(unsigned raw) {
#ifdef NEW
  return raw * 3.3 / 4095.0 - 0.76;
#endif
  return raw * 3.3f / 4095.0f - 0.76f;
})");
  work.write("a.c", R"(#include "scale.h"
volatile unsigned adc; volatile float out;
__attribute__((used)) void _start(void) { for (;;) out = scale(adc); })");
  for (const std::string flags : {"", "-flto", "-gdwarf-4 -gz"}) {
    build_pair(work, "a.c", flags + " -mfloat-abi=hard -mfpu=fpv4-sp-d16 -nostdlib -lgcc");
    work.must_run(
        "cp old.elf was.elf; cp new.elf is.elf; sizediff snapshot new.elf -o new.snapshot");
    for (const char* pair : {"old.elf new.elf", "was.elf is.elf", "old.elf new.snapshot"}) {
      const Json finding = work.report(pair)["findings"][0];
      INFO(flags, " ", pair, " ", finding.dump());
      CHECK(has(finding["summary"], "in _start (scale.h:3) brings in"));
      CHECK(finding["evidence"][0].value("location", "") == "scale.h:3");
      CHECK(has(finding.value("advice", ""), "f suffix"));
    }
  }
  const Json warnings = work.report("was.elf is.elf")["warnings"];
  REQUIRE(warnings.size() == 1);
  CHECK(has(warnings[0], "Neither build has a linker map"));
}

TEST_CASE("the RAM that a static destructor costs is put down to the object's line") {
  if (!has_program("arm-none-eabi-gcc")) return;
  const Workspace work;
  work.write("a.cpp", R"(volatile int v;
#ifdef NEW
struct Lock { ~Lock() { v = 0; } };
static Lock lock;
#endif
int main() { for (;;) v = v + 1; })");
  build_pair(work, "a.cpp", "-fno-exceptions --specs=nano.specs --specs=nosys.specs");
  const Json finding = work.report("old.elf new.elf --measure ram")["findings"][0];
  INFO(finding.dump());
  CHECK(has(finding["summary"], "static objects"));
  CHECK(finding["evidence"][0].value("location", "") == "a.cpp:4");
  CHECK(has(finding.value("advice", ""), "destructor"));
}

TEST_CASE("what a standard container links is put down to the user's line, not to its header") {
  const Workspace work;
  work.write("a.cpp", R"(#include <vector>
volatile int v;
int main() {
#ifdef NEW
  std::vector<int> all; for (int i = 0; i < v; ++i) all.push_back(+v); return all.size();
#endif
})");
  work.must_run(
      "b() { g++ -O2 -g a.cpp $2 -static-libstdc++ -Wl,--gc-sections,-Map=$1.map -o $1.elf; }; "
      "b old && b new -DNEW");
  const Json finding = work.report("old.elf new.elf")["findings"][0];
  INFO(finding.dump());
  CHECK(finding["kind"] == "library-added");
  CHECK(has(finding["summary"], "in main (a.cpp:5) brings in"));
}

}  // namespace
}  // namespace sizediff::test
