// Where tests find the repository, the built program and outside files.
#pragma once

#include <optional>
#include <string>

namespace sizediff::test {

std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);

// A file in the folder `shared` beside the repository, or in $SIZEDIFF_SHARED. Where it is absent,
// says that the test is skipped.
std::optional<std::string> shared_path(const std::string& relative);

// The running test counts as skipped, and `make test` gives the reason at its end.
void report_skipped(const std::string& reason);

}  // namespace sizediff::test
