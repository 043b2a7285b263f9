// A runtime that sizediff has never heard of, described by a rules file alone.
#include <doctest/doctest.h>

#include "scenarios/planted_source.h"

namespace sizediff::test {
namespace {

constexpr std::string_view kSource = R"(
enum Kind { kReal = 3, kByte = 5, kWord = 6, kFlag = 11 };
struct Blob { int size; Kind kind; void* data; };
volatile int last_level;
extern "C" [[gnu::noinline]] void plum_say(int level, const char* text, ...) { last_level = level + *text; }
extern "C" [[gnu::noinline, noreturn]] void plum_halt() { for (;;) last_level = 0; }

template <class T> [[gnu::always_inline]] inline void each(Blob& blob, T (*change)(T)) {
  for (int i = 0; i < blob.size; ++i) static_cast<T*>(blob.data)[i] = change(static_cast<T*>(blob.data)[i]);
}
[[gnu::noinline]] static void prepare(Blob& blob) { PLANT(1); blob.size &= 0xffff; }

namespace plum::layers {
int triple_forward(Blob& blob) {
  if (blob.size < 0) { PLANT(2); plum_say(7, "negative size"); return 1; }
  if (blob.size == 9) { PLANT(3); plum_say(1, "nine elements"); }
  prepare(blob);
  switch (blob.kind) {
    case kReal: each<float>(blob, [](float x) { return x * 3; }); return 0;
    case kByte: PLANT(4); each<signed char>(blob, [](signed char x) -> signed char { return x * 3; }); return 0;
    case kWord: each<short>(blob, [](short x) -> short { return x * 3; }); return 0;
    default: PLANT(5); plum_halt();
  }
}
}
extern "C" void plum_negate_r32(float* x) { PLANT(6); *x = -*x; }

extern "C" { float plum_limits_r32[4] = {1}; }

int (*volatile layer)(Blob&) = plum::layers::triple_forward;
void (*volatile kernel)(float*) = plum_negate_r32;
int main() { Blob blob{}; kernel(nullptr); return layer(blob); }
)";

constexpr std::string_view kRules = R"(format: 1
runtime: Plum
kernels:
  - plum::layers::(*)_forward
  - plum_(*_r32)
dtypes:
  enum: {3: float32, 5: int8, 6: int16, 11: bool}
  words: {r32: float32}
errors:
  aborts: plum_halt
  logs: {match: plum_say, error_level: 5}
groups:
  layers: {operators: "*"}
)";

struct PlumBuilds : PlantedSource {
  PlumBuilds() : PlantedSource("plum.cpp", kSource) { write("plum.yaml", kRules); }

  std::string row_by(int place, const std::string& dimensions) const {
    return row_of(place, "--rules plum.yaml --by " + dimensions);
  }
};

TEST_CASE("a rules file alone gives a made-up runtime its operators, dtype cases and error paths") {
  if (!PlantedSource::is_possible()) return;
  const PlumBuilds plum;
  CHECK(plum.row_by(1, "operator,dtype,role") == "triple [none] compute");
  CHECK(plum.row_by(2, "operator,role") == "triple error");
  CHECK(plum.row_by(3, "operator,role") == "triple compute");
  CHECK(plum.row_by(4, "operator,dtype,role") == "triple int8 compute");
  CHECK(plum.row_by(5, "operator,dtype,role") == "triple [none] error");
  CHECK(plum.row_by(6, "group,operator,dtype") == "layers negate float32");
  // A table whose name is like a kernel's.
  CHECK(plum.must_run("sizediff show 0.elf --rules plum.yaml --by operator,symbol --format csv")
            .find("[none],plum_limits_r32,16") != std::string::npos);
}

TEST_CASE("without its rules a made-up runtime has no operators and no dtypes") {
  if (!PlantedSource::is_possible()) return;
  const PlumBuilds plum;
  const auto rows = plum.report("show 0.elf --by operator,dtype")["rows"];
  REQUIRE_FALSE(rows.empty());
  for (const auto& row : rows) {
    CHECK(row["operator"].get<std::string>().starts_with('['));
    CHECK(row["dtype"].get<std::string>().starts_with('['));
  }
}

TEST_CASE("a rule that matches nothing is a warning, and a mistake is refused with its line") {
  if (!PlantedSource::is_possible()) return;
  const PlumBuilds plum;
  CHECK(plum.warnings_of("sizediff show 0.elf --rules plum.yaml").find("plum.yaml") ==
        std::string::npos);

  plum.write("idle.yaml", "kernels:\n  - pear_(*)\n");
  const Outcome idle = plum.run("sizediff show 0.elf --rules idle.yaml");
  CHECK(idle.status == 0);
  CHECK(idle.err.find("idle.yaml:2: 'pear_(*)' matches nothing") != std::string::npos);

  // What only the new build has is no idle rule.
  plum.must_run("echo 'void pear_add() {} int main() {}' | g++ -x c++ - -o pear.elf");
  CHECK(plum.warnings_of("sizediff 0.elf pear.elf --rules idle.yaml").find("idle.yaml") ==
        std::string::npos);
  CHECK(plum.run("sizediff 0.elf 0.elf --rules idle.yaml").err.find("idle.yaml:2") !=
        std::string::npos);

  plum.write("wrong.yaml", "format: 1\nkernel: pear_(*)\n");
  const Outcome wrong = plum.run("sizediff show 0.elf --rules wrong.yaml");
  CHECK(wrong.status == 2);
  CHECK(wrong.err.find("wrong.yaml:2: unknown key 'kernel'") != std::string::npos);
}

}  // namespace
}  // namespace sizediff::test
