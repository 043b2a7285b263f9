#include "report/csv/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "base/prose.h"

namespace sizediff {
namespace {

// Spreadsheets skip leading spaces, and in East Asian locales take the full-width signs too.
bool starts_formula(std::string_view text) {
  constexpr std::array<std::string_view, 8> kSigns = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::any_of(kSigns.begin(), kSigns.end(),
                     [&](std::string_view sign) { return text.starts_with(sign); });
}

std::string field(std::string_view label) {
  std::string text = printable(label);
  if (starts_formula(text)) text.insert(0, "'");
  // A semicolon separates fields where the comma is the decimal mark.
  if (text.find_first_of(",\"; ") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string render_csv(const Report& report) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (const Dimension dimension : report.by) fmt::format_to(out, "{},", name_of(dimension));
  text += report.old_build ? "old,new,delta,moved\r\n" : "bytes\r\n";
  for (const Row& row : report.rows) {
    for (const std::string& label : row.labels) text += field(label) + ',';
    if (report.old_build) {
      fmt::format_to(out, "{},{},{},{}\r\n", row.old_size, row.new_size,
                     row.new_size - row.old_size, row.moved);
    } else {
      fmt::format_to(out, "{}\r\n", row.new_size);
    }
  }
  return text;
}

}  // namespace sizediff
