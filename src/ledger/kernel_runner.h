// Runs a build's kernels on paper: finds their entries, finds out where tensors keep their dtypes,
// and gives a call's dtypes to the arguments that a kernel reads.
#pragma once

#include "ledger/kernel_call.h"
#include "read/read_build.h"
#include "rules/rulebook.h"

namespace sizediff {

// It reads the files again when it is first asked, and only if the rules say how the build's
// runtime calls its kernels. All three must outlive it.
CallRunner kernel_runner(const BuildFiles& files, const Rules& rules, const Ledger& ledger);

// Fills Ledger::kernel_runs.
void store_kernel_runs(const BuildFiles& files, const Rules& rules, Ledger& ledger);

}  // namespace sizediff
