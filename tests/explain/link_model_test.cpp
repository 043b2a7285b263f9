#include "explain/link/link_model.h"

#include <doctest/doctest.h>

#include <bitset>
#include <random>

#include "support/ledger_builder.h"

namespace sizediff::test {
namespace {

constexpr int kOwners = 24;
using Set = std::bitset<kOwners>;

LedgerBuilder& entry(LedgerBuilder& build, const std::string& object) {
  build.object(object).function("main").code(1).last_owner().root = Root::Entry;
  return build;
}

// Puts the latest owner into a new input section, or into the latest.
void place(LedgerBuilder& build, bool starts_section) {
  auto& sections = build.ledger().input_sections;
  if (starts_section) sections.emplace_back();
  build.last_owner().input_section = static_cast<Index>(sections.size() - 1);
}

void pull(LedgerBuilder& build, const std::string& member, const std::string& by,
          const std::string& symbol) {
  Object& object = build.object(member).ledger().objects.back();
  object.pulled_by = by;
  object.pulled_for = symbol;
}

std::int64_t saved(const Ledger& ledger, const Cut& cut) {
  return LinkModel(ledger).without(cut).in(Measure::Load).bytes;
}

// Each owner has one piece, and a caller before it; further calls go anywhere.
Ledger random_graph(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::vector<int>> callees(kOwners);
  for (int i = 1; i < kOwners; ++i) callees[random() % i].push_back(i);
  for (int i = 0; i < 10; ++i) callees[random() % kOwners].push_back(random() % kOwners);
  LedgerBuilder build;
  build.object("a.o");
  for (int i = 0; i < kOwners; ++i) {
    build.function(std::to_string(i)).code(10);
    for (const int callee : callees[i]) build.calls(std::to_string(callee));
  }
  build.ledger().owners[0].root = Root::Entry;
  return build.finish();
}

// By the textbook's equations: a node's dominators are itself and those of all its predecessors.
std::vector<Set> dominators_of(const Ledger& ledger) {
  std::vector<Set> dominators(kOwners, Set().set());
  dominators[0] = 1;
  for (int round = 0; round < kOwners; ++round) {
    for (const Reference& edge : ledger.references) {
      dominators[edge.to_owner] &= Set(dominators[edge.from_piece]).set(edge.to_owner);
    }
  }
  return dominators;
}

}  // namespace

TEST_CASE("what goes with one function is what it dominates") {
  for (unsigned seed = 0; seed < 50; ++seed) {
    const Ledger ledger = random_graph(seed);
    const LinkModel link(ledger);
    const std::vector<Set> dominators = dominators_of(ledger);
    for (Index cut = 0; cut < kOwners; ++cut) {
      const Saving saving = link.without({.symbols = {cut}});
      Set actual;
      Set expected;
      for (Index i = 0; i < kOwners; ++i) {
        actual[i] = saving.loses(i);
        expected[i] = dominators[i][cut];
      }
      CHECK(actual == expected);
    }
  }
}

TEST_CASE("a helper of two cuts goes with both, and code of unknown use keeps what it calls") {
  LedgerBuilder build;
  build.object("a.o").function("main").code(1).calls("a").calls("b");
  build.last_owner().root = Root::Entry;
  build.function("a").code(1).calls("only_a").calls("both").calls("also_handler");
  build.function("b").code(1).calls("both");
  build.function("only_a").code(1).function("both").code(1).function("also_handler").code(1);
  build.function("handler").code(1).calls("also_handler");
  const Ledger ledger = build.finish();
  const LinkModel link(ledger);
  constexpr Index kStays = kNoIndex;
  const std::vector<Index> cuts = {kStays, 0, 1, kStays, kStays, kStays, kStays};
  const Saving saving = link.without({.pieces = {1, 2}});
  CHECK(link.causes_of_pieces(saving, cuts) ==
        std::vector<Index>{kStays, 0, 1, 0, kSeveralCauses, kStays, kStays});
  CHECK(saving.in(Measure::Load).low == 4);
  CHECK(saving.in(Measure::Load).bytes == 4);
  CHECK(saving.in(Measure::Load).high == 5);
}

TEST_CASE("a prebuilt function goes with its input section, and one's own goes alone") {
  for (const auto& [member, alone] :
       {std::pair("libgcc.a(m.o)", 0), std::pair("libown.a(m.o)", 100)}) {
    LedgerBuilder build;
    entry(build, "a.o").calls("multiply").calls("divide");
    place(build.object(member).function("multiply").code(100), true);
    place(build.function("divide").code(20), false);
    place(build.function("unused").code(3), false);
    build.last_owner().padding = 1;
    build.ledger().objects.back().prebuilt = alone == 0;
    const Ledger ledger = build.finish();
    CHECK(saved(ledger, {.symbols = {1}}) == alone);
    CHECK(saved(ledger, {.references = {0}}) == 0);
    CHECK(saved(ledger, {.references = {0, 1}}) == 124);
  }
}

TEST_CASE("a member's initialiser goes with it, unless a discarded section has it taken") {
  for (const auto& [puller, bytes] : {std::pair("a.o", 1010), std::pair("b.o", 10)}) {
    LedgerBuilder build;
    entry(build, "a.o").calls("allocate").object("b.o");
    pull(build, "libc.a(pool.o)", puller, bytes == 10 ? "discarded" : "allocate");
    build.function("allocate").code(10).function("set_up").code(1000);
    build.last_owner().root = Root::Initializer;
    const Ledger ledger = build.finish();
    const Estimate estimate = LinkModel(ledger).without({.symbols = {1}}).in(Measure::Load);
    CHECK(estimate.bytes == bytes);
    CHECK(estimate.low == 10);
  }
}

TEST_CASE("without --gc-sections only whole members go, and what a compiler leaves out") {
  LedgerBuilder build;
  entry(build, "a.o").calls("work").calls("length");
  build.function("work").code(1).calls("global").calls("local").calls("copy").calls("print");
  build.function("global").code(10).function("local").code(100).last_owner().binding =
      Binding::Local;
  pull(build, "libc.a(string.o)", "a.o", "length");
  build.function("length").code(1000).function("copy").code(10000);
  pull(build, "libc.a(print.o)", "a.o", "print");
  build.function("print").code(100000).function("unused").code(1000000);
  build.ledger().provenance.lists_discarded = true;
  CHECK(saved(build.finish(), {.symbols = {1}}) == 1100101);
}

TEST_CASE("a personality routine stays as long as any unwind table needs it") {
  LedgerBuilder build;
  entry(build, "a.o").calls("first").calls("second");
  build.function("first").code(1).function("second").code(10);
  build.object("libstdc++.a(personality.o)").function("personality").code(100);
  build.ledger().ties = {{1, 3}, {2, 3}};
  const Ledger ledger = build.finish();
  CHECK(saved(ledger, {.symbols = {1}}) == 1);
  CHECK(saved(ledger, {.symbols = {1, 2}}) == 111);
}

}  // namespace sizediff::test
