// What a runtime's own selective build takes, written for some needs. There are three forms; their
// words, and which runtime takes which, are in the rules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/needs/needs.h"
#include "ledger/ledger.h"
#include "rules/rulebook.h"

namespace sizediff {

struct Configuration {
  std::string text;
  // How to build with it.
  std::string advice;
  std::vector<std::string> warnings;
  // What a build from it keeps, where the form cannot ask for as little as is needed.
  std::optional<Needs> kept;
};

// Throws Error where the runtime takes none, or none would run the models.
Configuration write_configuration(const Needs& needs, const Ledger& ledger, const Rules& rules);

}  // namespace sizediff
