#include "explain/why/starts.h"

#include "explain/retention.h"
#include "explain/why/map_record.h"

namespace sizediff {

std::vector<Start> starts_of(const ReferenceGraph& graph) {
  const Ledger& ledger = graph.ledger();
  const std::array by_root = {
      Start::None,    Start::Entry,       Start::Initializer,         Start::Exported,
      Start::Handler, Start::VectorTable, Start::InitializerOrHandler};
  std::vector<Start> starts(ledger.owners.size(), Start::None);
  for (const Index root : lasting_roots(graph)) {
    starts[root] = by_root[static_cast<std::size_t>(ledger.owners[root].root)];
  }
  for (const Index owner : forced_symbols(ledger)) {
    if (starts[owner] == Start::None) starts[owner] = Start::Forced;
  }
  return starts;
}

}  // namespace sizediff
