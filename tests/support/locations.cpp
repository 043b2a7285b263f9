#include "support/locations.h"

#include <cstdlib>
#include <filesystem>

namespace sizediff::test {

std::string source_path(const std::string& relative) { return SOURCE_FOLDER "/" + relative; }

std::string build_path(const std::string& relative) { return BUILD_FOLDER "/" + relative; }

std::optional<std::string> shared_path(const std::string& relative) {
  const char* folder = std::getenv("SIZEDIFF_SHARED");
  std::string path = (folder != nullptr ? folder : source_path("../shared")) + "/" + relative;
  if (std::filesystem::exists(path)) return path;
  report_skipped("../shared/" + relative + " is absent");
  return std::nullopt;
}

}  // namespace sizediff::test
