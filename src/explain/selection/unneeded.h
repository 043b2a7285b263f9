// What a selective build would leave out, and the bytes that would go with it.
#pragma once

#include <span>
#include <vector>

#include "explain/link/link_model.h"
#include "explain/selection/kernels.h"
#include "explain/selection/selection.h"
#include "rules/operator_vocabulary.h"

namespace sizediff {

// What a list asks of one of the build's operators.
struct Demand {
  enum class Kind : std::uint8_t {
    Unlisted,
    // No list selects it: it stays or goes with the operators that use it.
    Incidental,
    SomeDtypes,
    Whole,
  };

  Kind kind = Kind::Unlisted;
  DtypeSet dtypes;
  // Those of biases and the like, for which only a switch within a case is kept.
  DtypeSet inner_dtypes;
};

// `demands` has one for each kernel.
std::vector<SelectionEntry> find_unneeded(const LinkModel& link, const Kernels& kernels,
                                          std::span<const Demand> demands,
                                          const OperatorVocabulary& vocabulary, Measure measure,
                                          UnneededPieces& pieces);

}  // namespace sizediff
