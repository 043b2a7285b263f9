// The models that a build holds, or that it is checked against, as reports name them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "explain/needs/needs.h"
#include "report/report.h"

namespace sizediff {

std::vector<ModelSummary> models_in(const Ledger& ledger, const Rules& rules);

// Without the lists.
std::vector<ModelSummary> models_among(std::span<const NeedsSource> sources);

// "Model: g_model (.tflite, 2,704 bytes): 1 operator, int8" for each of the first few.
std::vector<std::string> model_lines(std::span<const ModelSummary> models);

}  // namespace sizediff
