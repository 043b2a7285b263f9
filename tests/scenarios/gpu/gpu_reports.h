// What the tests of GPU code ask of a JSON report.
#pragma once

#include <map>
#include <string>

#include "support/workspace.h"

namespace sizediff::test {

using Sizes = std::map<std::string, std::int64_t>;

// The sizes that `show` gives the labels of one dimension.
inline Sizes sizes_by(const Workspace& work, const std::string& dimension,
                      const std::string& arguments) {
  const nlohmann::json report = work.report("show " + arguments + " --by " + dimension);
  Sizes sizes;
  for (const nlohmann::json& row : report["rows"])
    sizes[row[dimension]] += row["bytes"].get<std::int64_t>();
  return sizes;
}

// Without the host's.
inline Sizes gpu_architectures(const Workspace& work, const std::string& arguments) {
  Sizes sizes = sizes_by(work, "architecture", arguments);
  std::erase_if(sizes, [](const auto& it) { return it.first.find('_') == std::string::npos; });
  return sizes;
}

// Null where there is none.
inline nlohmann::json of_kind(const nlohmann::json& list, const std::string& kind) {
  for (const nlohmann::json& it : list) {
    if (it["kind"] == kind) return it;
  }
  return nullptr;
}

// The saving that is about an architecture; null where there is none.
inline nlohmann::json saving_for(const nlohmann::json& plan, const std::string& architecture) {
  for (const nlohmann::json& it : plan["savings"]) {
    const std::string summary = it["summary"];
    if (it["kind"] == "gpu-architecture" &&
        summary.find(" for " + architecture + ",") != summary.npos)
      return it;
  }
  return nullptr;
}

}  // namespace sizediff::test
