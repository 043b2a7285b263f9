// The model of the link, against the linker. Symbols, archive members and operators are drawn by
// seed, from what nm and the map list, and each is taken out of a new link of the same objects: an
// empty definition comes first, so that all references go to that. $SIZEDIFF_SEED draws others.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <random>
#include <sstream>

#include "base/environment.h"
#include "explain/why/why.h"
#include "support/analysis.h"
#include "support/fixture.h"
#include "support/locations.h"
#include "support/text.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

constexpr const char* kFirmware = R"(
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
char line[200];
volatile long long count;
static int order(const void* a, const void* b) { return strcmp(a, b); }
static void leave(void) { puts("done"); }
int main(void) {
  atexit(leave);
  double x = strtod(line, 0);
  time_t now = count / (count >> 7);
  strftime(line, sizeof line, "%c", gmtime(&now));
  qsort(realloc(calloc(rand(), 4), 80), 20, 4, order);
  sscanf(strtok(line, ","), "%lf", &x);
  return snprintf(line, sizeof line, "%f", pow(sin(x), atan2f(x, 2)) / x);
}
)";

constexpr const char* kTool = R"(
#include <cstdio>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <system_error>
#include <unordered_map>
struct Shape { virtual ~Shape() = default; virtual int sides() const = 0; };
struct Square : Shape { int sides() const override { return 4; } };
Shape* volatile shape = new Square;
int main(int argc, char** argv) {
  static std::map<std::string, int> names;
  std::unordered_map<std::string, int> hashed;
  try {
    for (int i = 0; i < argc; ++i) hashed[argv[i]] = names[argv[i]] += std::stoi(argv[i]);
    if (dynamic_cast<Square*>(shape) == nullptr) throw std::system_error(argc, std::system_category());
  } catch (const std::logic_error& error) {
    std::puts(error.what());
  }
  return std::random_device()() + hashed.size();
}
)";

struct Program {
  // What the names of its binutils start with.
  std::string tools;
  std::string compile;
  // The driver with its flags, and its inputs.
  std::string driver;
  std::string inputs;
  // The fixture's objects; empty for the others.
  std::string fixture;
};

Program firmware(const std::string& flags) {
  const std::string driver =
      "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb --specs=nosys.specs " + flags;
  return {"arm-none-eabi-", driver + " -Os -ffunction-sections -fdata-sections -c firmware.c",
          driver, "firmware.o -lm"};
}

Program tool(const std::string& tools, const std::string& flags) {
  return {tools, tools + "g++ -O1 -ffunction-sections -fdata-sections -c tool.cpp",
          fmt::format("{}g++ {} -Wl,--gc-sections", tools, flags), "tool.o"};
}

