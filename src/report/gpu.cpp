#include "report/gpu.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/prose.h"
#include "ledger/gpu_lookup.h"

namespace sizediff {

void add_gpu_code(const Ledger& ledger, std::vector<GpuSummary>& code) {
  std::map<std::string, std::size_t, std::less<>> places;
  for (std::size_t i = 0; i < code.size(); ++i) places.emplace(code[i].architecture, i);
  for (const GpuTotal& total : gpu_totals(ledger)) {
    const auto place = places.find(total.name);
    GpuSummary& sum = place != places.end()
                          ? code[place->second]
                          : code.emplace_back(GpuSummary{std::string(total.name)});
    sum.bytes += total.bytes;
    sum.unpacked += total.unpacked;
    sum.has_shares |= total.has_shares;
  }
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
