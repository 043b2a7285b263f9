#include "report/models.h"

#include <fmt/format.h>

#include "base/prose.h"
#include "explain/needs/model_needs.h"

namespace sizediff {

std::vector<ModelSummary> models_in(const Ledger& ledger, const Rules& rules) {
  std::vector<NeedsSource> sources;
  sources.reserve(ledger.models.size());
  for (const LinkedModel& linked : ledger.models) {
    sources.push_back(needs_of(linked, ledger, rules).sources[0]);
  }
  return models_among(sources);
}

std::vector<ModelSummary> models_among(std::span<const NeedsSource> sources) {
  std::vector<ModelSummary> models;
  for (const NeedsSource& source : sources) {
    if (source.format == "list") continue;
    models.push_back(
        {source.name, source.format, static_cast<std::int64_t>(source.bytes), source.summary});
  }
  return models;
}

std::vector<std::string> model_lines(std::span<const ModelSummary> models) {
  constexpr std::size_t kMostLines = 5;
  const std::size_t shown = models.size() <= kMostLines ? models.size() : kMostLines - 1;
  std::vector<std::string> lines;
  for (const ModelSummary& model : models.first(shown)) {
    lines.push_back(fmt::format("Model: {} (.{}, {}): {}", model.name, model.format,
                                counted(model.bytes, "byte"), model.summary));
  }
  if (shown < models.size()) lines.push_back(fmt::format("And {} more.", models.size() - shown));
  return lines;
}

}  // namespace sizediff
