// What the rules make of each entity's name.
#pragma once

#include <vector>

#include "code/layout/layout.h"
#include "rules/rulebook.h"

namespace sizediff {

// Recognises the image's runtimes.
std::unique_ptr<Rulebook> open_rulebook(const Image& image, const Rules& rules);

// The name of the object that holds the entity, or else of its source file; empty if neither is
// known.
std::string_view file_of(const Entity& entity, const Image& image);

// For each entity. Where folding has put the names of several kernels on one, it has none of them.
std::vector<NameFacts> read_names(const Image& image, const Layout& layout,
                                  const Rulebook& rulebook);

}  // namespace sizediff
