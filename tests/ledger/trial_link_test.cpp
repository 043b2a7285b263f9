// Objects are traced through their relocations. A real linker is the judge: each function must have
// the labels in an archive that it has in the program which is linked from the same objects.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <set>

#include "attribute/operator_seeds.h"
#include "ledger/dimension.h"
#include "support/analysis.h"
#include "support/fixture.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

Ledger ledger_without_dwarf(const std::string& path) {
  return ledger_of({path}, {.debug_info = false});
}

// The bytes of the operators' code, by function and label.
std::map<std::string, std::int64_t> labelled_code(const Ledger& ledger) {
  std::map<std::string, std::int64_t> bytes;
  for (const Piece& piece : ledger.pieces) {
    const Label& label = ledger.labels[piece.label];
    if (piece.content != Content::Code || !is_named(label.op)) continue;
    bytes[fmt::format("{}: {} {} {}", ledger.texts[ledger.owners[piece.owner].name],
                      ledger.texts[label.op], instantiation_label(ledger, label),
                      name_of(label.role))] += piece.size;
  }
  return bytes;
}

std::map<std::string, std::uint64_t> fingerprints_of(const Ledger& ledger) {
  std::map<std::string, std::uint64_t> prints;
  for (const Owner& owner : ledger.owners) {
    if (is_symbol(owner)) prints[std::string(ledger.texts[owner.name])] += owner.fingerprint;
  }
  return prints;
}

void check_against_linker(const std::string& target, const std::string& settings) {
  if (!is_built_to_decode(target) || !can_build_for(target)) return;
  if (settings.find("clang") != std::string::npos && !has_program("clang++")) return;
  INFO(target, " ", settings);
  const FixtureBuild build = build_fixture(
      fmt::format("TARGET={} OPERATORS='embedding.out mm.out mul.out' {}", target, settings),
      "LDFLAGS=-Wl,--no-relax");
  const Workspace workspace;
  const std::string all = shell_quoted(build.objects) + "/*.o";
  workspace.must_run(fmt::format("ar rcS all.a {0} && ar rcS reversed.a $(ls -r {0})", all));
  const Ledger archive = ledger_without_dwarf(workspace.path("all.a"));
  CHECK(archive.provenance.warnings.empty());

  std::map<std::string, std::int64_t> unlinked = labelled_code(archive);
  std::int64_t whole = 0;
  std::int64_t alike = 0;
  std::string differences;
  for (const auto& [row, bytes] : labelled_code(ledger_without_dwarf(build.elf))) {
    // The compiler's own routines are in no object of the fixture.
    if (row.starts_with("__")) continue;
    whole += bytes;
    alike += std::min(bytes, unlinked[row]);
    if (unlinked[row] < bytes) differences += fmt::format("{} {} {}\n", bytes, unlinked[row], row);
  }
  INFO(differences);
  CHECK(whole > 2000);
  CHECK(alike * 100 >= whole * 98);

  // Where its sections are put is no part of what a function or a table is.
  const auto reversed = fingerprints_of(ledger_without_dwarf(workspace.path("reversed.a")));
  std::string changed;
  for (const auto& [name, print] : fingerprints_of(archive)) {
    if (reversed.at(name) != print) changed += name + "\n";
  }
  CHECK(changed == "");
}

std::set<std::string> copies_in(const Ledger& ledger) {
  std::set<std::string> names;
  for (const Piece& piece : ledger.pieces) {
    if (piece.copy_of == kNoIndex) continue;
    for (const Index owner : {piece.owner, piece.copy_of}) {
      names.emplace(ledger.texts[ledger.owners[owner].name]);
    }
  }
  return names;
}

}  // namespace

TEST_CASE("an archive's code has the labels that it has once it is linked") {
  check_against_linker("host", "OPT=-O2");
  check_against_linker("host", "OPT=-O2 SECTIONS= CXXFLAGS='-fPIC -fno-plt'");
  check_against_linker("aarch64", "COMPILER=clang OPT=-Oz CXXFLAGS=-fPIC");
  check_against_linker("aarch64", "OPT=-O2 CXXFLAGS=-fpic");
  check_against_linker("cortex-m0", "");
  check_against_linker("cortex-m4", "SECTIONS= CXXFLAGS=-fPIC");
  check_against_linker("cortex-m4", "OPT=-O2 CXXFLAGS=-mslow-flash-data");
  check_against_linker("cortex-a7", "COMPILER=clang OPT=-O2 CXXFLAGS=-fPIC");
  check_against_linker("rv64", "");
}

TEST_CASE("functions of an object are copies only if they refer to the same") {
  const Workspace workspace;
  workspace.write("a.c", R"(
    extern int outside[8];
    int first(int), second(int);
    int same_a(int x) { return first(x + outside[1]) * 77; }
    int same_b(int x) { return first(x + outside[1]) * 77; }
    int other_callee(int x) { return second(x + outside[1]) * 77; }
    int other_element(int x) { return first(x + outside[2]) * 77; }
    int one_number(int x) { return first(x) ^ 0x12345678; }
    int another_number(int x) { return first(x) ^ 0x12355679; }
    __thread int own_a, own_b;
    int of_thread_a(int x) { return first(own_a) * 77; }
    int of_thread_b(int x) { return first(own_b) * 77; }
  )");
  for (const std::string target : {"host", "aarch64", "cortex-m4", "rv64"}) {
    if (!is_built_to_decode(target) || !can_build_for(target)) continue;
    for (const char* flags : {"-fno-pic", "-fpic", "-fPIC"}) {
      INFO(target, " ", std::string(flags));
      workspace.must_run(
          fmt::format("{}gcc -O1 -fdata-sections {} -c a.c", tool_prefix(target), flags));
      CHECK(copies_in(ledger_without_dwarf(workspace.path("a.o"))) ==
            std::set<std::string>{"same_a", "same_b"});
    }
  }
}

TEST_CASE("a call in an archive is followed further than its branch could reach") {
  if (!can_build_for("cortex-m4")) return;
  const Workspace workspace;
  workspace.write("a.c", "void far_away(void); int near(int x) { far_away(); return x; }");
  workspace.write("b.c", "char space[40 << 20];");
  workspace.write("c.c", "void far_away(void) {}");
  workspace.must_run(
      "arm-none-eabi-gcc -mcpu=cortex-m4 -O1 -c a.c b.c c.c && ar rc x.a a.o b.o c.o");
  const Ledger ledger = ledger_without_dwarf(workspace.path("x.a"));
  REQUIRE(ledger.references.size() == 1);
  CHECK(ledger.references[0].kind == ReferenceKind::Call);
  CHECK(ledger.texts[ledger.owners[ledger.references[0].to_owner].name] == "far_away");
}

TEST_CASE("an archive with members for several processors is not looked into, and says so") {
  if (!can_build_for("aarch64")) return;
  const Workspace workspace;
  workspace.write("a.c", "int twice(int x) { return 2 * x; }");
  workspace.must_run("gcc -c a.c && aarch64-linux-gnu-gcc -c a.c -o b.o && ar rcS x.a a.o b.o");
  const Provenance build = ledger_without_dwarf(workspace.path("x.a")).provenance;
  CHECK_FALSE(build.detail.code);
  REQUIRE(build.warnings.size() == 1);
  CHECK(build.warnings[0].text.find("has members for several processors") != std::string::npos);
}

}  // namespace sizediff::test
