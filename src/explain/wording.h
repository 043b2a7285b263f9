// How findings and diagnoses name things, and how much evidence they give.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "explain/explanation.h"

namespace sizediff {

inline constexpr std::size_t kMostEvidence = 10;

// As template_of, but a lambda counts with the function that it lies in.
std::string outer_template_of(std::string_view name);

// Sorts by size, and leaves no more than kMostEvidence.
void keep_largest(std::vector<Evidence>& evidence);

// A name short enough for a sentence.
std::string brief(std::string_view label, std::size_t width = 48);

// "a (+300), b (+20), c (-4) and 9 more", of `count` in all; a single one stands without its size.
std::string examples(std::span<const Evidence> evidence, std::size_t count);

// "1 operator is", "2 operators are".
std::string counted_with_verb(std::size_t count, std::string_view noun);

}  // namespace sizediff
