// Looking into a JSON report.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace sizediff::test {

inline bool mentions(const nlohmann::json& value, const std::string& text) {
  return value.dump().find(text) != std::string::npos;
}

// One that is absent says nothing, and has a delta of 0.
inline nlohmann::json finding_of(const nlohmann::json& report, const std::string& kind) {
  for (const nlohmann::json& finding : report["findings"]) {
    if (finding["kind"] == kind) return finding;
  }
  return {{"delta", 0}, {"summary", ""}};
}

}  // namespace sizediff::test
