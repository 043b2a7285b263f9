// For the tests that analyse a build in their own process.
#pragma once

#include "ledger/analyze.h"

namespace sizediff::test {

inline const Rules& built_in_rules() {
  static const Rules kRules = load_rules();
  return kRules;
}

inline Ledger ledger_of(const BuildPaths& paths, const Detail& limit = {}) {
  return analyze(open_build(paths, InputFile::open(paths.path)), built_in_rules(), limit);
}

}  // namespace sizediff::test
