// A build's GPU code, as reports sum it up.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace sizediff {

std::vector<GpuSummary> gpu_code_in(const Ledger& ledger);

// Its architectures, and whether the figures of kernels are shares. Empty without any.
std::string gpu_line(const Report& report);

}  // namespace sizediff
