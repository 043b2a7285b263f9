// Functions and data that nothing reaches, and what makes the linker remove them.
#pragma once

#include <span>

#include "explain/savings/prospect.h"

namespace sizediff {

// What the map says of a link.
enum class Removal : std::uint8_t { Unknown, Works, NotAskedFor, SectionsTooCoarse };

bool has_function_sections(const Provenance& provenance);
Removal removal_in(const Provenance& provenance);

struct DeadCode {
  std::vector<Index> symbols;
  // Outside the toolchain's libraries, in which references are more often missed.
  std::int64_t functions = 0;
  // With the strings, constants and imports that only they use.
  std::int64_t bytes = 0;
};

// What the user's own flags can remove.
DeadCode dead_code_in(const Survey& build);

// A reference that the analysis misses makes its target look dead, so without the map's word there
// must be much of it, in a program: what a library is for does not show.
bool is_much(const Survey& build, const DeadCode& dead, Removal removal);

// "First see that the linker script has KEEP() for ..."; empty where nothing is in danger.
std::string keep_advice(const Survey& build);

// A linker removes and folds whole input sections. These add the flags that give each of `symbols`
// its own, as far as the build lacks them; the second also that which removes the unused ones.
void add_section_flags(const Prospect& prospect, std::span<const Index> symbols, Offer& offer);
void add_removal_flags(const Prospect& prospect, std::span<const Index> symbols, Offer& offer);

}  // namespace sizediff
