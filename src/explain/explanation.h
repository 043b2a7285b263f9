// Findings say what the changed bytes are, and partition the delta. Diagnoses say what made it so
// and what to do; they may overlap. Their sentences hold names from the binary as plain text, which
// each report format must escape.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sizediff {

// A changed piece goes to the first kind that fits.
enum class FindingKind : std::uint8_t {
  Moved,
  OperatorAdded,
  OperatorRemoved,
  LibraryAdded,
  LibraryRemoved,
  ErrorPaths,
  Duplicates,
  DtypeAdded,
  DtypeRemoved,
  SymbolsAdded,
  SymbolsRemoved,
  Resized,
  Layout,
  Other,
  // These go by the whole file or architecture, ahead of the others.
  FileAdded,
  FileRemoved,
  ArchitectureAdded,
  ArchitectureRemoved
};
inline constexpr std::array<std::string_view, 18> kFindingKindNames = {"moved",
                                                                       "operator-added",
                                                                       "operator-removed",
                                                                       "library-added",
                                                                       "library-removed",
                                                                       "error-paths",
                                                                       "duplicates",
                                                                       "dtype-added",
                                                                       "dtype-removed",
                                                                       "symbols-added",
                                                                       "symbols-removed",
                                                                       "resized",
                                                                       "layout",
                                                                       "other",
                                                                       "file-added",
                                                                       "file-removed",
                                                                       "architecture-added",
                                                                       "architecture-removed"};

struct Evidence {
  // What it is, in a few words or in one name.
  std::string text;
  // The whole `symbol` label where it is about one symbol.
  std::string symbol;
  // Its share of the delta, or its size.
  std::optional<std::int64_t> bytes;
  // "file:line", where debug info gives it.
  std::string location;
  // Of a finding's: what more there is to say of it, such as what its figure leaves out.
  std::string remark;
  // Of a finding's: reports show it below the headline. The figures of those that are shown are
  // parts of the delta that do not overlap.
  bool listed = false;
};

struct Finding {
  FindingKind kind = FindingKind::Other;
  std::int64_t delta = 0;
  // The headline.
  std::string summary;
  std::vector<Evidence> evidence;
  // What the rules say of the function that brings the bytes in; mostly empty.
  std::string advice;
};

// Whether the compiler or the linker wrote a cause down, or sizediff concludes it from its effects.
enum class Basis : std::uint8_t { Recorded, Inferred };
inline constexpr std::array<std::string_view, 2> kBasisNames = {"recorded", "inferred"};

struct Diagnosis {
  std::string kind;
  std::string summary;
  std::string advice;
  std::vector<Evidence> evidence;
  // Bytes of `load` that following the advice would save.
  std::optional<std::int64_t> saving;
  // Nothing in a stored report that does not say.
  std::optional<Basis> basis = Basis::Inferred;
};

}  // namespace sizediff
