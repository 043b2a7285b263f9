// Runs a kernel on paper, with the dtypes of one call and nothing else known.
//
// Whether a build can run a call is a question about paths, and not about switches: a dtype is
// promoted in one function, checked against the selection in a second and converted in a third, and
// once a switch has lost its cases it is no more than a compare and an abort. So this follows the
// machine code from the kernel's entry, into every function that it calls. A branch on a dtype goes
// the way that the processor would take. A branch on a shape or an element goes both ways, and
// where one of them fails, that is a check which a sound model passes. It needs no names and no
// messages.
#pragma once

#include "code/rehearsal/outcome.h"
#include "code/rehearsal/script.h"
#include "code/rehearsal/stage.h"

namespace sizediff {

struct RehearsalLimits {
  std::int64_t instructions = 0;
  bool ends_at_first_dtype = false;
};

struct Rehearsal {
  RunOutcome outcome = RunOutcome::Unfollowed;
  Readings readings;
};

Rehearsal rehearse(Scripts& scripts, Address entry, const Casting& casting,
                   const RehearsalLimits& limits);

}  // namespace sizediff
