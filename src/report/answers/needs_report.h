// The parts of a report that say what a build was checked against, and what was written for it.
#pragma once

#include <optional>
#include <string>

#include "explain/needs/needs.h"
#include "report/json/json_writer.h"
#include "report/text/terminal.h"

namespace sizediff {

// The file of --emit.
struct Emitted {
  std::string path;
  std::string advice;
  // What a build from it frees, and what else is unneeded.
  std::int64_t saving = 0;
  std::int64_t left = 0;
};

// Several members of the object that is open.
void write_needs(JsonWriter& json, const Needs& needs, const std::optional<Emitted>& emitted);

// The models, and what their formats cannot tell. Empty for lists.
std::string needs_text(const Needs& needs, const Terminal& terminal);
std::string emitted_text(const std::optional<Emitted>& emitted, const Terminal& terminal);

}  // namespace sizediff
