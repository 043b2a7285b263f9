// What a name on the command line can mean in a build.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "explain/ledger_lookup.h"
#include "rules/rulebook.h"

namespace sizediff {

enum class SubjectKind : std::uint8_t { Symbol, Operator, Object, Archive, Architecture };
inline constexpr std::array<std::string_view, 5> kSubjectKindNames = {
    "symbol", "operator", "object", "archive", "architecture"};

struct Subject {
  SubjectKind kind = SubjectKind::Symbol;
  // Its label in the dimension of its kind.
  std::string name;
  // Into the ledger's owners, texts or objects; for an archive, one of its objects. An
  // architecture is a GPU's, and goes by its name.
  Index index = 0;
  // For a symbol, the label of its object, where known.
  std::string object;
  std::int64_t bytes = 0;
};

// The things that `name` spells most closely, the largest first: whole labels, else names without
// parameters, namespaces or folders, else a pattern, else other spellings of an operator or of a
// function of the C library.
std::vector<Subject> find_subjects(const Ledger& ledger, std::string_view name, const Rules& rules,
                                   Measure measure);

// A few names that `name` may be a part or a misspelling of, the nearest first.
std::vector<std::string> names_near(const Ledger& ledger, std::string_view name);

// A flag for each piece.
std::vector<bool> pieces_of(const Ledger& ledger, const Subject& subject);

}  // namespace sizediff
