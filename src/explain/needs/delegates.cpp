#include "explain/needs/delegates.h"

#include <algorithm>

#include "base/glob.h"

namespace sizediff {
namespace {

// `registers(piece)` says whether a use of the name there registers it.
template <typename Registers>
std::optional<bool> is_registered(const Ledger& ledger, std::string_view name,
                                  const Registers& registers) {
  bool is_mentioned = false;
  for (const Reference& reference : ledger.references) {
    const Owner& target = ledger.owners[reference.to_owner];
    // A linker merges a string into the end of another.
    if (target.kind != OwnerKind::String || !ledger.texts[target.name].ends_with(name)) continue;
    const Piece& piece = ledger.pieces[reference.from_piece];
    if (ledger.labels[piece.label].role == Role::Error) continue;
    if (ledger.texts[target.name] == name && registers(piece)) return true;
    is_mentioned = true;
  }
  const Detail& detail = ledger.provenance.detail;
  if (is_mentioned || !detail.code || !detail.contents) return std::nullopt;
  return false;
}

}  // namespace

bool has_symbol(const Ledger& ledger, std::span<const std::string> globs) {
  const auto matches = [&](Text name) {
    return std::ranges::any_of(
        globs, [&](const std::string& glob) { return glob_matches(glob, ledger.texts[name]); });
  };
  return std::ranges::any_of(ledger.owners,
                             [&](const Owner& it) {
                               return is_symbol(it) && it.kind != OwnerKind::Import &&
                                      matches(it.name);
                             }) ||
         std::ranges::any_of(ledger.aliases, matches, &Alias::name);
}

std::optional<bool> holds_delegate(const Ledger& ledger, const NeededDelegate& delegate) {
  if (delegate.signs.empty()) {
    return is_registered(ledger, delegate.name, [&](const Piece& piece) {
      return piece.content != Content::Code || ledger.owners[piece.owner].root == Root::Initializer;
    });
  }
  if (has_symbol(ledger, delegate.signs)) return true;
  const Detail& detail = ledger.provenance.detail;
  return detail.symbol_table && detail.contents ? std::optional(false) : std::nullopt;
}

std::optional<bool> holds_custom_operator(const Ledger& ledger, std::string_view name) {
  return is_registered(ledger, name, [](const Piece&) { return true; });
}

}  // namespace sizediff
