#include "report/gpu.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/prose.h"
#include "ledger/gpu_lookup.h"

namespace sizediff {

std::vector<GpuSummary> gpu_code_in(const Ledger& ledger) {
  std::vector<GpuSummary> code;
  for (const GpuTotal& total : gpu_totals(ledger)) {
    code.push_back({std::string(total.name), total.bytes, total.unpacked, total.has_shares});
  }
  return code;
}

std::string gpu_line(const Report& report) {
  constexpr std::size_t kMostNamed = 16;
  const std::vector<GpuSummary>& code = report.new_build.gpu;
  const auto has_shares = [](const BuildSummary& build) {
    return std::ranges::any_of(build.gpu, &GpuSummary::has_shares);
  };
  std::vector<std::string> names;
  std::int64_t bytes = 0;
  for (const GpuSummary& it : code) {
    names.push_back(it.architecture);
    bytes += it.bytes;
  }
  std::string line;
  if (!code.empty()) {
    line = fmt::format("GPU code: {} for {}.", counted(bytes, "byte"), listed(names, kMostNamed));
  }
  if (has_shares(report.new_build) || (report.old_build && has_shares(*report.old_build))) {
    line += line.empty() ? "" : " ";
    line += "Where it is compressed, a kernel's figure is its share of the compressed size.";
  }
  return line;
}

}  // namespace sizediff
