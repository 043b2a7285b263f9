// Callers become identical once their callees are, and functions in a cycle only all at once. So,
// as a linker does, this takes all functions with the same instructions for equal, and parts those
// that refer to different things until none is left to part.

#include "explain/link/folding.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/hash.h"
#include "base/hash_index.h"
#include "explain/tools.h"

namespace sizediff {
namespace {

struct Body {
  // Of its code, or of a constant that has no name.
  std::uint32_t size = 0;
  // One that it is a copy of, but for what their error paths refer to.
  Index like = kNoIndex;
  bool only_fails = true;
  bool stays = false;
};

// lld folds constants, such as jump tables, where the compiler says that their address does not
// matter. Only Clang does.
bool folds_tables(const Provenance& build) {
  return build.linker != Linker::Gold && build.linker != Linker::Mold &&
         has_compiler(build, "Clang");
}

std::vector<Body> bodies_of(const LinkModel& link) {
  const Ledger& ledger = link.ledger();
  const bool tables_fold = folds_tables(ledger.provenance);
  std::vector<Body> bodies(ledger.owners.size());
  Index code_section = kNoIndex;
  for (const Piece& piece : ledger.pieces) {
    const OwnerKind kind = ledger.owners[piece.owner].kind;
    Body& body = bodies[piece.owner];
    if (kind == OwnerKind::Constant && tables_fold && piece.content == Content::Data) {
      body.size += piece.size;
      body.like = piece.copy_of;
    }
    if (kind != OwnerKind::Function) continue;
    const Purpose purpose = ledger.sections[piece.section].purpose;
    const Role role = ledger.labels[piece.label].role;
    if (piece.content == Content::Code && purpose != Purpose::Stubs) {
      code_section = piece.section;
      body.size += piece.size;
      // An error path also has a first copy where just one of its blocks is repeated.
      if (role != Role::Error || (body.only_fails && body.like == kNoIndex)) {
        body.like = piece.copy_of;
      }
      body.only_fails &= role == Role::Error;
    }
    const bool is_table = piece.content == Content::Data && piece.section != code_section &&
                          purpose != Purpose::OffsetTable;
    const Holds::Traits& traits = link.holds().traits(piece.owner);
    body.stays |= (is_table && !tables_fold) || (traits.is_prebuilt && traits.shares_section) ||
                  (purpose == Purpose::ExceptionTables && piece.content != Content::Padding);
  }
  return bodies;
}

// The loader may put another library's definition in the place of an export.
bool is_replaceable(const Ledger& ledger, Index owner) {
  return ledger.provenance.kind == BuildKind::SharedLibrary &&
         ledger.owners[owner].root == Root::Exported;
}

bool is_table_of_pointers(const Ledger& ledger, const Piece& piece) {
  return piece.content == Content::Data && ledger.owners[piece.owner].kind == OwnerKind::Function &&
         ledger.sections[piece.section].purpose == Purpose::RelocatedConstants;
}

// A table that was inlined into functions which differ is a section of its own in each.
void add_tables(const Ledger& ledger, std::span<const Index> leader, std::vector<Fold>& folds) {
  std::map<Index, std::uint64_t> keys;
  for (const Reference& reference : ledger.references) {
    const Piece& piece = ledger.pieces[reference.from_piece];
    if (is_table_of_pointers(ledger, piece) && leader[piece.owner] == piece.owner) {
      keys[reference.from_piece] += reference.count * mix(piece.size, leader[reference.to_owner]);
    }
  }
  std::map<std::uint64_t, Index> first;
  for (const auto& [table, key] : keys) {
    const Index owner = ledger.pieces[table].owner;
    const auto [kept, is_first] = first.emplace(key, owner);
    if (!is_first) folds.push_back({owner, kept->second, table});
  }
}

// With its share of its owner's relocations.
std::int64_t bytes_of_table(const Ledger& ledger, const Piece& table) {
  std::int64_t tables = 0;
  std::int64_t relocations = 0;
  for (auto it = std::ranges::lower_bound(ledger.pieces, table.owner, {}, &Piece::owner);
       it != ledger.pieces.end() && it->owner == table.owner; ++it) {
    const Piece& piece = *it;
    if (is_table_of_pointers(ledger, piece)) tables += piece.size;
    if (piece.content == Content::Relocation) relocations += ledger.size_in(piece, Measure::Load);
  }
  return table.size + relocations * table.size / std::max<std::int64_t>(tables, 1);
}

}  // namespace

std::vector<Fold> find_folds(const LinkModel& link) {
  const Ledger& ledger = link.ledger();
  const std::vector<Body> bodies = bodies_of(link);
  std::vector<Index> leader(bodies.size());
  std::iota(leader.begin(), leader.end(), 0);
  std::vector<Index> candidates;
  for (Index owner = 0; owner < bodies.size(); ++owner) {
    const Body& body = bodies[owner];
    if (body.like == kNoIndex || body.stays || body.size != bodies[body.like].size) continue;
    leader[owner] = body.like;
    candidates.push_back(owner);
    if (!bodies[body.like].stays) candidates.push_back(body.like);
  }
  std::ranges::sort(candidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());

  std::vector<std::uint64_t> keys(candidates.size());
  for (bool parted = true; parted;) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      keys[i] = mix(0, leader[candidates[i]]);
      // A sum, as labels cut equal functions into different pieces.
      for (const Reference& reference : link.holds().graph().from(candidates[i])) {
        const Index to = reference.to_owner;
        keys[i] += reference.count * (is_replaceable(ledger, to) ? mix(2, to) : mix(1, leader[to]));
      }
    }
    parted = false;
    HashIndex index(candidates.size());
    for (Index i = 0; i < candidates.size(); ++i) {
      const Index first =
          candidates[index.find_or_add(keys[i], i, [&](Index k) { return keys[k] == keys[i]; })];
      parted |= leader[candidates[i]] != first;
      leader[candidates[i]] = first;
    }
  }
  std::vector<Fold> folds;
  for (const Index owner : candidates) {
    if (leader[owner] != owner) folds.push_back({owner, leader[owner]});
  }
  if (folds_tables(ledger.provenance)) add_tables(ledger, leader, folds);
  return folds;
}