Program fixture() {
  const std::string objects = op_selective_fixture().objects;
  return {
      "", fmt::format("cp {}/*.[ao] .", shell_quoted(objects)), "g++ -Wl,--gc-sections,--as-needed",
      "model.cpp.o linux.cpp.o register_kernels.cpp.o libportable_kernels.a libexecutorch_core.a",
      objects};
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

struct Draw {
  std::string name;
  std::int64_t saved = 0;
};

class Trial {
 public:
  explicit Trial(Program program) : program_(std::move(program)) {
    work_.write("firmware.c", kFirmware);
    work_.write("tool.cpp", kTool);
    work_.must_run(program_.compile);
    size_ = link({}, "app").value();
    members_ =
        lines_of(work_.must_run(R"(sed '/^Discarded/q' app.map | grep -oE '^[^ ]+\.a\([^)]+\)')"));
    for (const std::string& line :
         lines_of(work_.must_run(program_.tools + "nm -gS --defined-only app.elf"))) {
      const std::vector<std::string> words = words_of(line);
      if (words.size() == 4) address_of_[words[3]] = words[0];
    }
  }

  Ledger analyse(const Detail& detail) const {
    return ledger_of({work_.path("app.elf"), work_.path("app.map")}, detail);
  }

  // Nothing where the member has left no symbol in the build, or the link then fails.
  std::optional<Draw> draw(SubjectKind kind, std::mt19937& random) const {
    if (kind == SubjectKind::Operator) return draw_operator(random);
    const std::string member = members_[random() % members_.size()];
    const std::size_t open = member.rfind('(');
    std::vector<std::string> all;
    std::vector<std::string> strong;
    std::vector<std::string> linked;
    for (const std::string& line : lines_of(work_.must_run(
             fmt::format("{0}ar p {1} {2} > member.o && {0}nm -g --defined-only member.o",
                         program_.tools, shell_quoted(member.substr(0, open)),
                         member.substr(open + 1, member.size() - open - 2))))) {
      const std::vector<std::string> words = words_of(line);
      // Each object has its own copy of the pointers that unwind tables go through.
      if (words[2].starts_with("DW.ref.")) continue;
      all.push_back(words[2]);
      if (words[1].find_first_of("WVu") == std::string::npos) strong.push_back(words[2]);
      if (address_of_.contains(words[2])) linked.push_back(words[2]);
    }
    if (linked.empty()) return std::nullopt;
    if (kind == SubjectKind::Object) {
      std::optional<std::int64_t> size = link(strong);
      // What others still need of its weak symbols they have no copy of.
      if (size && has(work_.read("cut.map"), member)) size = link(all);
      return saving_of(member.substr(member.rfind('/') + 1), size);
    }
    const std::string name = linked[random() % linked.size()];
    std::erase_if(linked,
                  [&](const auto& it) { return address_of_.at(it) != address_of_.at(name); });
    return saving_of(name, link(linked));
  }

 private:
  std::optional<Draw> saving_of(const std::string& name, std::optional<std::int64_t> size) const {
    return size ? std::optional(Draw{name, size_ - *size}) : std::nullopt;
  }

  std::optional<Draw> draw_operator(std::mt19937& random) const {
    const std::vector<std::string> names = {"add", "argmax", "clamp", "div",  "embedding", "gelu",
                                            "mm",  "mul",    "neg",   "relu", "sub"};
    const std::string& name = names[random() % names.size()];
    work_.must_run(fmt::format(
        "grep -v SELECTED_{0}_out {1}/selected_operators.h > selected_operators.h && here=$PWD && "
        "(cd {2} && $(sed \"s#-I. #-I. -I$here #\" {1}/flags) -c kernels/register_kernels.cpp -o "
        "$here/register_kernels.cpp.o)",
        name, shell_quoted(program_.fixture), shell_quoted(source_path("fixtures"))));
    const std::optional<std::int64_t> size = link({});
    work_.must_run(program_.compile);
    return saving_of("aten::" + name + ".out", size);
  }

  // Text and data, by `size`.
  std::optional<std::int64_t> link(const std::vector<std::string>& without,
                                   const std::string& name = "cut") const {
    std::string empty = ".section .note.GNU-stack,\"\"\n.section .text.empty,\"axR\"\n.balign 16\n";
    // GNU ld 2.44 does not let Thumb code call a label that has no type.
    const char* type = program_.tools.starts_with("arm-") ? ".thumb\n.thumb_func\n" : "";
    for (const std::string& symbol : without)
      empty += fmt::format(".globl {0}\n.hidden {0}\n{1}{0}:\n", symbol, type);
    work_.write("empty.s", empty);
    const Outcome outcome = work_.run(fmt::format(
        "{0} -c empty.s && {0} -Wl,-z,muldefs,-Map={3}.map empty.o {1} -o {3}.elf >&2 && "
        "{2}size {3}.elf | awk 'NR == 2 {{print $1 + $2}}'",
        program_.driver, program_.inputs, program_.tools, name));
    return outcome.status == 0 ? std::optional(std::stoll(outcome.out)) : std::nullopt;
  }

  const Program program_;
  const Workspace work_;
  std::int64_t size_ = 0;
  // "path/libx.a(y.o)".
  std::vector<std::string> members_;
  std::map<std::string, std::string> address_of_;
};

std::int64_t promised(const Ledger& ledger, const std::string& name) {
  const std::vector<Subject> subjects =
      find_subjects(ledger, name, built_in_rules(), Measure::Load);
  REQUIRE_MESSAGE(!subjects.empty(), name);
  return explain_why(ledger, subjects[0], Measure::Load, 0).retained.value();
}

TEST_CASE("of fifty symbols, members and operators, the model says what a relink saves") {
  if (!can_build_for("cortex-m4") || !can_build_for("aarch64")) return;
  const std::string seed = environment({"SIZEDIFF_SEED"});
  std::mt19937 random(seed.empty() ? 1 : std::stoul(seed));
  int near = 0;
  std::string table;
  for (const Program& program :
       {firmware("-Wl,--gc-sections"), firmware("--specs=nano.specs -u _printf_float"),
        tool("", "-static-libstdc++ -static-libgcc"),
        tool("aarch64-linux-gnu-", "-static -mno-fix-cortex-a53-843419"), fixture()}) {
    const Trial trial(program);
    const Ledger ledger = trial.analyse({});
    const std::array kinds = {SubjectKind::Symbol, SubjectKind::Object, SubjectKind::Operator};
    for (int i = 0, tries = 0; i < 10; ++tries) {
      REQUIRE(tries < 100);
      const std::optional<Draw> draw =
          trial.draw(kinds[i % (program.fixture.empty() ? 2 : 3)], random);
      if (!draw) continue;
      ++i;
      const std::int64_t bytes = promised(ledger, draw->name);
      const bool is_near =
          std::abs(bytes - draw->saved) <= std::max<std::int64_t>(64, draw->saved / 20);
      near += is_near ? 1 : 0;
      const std::string line = fmt::format("{:>4} {:>7} of {:>7}  {}\n", is_near ? "" : "miss",
                                           bytes, draw->saved, draw->name);
      table += line;
      CHECK_MESSAGE(bytes - draw->saved <= std::max<std::int64_t>(64, draw->saved / 10), line);
    }
  }
  if (!seed.empty()) MESSAGE(table, near, " of 50 are near");
  CHECK_MESSAGE(near >= 48, table);
}

}  // namespace
}  // namespace sizediff::test
