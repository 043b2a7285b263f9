#include "explain/why/starts.h"

#include <algorithm>
#include <initializer_list>

#include "explain/retention.h"
#include "explain/why/map_record.h"

namespace sizediff {
namespace {

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) {
    return name.find(part) != std::string_view::npos;
  });
}

// The ledger calls whatever a table of either kind points to an initialiser.
enum class Table : std::uint8_t { None, Initializers, Vectors };

std::vector<Table> tables_by_section(const Ledger& ledger) {
  std::vector<Table> tables;
  tables.reserve(ledger.sections.size());
  for (const LedgerSection& section : ledger.sections) {
    const std::string_view name = ledger.texts[section.name];
    tables.push_back(
        has_any(name, {"init_array", "fini_array", ".ctors", ".dtors"})   ? Table::Initializers
        : has_any(name, {"_vector", ".vector", ".intvec", ".interrupts"}) ? Table::Vectors
                                                                          : Table::None);
  }
  return tables;
}

// A vector table is known by its section, or by its pointer to the entry point.
void mark_vector_tables(const Ledger& ledger, const std::vector<Table>& tables,
                        std::vector<Start>& starts) {
  for (const Reference& reference : ledger.references) {
    const Piece& piece = ledger.pieces[reference.from_piece];
    const Root target = ledger.owners[reference.to_owner].root;
    if (ledger.owners[piece.owner].kind == OwnerKind::Variable &&
        (target == Root::Entry ||
         (target == Root::Initializer && tables[piece.section] == Table::Vectors))) {
      starts[piece.owner] = Start::VectorTable;
    }
  }
}

// What an initialiser is that no named vector table points to.
Start usual_initializer(const Ledger& ledger, const std::vector<Table>& tables) {
  bool has_initializers = false;
  bool has_nameless_vectors = false;
  for (const Piece& piece : ledger.pieces) {
    if (piece.content > Content::Data) continue;
    has_initializers |= tables[piece.section] == Table::Initializers;
    has_nameless_vectors |=
        tables[piece.section] == Table::Vectors && !is_symbol(ledger.owners[piece.owner]);
  }
  if (!has_nameless_vectors) return Start::Initializer;
  return has_initializers ? Start::InitializerOrHandler : Start::Handler;
}

}  // namespace

std::vector<Start> starts_of(const ReferenceGraph& graph) {
  const Ledger& ledger = graph.ledger();
  const std::vector<Table> tables = tables_by_section(ledger);
  const std::array by_root = {Start::None, Start::Entry, usual_initializer(ledger, tables),
                              Start::Exported};
  std::vector<Start> starts(ledger.owners.size(), Start::None);
  for (const Index root : lasting_roots(graph)) {
    starts[root] = by_root[static_cast<std::size_t>(ledger.owners[root].root)];
  }
  for (const Index owner : forced_symbols(ledger)) {
    if (starts[owner] == Start::None) starts[owner] = Start::Forced;
  }
  mark_vector_tables(ledger, tables, starts);
  for (const Reference& reference : ledger.references) {
    const Owner& target = ledger.owners[reference.to_owner];
    if (starts[ledger.pieces[reference.from_piece].owner] == Start::VectorTable &&
        target.kind == OwnerKind::Function && target.root != Root::Entry) {
      starts[reference.to_owner] = Start::Handler;
    }
  }
  return starts;
}

}  // namespace sizediff