std::vector<std::pair<Index, std::int64_t>> pieces_folded(const LinkModel& link,
                                                          std::span<const Fold> folds) {
  if (folds.empty()) return {};
  const Ledger& ledger = link.ledger();
  std::vector<Fate> fates(ledger.owners.size());
  std::vector<std::pair<Index, std::int64_t>> freed;
  for (const Fold& fold : folds) {
    if (fold.table == kNoIndex) {
      fates[fold.copy] = Fate::Goes;
    } else {
      freed.emplace_back(fold.table, bytes_of_table(ledger, ledger.pieces[fold.table]));
    }
  }
  const Saving saving(ledger, std::move(fates));
  // A copy keeps its name, and so its dynamic symbol, its stub, its slot and their relocations.
  const auto is_for_name = [&](const Piece& piece) {
    const Purpose purpose = ledger.sections[piece.section].purpose;
    return piece.content == Content::Metadata || purpose == Purpose::Stubs ||
           purpose == Purpose::OffsetTable;
  };
  std::vector<bool> has_slot(ledger.owners.size());
  for (const Piece& piece : ledger.pieces) {
    if (is_for_name(piece) && ledger.size_in(piece, Measure::Load) > 0)
      has_slot[piece.owner] = true;
  }
  for (Index i = 0; i < ledger.pieces.size(); ++i) {
    const Piece& piece = ledger.pieces[i];
    if (!saving.loses_piece(i) || is_for_name(piece)) continue;
    if (piece.content != Content::Relocation || !has_slot[piece.owner]) {
      const std::int64_t bytes = saving.freed_by(i, Measure::Load);
      if (bytes > 0) freed.emplace_back(i, bytes);
    }
  }
  return freed;
}

std::int64_t bytes_folded(const LinkModel& link, std::span<const Fold> folds) {
  std::int64_t bytes = 0;
  for (const auto& [piece, freed] : pieces_folded(link, folds)) bytes += freed;
  return bytes;
}

std::vector<Index> functions_folded(const Ledger& ledger, std::span<const Fold> folds) {
  std::vector<Index> copies;
  for (const Fold& fold : folds) {
    if (fold.table == kNoIndex && ledger.owners[fold.copy].kind == OwnerKind::Function) {
      copies.push_back(fold.copy);
    }
  }
  return copies;
}

}  // namespace sizediff
