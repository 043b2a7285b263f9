// Plain questions about a ledger.
#pragma once

#include <string>
#include <vector>

#include "ledger/ledger.h"

namespace sizediff {

// The owner whose `symbol` label a piece has: its own, or the one that a string serves.
inline Index listed_under(const Ledger& ledger, const Piece& piece) {
  const Index served = ledger.owners[piece.owner].serves;
  return served != kNoIndex ? served : piece.owner;
}

// Whether a piece is its owner's own code or data, and does not only serve it.
inline bool is_body(const Ledger& ledger, const Piece& piece) {
  const Purpose purpose = ledger.sections[piece.section].purpose;
  return piece.content <= Content::Zero && purpose != Purpose::Stubs &&
         purpose != Purpose::OffsetTable &&
         (piece.content == Content::Code || ledger.owners[piece.owner].kind != OwnerKind::Function);
}

// The `object` label of an owner; empty where it is not known.
std::string object_label_of(const Ledger& ledger, Index owner);

// Whether the map lists code that link-time optimisation made.
bool has_lto(const Ledger& ledger);

// For each label, whether a piece has it.
std::vector<bool> labels_in_use(const Ledger& ledger);

// The operators that have bytes, each once, in the order of their names.
std::vector<Text> operators_of(const Ledger& ledger);

}  // namespace sizediff
