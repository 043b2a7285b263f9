#include <doctest/doctest.h>

#include "diff/diff.h"
#include "support/ledger_builder.h"

namespace sizediff::test {
namespace {

using Partners = std::vector<Index>;

struct Builds {
  LedgerBuilder before;
  LedgerBuilder after;

  Diff match() { return match_builds(before.finish(), after.finish()); }
  Partners partners() { return match().old_side.owner_partner; }
};

LedgerBuilder& add_static(LedgerBuilder& build, const std::string& name, std::uint32_t size,
                          const std::string& source = "") {
  Owner& owner = build.function(name).code(size).last_owner();
  owner.binding = Binding::Local;
  owner.source = build.ledger().texts.intern(source);
  return build;
}

TEST_CASE_FIXTURE(Builds, "a function that gains static or an anonymous namespace is the same") {
  before.function("_Z3fooi").code(10).function("_Z3bari").code(50).function("baz").code(7);
  after.function("_ZN12_GLOBAL__N_13barEi").code(12).function("_ZL3fooi").code(48);
  after.function("_Z3bazv").code(9);
  CHECK(partners() == Partners{1, 0, 2});
}

TEST_CASE_FIXTURE(Builds, "a variable is the same under whichever of its names") {
  const auto add = [](LedgerBuilder& build, const char* name, const char* alias) {
    build.owner(OwnerKind::Variable, name).piece(Content::Zero, 8);
    build.ledger().aliases.push_back({0, build.ledger().texts.intern(alias)});
  };
  add(before, "__environ", "environ");
  add(after, "environ", "__environ");
  CHECK(partners() == Partners{0});
}

TEST_CASE_FIXTURE(Builds, "a function whose parameter changes is the same, but no other instance") {
  before.function("_Z3fooi").code(10).function("_Z3sumIiEvv").code(20);
  after.function("_Z3sumIlEvv").code(24).function("_Z3fool").code(14);
  CHECK(partners() == Partners{1, kNoIndex});
}

TEST_CASE_FIXTURE(Builds, "instances whose arguments differ inside parentheses are not partners") {
  before.function("_Z3runIFviEEvv").code(10);
  after.function("_Z3runIFvlEEvv").code(14);
  CHECK(partners() == Partners{kNoIndex});
}

TEST_CASE_FIXTURE(Builds, "overloads that gain static pair up by their parameters") {
  before.function("_Z3fooi").code(10).function("_Z3foof").code(50);
  after.function("_ZL3foof").code(11).function("_ZL3fooi").code(49);
  CHECK(partners() == Partners{1, 0});
}

TEST_CASE_FIXTURE(Builds, "statics of two objects that share only a name are not partners") {
  add_static(before.object("a.o"), "init", 10).object("b.o");
  add_static(after.object("a.o").object("b.o"), "init", 90);
  CHECK(partners() == Partners{kNoIndex});
}

TEST_CASE_FIXTURE(Builds, "a static that goes to another object with its caller is the same") {
  add_static(before.object("a.o"), "init", 10).function("run").code(4).calls("init").object("b.o");
  add_static(after.object("a.o").object("b.o"), "init", 90).function("run").code(4).calls("init");
  CHECK(partners() == Partners{0, 1});
}

TEST_CASE_FIXTURE(Builds, "without a map, statics of one name pair up by their sources") {
  add_static(add_static(before, "init", 10, "1/a.c"), "init", 20, "1/b.c");
  add_static(add_static(after, "init", 10, "2/b.c"), "init", 20, "2/a.c");
  add_static(before, "poll", 30, "1/old_name.c");
  add_static(after, "poll", 34, "2/new_name.c");
  CHECK(partners() == Partners{1, 0, 2});
}

TEST_CASE_FIXTURE(Builds, "renumbered variables match one by one") {
  const auto add = [](LedgerBuilder& build, const char* name, std::uint32_t size) {
    build.owner(OwnerKind::Variable, name).piece(Content::Zero, size);
  };
  add(before, "buffer.0", 64);
  add(before, "buffer.1", 16);
  add(after, "buffer.0", 500);
  add(after, "buffer.1", 64);
  add(after, "buffer.2", 16);
  const Diff diff = match();
  CHECK(diff.new_side.owner_partner == Partners{kNoIndex, 0, 1});
  CHECK(diff.new_side.match[0] != diff.new_side.match[1]);
}

TEST_CASE_FIXTURE(Builds, "what link-time optimisation makes is the partner of no one object") {
  add_static(before.object("uart.o"), "irq", 10);
  add_static(after.object("[LTO]"), "irq", 12);
  const Diff diff = match();
  CHECK(diff.old_side.object_partner == Partners{kNoIndex});
  CHECK(diff.old_side.owner_partner == Partners{0});
}

}  // namespace
}  // namespace sizediff::test
