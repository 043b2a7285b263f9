// What a build's own code does with exceptions, which decides several kinds of saving.
#pragma once

#include "explain/savings/prospect.h"

namespace sizediff {

// The toolchain's headers do without both under -fno-exceptions, so their code does not count.
struct ExceptionUse {
  // The runtime's own routines, where they are linked in and not imported.
  std::vector<Index> core;
  std::vector<Use> throws;
  std::vector<Use> catches;
};

ExceptionUse exception_use_in(const Prospect& prospect);

// The user's code loses its unwind tables, its landing pads and its uses of the remedy's `drops`.
void cut_unwinding(const Prospect& prospect, const Remedy& remedy, Offer& offer);

// The unwinder's references to the runtime are weak, and go where nothing else holds that.
void cut_weak_references(const Prospect& prospect, Cut& cut);

}  // namespace sizediff
