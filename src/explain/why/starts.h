// What a build keeps for its own sake, and on what ground.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "explain/reference_graph.h"

namespace sizediff {

// Of equally short chains, that from the earlier kind is shown.
enum class Start : std::uint8_t {
  None,
  Entry,
  Initializer,
  Handler,
  // The build has both kinds of table, and neither has a symbol that would tell whose entry it is.
  InitializerOrHandler,
  VectorTable,
  Exported,
  Forced
};
inline constexpr std::array<std::string_view, 8> kStartNames = {"no known root",
                                                                "entry point",
                                                                "initialiser",
                                                                "interrupt handler",
                                                                "initialiser or interrupt handler",
                                                                "vector table",
                                                                "exported symbol",
                                                                "command line or linker script"};

// One for each owner.
std::vector<Start> starts_of(const ReferenceGraph& graph);

}  // namespace sizediff
