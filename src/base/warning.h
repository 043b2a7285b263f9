// Something that the user should know of an input. The text is for people; the kind is for the
// program.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace sizediff {

// Snapshots hold these numbers, so a new kind goes last.
enum class WarningKind : std::uint8_t {
  Note,              // no later stage acts on it
  IdleRule,          // one of the user's rules matched nothing
  RegionsUnused,     // --region was given, and the map has its own
  MapDamaged,        // it is cut short, or has lines that were not understood
  DebugInfoDamaged,  // so sources may be missing
  UnwindDamaged,     // so some of the tables' bytes have no owner
  MembersUnread,     // an archive has members without machine code, which `load` and `ram` miss
  CodeUnread,        // some instructions were not looked into
  LinkFailed,        // the map says that something did not fit, and no region shows it
  NoSectionHeaders,  // so the sections are made up from the segments
  NoMap
};
inline constexpr WarningKind kLastWarningKind = WarningKind::NoMap;

struct Warning {
  // Whole sentences that name their file.
  std::string text;
  WarningKind kind = WarningKind::Note;

  bool operator==(const Warning&) const = default;
};

// The first of its kind, or null.
inline const Warning* find_warning(std::span<const Warning> warnings, WarningKind kind) {
  const auto found = std::ranges::find(warnings, kind, &Warning::kind);
  return found == warnings.end() ? nullptr : &*found;
}

inline std::vector<std::string> texts_of(std::span<const Warning> warnings) {
  std::vector<std::string> texts;
  texts.reserve(warnings.size());
  for (const Warning& warning : warnings) texts.push_back(warning.text);
  return texts;
}

}  // namespace sizediff
