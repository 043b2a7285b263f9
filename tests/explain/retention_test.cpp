#include "explain/retention.h"

#include <doctest/doctest.h>

#include <bitset>
#include <random>

#include "support/ledger_builder.h"

namespace sizediff::test {
namespace {

constexpr int kOwners = 24;
using Set = std::bitset<kOwners>;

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
    const ReferenceGraph graph(ledger);
    const std::vector<Set> dominators = dominators_of(ledger);
    for (Index cut = 0; cut < kOwners; ++cut) {
      const auto freed = Retention(graph).freed_with([&](Index piece) { return piece == cut; });
      Set actual;
      Set expected;
      for (Index i = 0; i < kOwners; ++i) {
        actual[i] = freed[i] != kStays;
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
  const ReferenceGraph graph(ledger);
  const std::vector<Index> cuts = {kStays, 0, 1, kStays, kStays, kStays, kStays};
  CHECK(Retention(graph).freed_by(cuts) ==
        std::vector<Index>{kStays, 0, 1, 0, kSeveralCuts, kStays, kStays});
}

}  // namespace sizediff::test
