// A build's GPU code, as reports sum it up.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace sizediff {

// A package's adds up that of its binaries.
void add_gpu_code(const Ledger& ledger, std::vector<GpuSummary>& code);

// Its architectures, and whether the figures of kernels are shares. Empty without any.
std::string gpu_line(const Report& report);

}  // namespace sizediff
