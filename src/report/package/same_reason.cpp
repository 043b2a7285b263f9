#include "report/package/same_reason.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/file_name.h"
#include "diff/files.h"

namespace sizediff {
namespace {

// Between the ABIs of onnxruntime-genai's AAR, whose findings read alike, 99% is in common.
constexpr double kLeastInCommon = 0.6;
// Of a finding that is this much of the change, the largest item must be the other file's too.
constexpr double kMajorShare = 0.25;

// Page sizes and padding differ by processor.
std::map<FindingKind, double> shares_of(const PackageFile& file) {
  const auto counts = [&](const Finding& it) {
    return it.kind != FindingKind::Layout || file.findings.size() == 1;
  };
  double whole = 0;
  for (const Finding& it : file.findings) whole += counts(it) ? std::abs(it.delta) : 0;
  std::map<FindingKind, double> shares;
  for (const Finding& it : file.findings) {
    if (counts(it) && it.delta != 0) shares[it.kind] = static_cast<double>(it.delta) / whole;
  }
  return shares;
}

// An address says nothing of what lies there.
std::string_view before_address(const Evidence& item) {
  return std::string_view(item.text).substr(0, item.text.find("0x"));
}

bool names_the_same(const Finding& a, const Finding& b) {
  if (a.evidence.empty() || b.evidence.empty()) return a.evidence.empty() && b.evidence.empty();
  return std::ranges::any_of(b.evidence, [&](const Evidence& item) {
    return before_address(item) == before_address(a.evidence[0]);
  });
}

bool is_like(const PackageFile& file, const PackageFile& earlier) {
  std::map<FindingKind, double> theirs = shares_of(earlier);
  double in_common = 0;
  for (const auto& [kind, share] : shares_of(file)) {
    const bool agrees = share * theirs[kind] > 0;
    if (agrees) in_common += std::min(std::abs(share), std::abs(theirs[kind]));
    if (std::abs(share) < kMajorShare) continue;
    if (!agrees || !names_the_same(*std::ranges::find(file.findings, kind, &Finding::kind),
                                   *std::ranges::find(earlier.findings, kind, &Finding::kind))) {
      return false;
    }
  }
  return in_common >= kLeastInCommon;
}

}  // namespace

std::string family_of(const PackageFile& file) {
  const std::string name = without_versions(file_name_of(file.path));
  return name.substr(0, name.find('.'));
}

void mark_same_reasons(std::span<PackageFile> files) {
  // A few reasons for each library are told in full.
  constexpr std::size_t kMostReasons = 20;
  std::map<std::string, std::vector<const PackageFile*>> told;
  for (PackageFile& file : files) {
    if (file.findings.empty()) continue;
    std::vector<const PackageFile*>& earlier = told[family_of(file)];
    const auto like =
        std::ranges::find_if(earlier, [&](const PackageFile* it) { return is_like(file, *it); });
    if (like != earlier.end()) {
      file.like = (*like)->path;
    } else if (earlier.size() < kMostReasons) {
      earlier.push_back(&file);
    }
  }
}

}  // namespace sizediff
