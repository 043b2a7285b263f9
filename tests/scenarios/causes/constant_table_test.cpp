// Operators that are registered by a table in the data, with no code that fills it.
#include <fmt/format.h>

#include "scenarios/causes/rebuilds.h"

namespace sizediff::test {
namespace {

constexpr std::string_view kProgram = R"(
#define KERNEL(name) int name(int i) { static const char data[4000] = {__LINE__}; return data[i]; }
namespace torch::executor::native {
KERNEL(add_out)
KERNEL(mul_out)
KERNEL(neg_out)
}
using namespace torch::executor::native;
struct { const char* name; int (*run)(int); } table[] = {
#ifndef NO_add
  {"aten::add.out", add_out},
#endif
  {"aten::mul.out", mul_out},
#ifndef NO_neg
  {"aten::neg.out", neg_out},
#endif
};
int main(int count, char**) { return table[count].run(count); }
)";

void link(const Workspace& work, const std::string& without) {
  work.write("app.cpp", kProgram);
  work.must_run(
      fmt::format("g++ -std=c++17 -O1 -ffunction-sections -fdata-sections -DNO_{0} "
                  "app.cpp -Wl,--gc-sections -Wl,-Map={0}.map -o {0}.elf",
                  without));
}

}  // namespace

TEST_CASE("an operator in a constant table retains its own kernel, wherever its entry is") {
  const Workspace work;
  link(work, "none");
  for (const std::string op : {"add", "neg"}) {
    INFO(op);
    link(work, op);
    const nlohmann::json why = work.report(fmt::format("why none.elf aten::{}.out", op));
    check_near_rebuild(why["retained"], work, "none.elf", op + ".elf");
    CHECK(!mentions(why["chains"], op == "add" ? "aten::neg.out" : "aten::add.out"));
    CHECK(!mentions(why["chains"], "aten::mul.out"));
    work.write("list.txt",
               op == "add" ? "aten::mul.out\naten::neg.out\n" : "aten::add.out\naten::mul.out\n");
    const nlohmann::json selection = work.report("selection none.elf list.txt");
    check_near_rebuild(selection["saving"], work, "none.elf", op + ".elf");
  }
}

TEST_CASE("another build's map is refused even where the comparison would set it aside") {
  const Workspace work;
  link(work, "none");
  link(work, "add");
  const Outcome outcome = work.run("cp add.elf bare && sizediff none.elf bare --old-map add.map");
  CHECK(outcome.status == 2);
  CHECK(outcome.err.find("add.map does not belong to none.elf") != std::string::npos);
}

TEST_CASE("a file that is compared with a map alone keeps its size on disk") {
  const Workspace work;
  link(work, "none");
  const nlohmann::json report = work.report("none.elf none.map");
  CHECK(report["old"]["totals"]["file"] == work.read("none.elf").size());
  CHECK(report["new"]["totals"]["file"].is_null());
}

}  // namespace sizediff::test
