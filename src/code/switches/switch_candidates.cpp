#include "code/switches/switch_candidates.h"

#include <algorithm>

namespace sizediff {
namespace {

// It keeps the numbers of switches within 16 bits, and the time within reason.
constexpr std::size_t kMostCandidates = 600;

const DtypeEnum* enum_of_width(const Rulebook& rulebook, unsigned width) {
  for (const Runtime& runtime : rulebook.runtimes()) {
    if (runtime.dtypes.fits(width)) return &runtime.dtypes;
  }
  return nullptr;
}

}  // namespace

// Nearly every value is compared with something. A dtype switch has a table, or sends some values
// straight to an error path, or else compares a field several times.
std::vector<Candidate> find_candidates(const FunctionView& function,
                                       std::span<const BlockFacts> facts) {
  struct Test {
    Value unknown;
    Index rank;
    bool narrow;
    bool telling;
    bool in_error_path;
  };
  const Values& values = function.values;
  thread_local std::vector<Test> tests;
  tests.clear();
  for (const Index b : function.graph.order()) {
    const Decision& decision = function.seen.decisions[b];
    const Index rank = function.graph[b].rank;
    const bool error = facts[b].error;
    if (decision.table_index != Value::None) {
      tests.push_back({decision.table_index, rank, decision.narrow_index, !error, error});
    } else if (decision.condition != Value::None &&
               values.source(decision.condition) != decision.condition) {
      const std::span<const Edge> edges = function.graph.edges(b);
      const bool fails =
          std::any_of(edges.begin(), edges.end(), [&](const Edge& e) { return facts[e.to].error; });
      tests.push_back({values.source(decision.condition), rank,
                       values.is_narrow(decision.condition), fails && !error, error});
    }
  }
  std::sort(tests.begin(), tests.end(), [](const Test& a, const Test& b) {
    return a.unknown != b.unknown ? a.unknown < b.unknown : a.rank < b.rank;
  });

  std::vector<Candidate> candidates;
  for (auto first = tests.begin(); first != tests.end() && candidates.size() < kMostCandidates;) {
    const Value unknown = first->unknown;
    const auto end =
        std::find_if(first, tests.end(), [&](const Test& t) { return t.unknown != unknown; });
    const bool narrow = std::any_of(first, end, [](const Test& t) { return t.narrow; });
    const unsigned width = narrow ? 1 : values.loaded_size(unknown);
    const bool telling = std::any_of(first, end, [](const Test& t) { return t.telling; });
    // Tests in error paths only tell the values that fail from one another.
    const bool repeated =
        std::count_if(first, end, [](const Test& t) { return !t.in_error_path; }) >= 2;
    const bool likely = telling ? width != 0 || repeated : repeated && width != 0;
    if (const DtypeEnum* dtypes =
            likely ? enum_of_width(function.surroundings.rulebook, width) : nullptr) {
      Candidate& candidate = candidates.emplace_back(Candidate{unknown, width, dtypes});
      for (; first != end; ++first) candidate.tests.push_back(function.graph.order()[first->rank]);
    }
    first = end;
  }
  return candidates;
}

}  // namespace sizediff
