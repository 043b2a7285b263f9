// A stored snapshot serves as a baseline only as long as a new build's keys and fingerprints are
// made as its own were. Both of these are of the same build of the fixture.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ledger/snapshot.h"
#include "support/analysis.h"
#include "support/fixture.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

Ledger stored(int version) {
  return read_snapshot(
      InputFile::open(source_path(fmt::format("tests/snapshots/version-{}.snapshot", version))));
}

const Owner& owner_called(const Ledger& ledger, std::string_view part) {
  const auto found = std::find_if(ledger.owners.begin(), ledger.owners.end(), [&](const Owner& it) {
    return is_symbol(it) && ledger.texts[it.name].find(part) != std::string_view::npos;
  });
  REQUIRE(found != ledger.owners.end());
  return *found;
}

std::multiset<std::uint64_t> hashes_of(const Ledger& ledger) {
  std::multiset<std::uint64_t> hashes;
  for (const Owner& owner : ledger.owners) hashes.insert({owner.key, owner.fingerprint});
  for (const Piece& piece : ledger.pieces) hashes.insert(piece.fingerprint);
  hashes.erase(0);
  return hashes;
}

TEST_CASE("snapshots of both formats have the keys and fingerprints of a new build") {
  CHECK(hashes_of(stored(1)) == hashes_of(stored(2)));
  if (!can_build_for("cortex-m4")) return;
  const FixtureBuild build = build_fixture("TARGET=cortex-m4 OPERATORS=relu.out");
  const Ledger fresh = ledger_of({build.elf});
  const Ledger old = stored(1);
  CHECK(owner_called(old, "kModel").key == owner_called(fresh, "kModel").key);
  CHECK(owner_called(old, "kModel").fingerprint == owner_called(fresh, "kModel").fingerprint);
  if (old.provenance.toolchains != fresh.provenance.toolchains) {
    return report_skipped("the stored snapshots are of another Arm compiler's code");
  }
  CHECK(hashes_of(old) == hashes_of(fresh));
}

// As the fixture's source and its map have them.
TEST_CASE("format 2 has each symbol's input section and binding, and both have the roots") {
  const Ledger ledger = stored(2);
  const Owner& model = owner_called(ledger, "kModel");
  CHECK(ledger.texts[ledger.input_sections.at(model.input_section).name] == ".rodata");
  CHECK(model.binding == Binding::Local);
  CHECK(owner_called(ledger, "reset_handler").binding == Binding::Global);
  for (const int version : {1, 2}) {
    const Ledger build = stored(version);
    CHECK(owner_called(build, "reset_handler").root == Root::Entry);
    CHECK(owner_called(build, "_GLOBAL__sub_I_").root == Root::Initializer);
    CHECK(owner_called(build, "vector_table").root == Root::VectorTable);
  }
}

}  // namespace
}  // namespace sizediff::test
