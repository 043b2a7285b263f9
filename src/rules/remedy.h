// What the rules know of one way to a saving: the names that it goes by, the tools that it is for,
// and the words for it. docs/rules.md describes the keys.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "rules/pattern.h"

namespace sizediff {

struct Remedy {
  // The saving's kind, and which of its steps this is. Of several for one step, the first serves
  // that fits the build.
  std::string kind;
  std::string step;

  // Each of these that is not empty must fit. `files` and `with` need a match among the build's
  // objects and symbols, and `without` must have none among its symbols.
  std::vector<Pattern> compilers;
  std::vector<Pattern> linkers;
  std::vector<Pattern> processors;
  std::vector<Pattern> files;
  std::vector<Pattern> with;
  std::vector<Pattern> without;

  // The symbols that the change does away with, and those that it needs in their place.
  std::vector<Pattern> drops;
  std::vector<Pattern> needs;
  // Further lists and figures, whose meaning is the kind's.
  std::map<std::string, std::vector<Pattern>, std::less<>> names;
  std::map<std::string, std::int64_t, std::less<>> figures;

  std::string what;
  std::vector<std::string> compile;
  std::vector<std::string> link;
  std::string edit;
  std::string risk;
};

}  // namespace sizediff
