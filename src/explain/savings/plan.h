// What could go from one build, and how. As in findings, the sentences hold names from the binary
// as plain text, which each report format must escape.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "explain/explanation.h"
#include "explain/link/saving.h"

namespace sizediff {

// What its user has to do.
struct BuildChange {
  std::vector<std::string> compile_flags;
  std::vector<std::string> link_flags;
  // In sentences: whatever no flag does.
  std::string edit;
  // The files do not show whether the build has some of the flags already.
  bool may_have_flags = false;
};

struct SavingEntry {
  std::string kind;
  // In the plan's measure, for this change alone. A rebuild lands between `low` and `high`.
  Estimate size;
  std::int64_t ram = 0;
  // What the bytes are, and what causes them.
  std::string summary;
  BuildChange change;
  std::string risk;
  std::vector<Evidence> evidence;
  // Where alone it frees next to nothing: the kinds that must come first. `size` is on top of them.
  std::vector<std::string> after;
};

// Where there may be more, though only the user can say how much: a large buffer, say.
struct Lead {
  std::string kind;
  std::string summary;
  std::vector<Evidence> evidence;
};

struct SavingsPlan {
  Measure measure = Measure::Load;
  // What reports call the measure, which is a region's name where one holds all of it; its size.
  std::string subject;
  std::int64_t size = 0;
  // The models or lists that were gone by: "g_person_model (5 operators, int8)".
  std::vector<std::string> models;
  // The largest first. Those that free only RAM come last.
  std::vector<SavingEntry> entries;
  // For all of them at once.
  Estimate together;
  std::int64_t ram_together = 0;
  std::vector<Lead> leads;
  // What could not be looked for, and which input would allow it.
  std::vector<std::string> limits;
};

}  // namespace sizediff
