#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "report/json/json.h"
#include "report/regions.h"

namespace sizediff {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kLargestReport = std::size_t{1} << 30;
constexpr int kDeepestNesting = 32;
constexpr std::int64_t kLargestSize = std::int64_t{1} << 48;

// A value of the document, which knows where it is for the sake of messages.
class Field {
 public:
  Field(const Json& value, const std::string& path, std::string place)
      : value_(value), path_(path), place_(std::move(place)) {}

  [[noreturn]] void refuse(std::string_view problem) const {
    fail("{} is not a sizediff report: {} {}.", path_, place_.empty() ? "its top level" : place_,
         problem);
  }

  // A missing member reads as null.
  Field operator[](std::string_view key) const {
    static const Json null;
    if (!value_.is_object()) expected("an object");
    const auto found = value_.find(std::string(key));
    return {found == value_.end() ? null : *found, path_,
            fmt::format("{}{}{}", place_, place_.empty() ? "" : ".", key)};
  }

  bool is_null() const { return value_.is_null(); }
  bool is_true() const { return value_ == true; }

  std::string text() const {
    if (!value_.is_string()) expected("a string");
    return value_.get<std::string>();
  }

  std::uint64_t unsigned_number() const {
    if (!value_.is_number_unsigned()) expected("a whole number from 0 up");
    return value_.get<std::uint64_t>();
  }

  std::int64_t size() const {
    if (unsigned_number() >= kLargestSize) refuse("is too large");
    return value_.get<std::int64_t>();
  }

  std::int64_t delta() const {
    if (value_.is_number_unsigned()) return size();
    if (!value_.is_number_integer()) expected("a whole number");
    if (value_.get<std::int64_t>() <= -kLargestSize) refuse("is too large");
    return value_.get<std::int64_t>();
  }

  template <typename Enum>
  Enum one_of(std::span<const std::string_view> names) const {
    const auto found = std::find(names.begin(), names.end(), text());
    if (found == names.end()) refuse("has a value that this version does not know");
    return static_cast<Enum>(found - names.begin());
  }

  template <typename Value>
  std::optional<Value> unless_null(Value (Field::*read)() const) const {
    if (is_null()) return std::nullopt;
    return (this->*read)();
  }

  // A missing list reads as empty.
  template <typename Read>
  auto list(const Read& read) const {
    if (!is_null() && !value_.is_array()) expected("a list");
    std::vector<std::invoke_result_t<Read, Field>> items;
    for (const Json& item : value_) {
      items.push_back(
          std::invoke(read, Field(item, path_, fmt::format("{}[{}]", place_, items.size()))));
    }
    return items;
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    refuse(is_null() ? "is missing" : fmt::format("is not {}", what));
  }

  const Json& value_;
  const std::string& path_;
  std::string place_;
};

std::string text_or_empty(const Field& field) { return field.is_null() ? "" : field.text(); }

Region read_region(const Field& field) {
  return {field["name"].text(), field["origin"].unsigned_number(),
          field["length"].unsigned_number(), field["used"].unsigned_number()};
}

Paging read_paging(const Field& field) {
  const Paging paging = {field["page_size"].size(), field["gaps"].size()};
  if (paging.page_size == 0) field["page_size"].refuse("is zero");
  return paging;
}

ModelSummary read_model(const Field& field) {
  return {field["name"].text(), field["format"].text(), field["bytes"].size(),
          field["summary"].text()};
}

Totals read_totals(const Field& field) {
  Totals totals;
  for (std::size_t i = 0; i < kMeasureNames.size(); ++i) {
    totals[i] = field[kMeasureNames[i]].unless_null(&Field::size);
  }
  return totals;
}

GpuSummary read_gpu_code(const Field& field) {
  return {field["architecture"].text(), field["bytes"].size(), field["unpacked"].size(),
          field["shares"].is_true()};
}

BuildSummary read_build(const Field& field) {
  BuildSummary build;
  build.path = field["path"].text();
  build.map = field["map"].unless_null(&Field::text);
  build.totals = read_totals(field["totals"]);
  build.processor = text_or_empty(field["processor"]);
  build.linker = text_or_empty(field["linker"]);
  build.runtimes = field["runtimes"].list(&Field::text);
  build.regions = field["regions"].list(read_region);
  if (!field["paging"].is_null()) build.paging = read_paging(field["paging"]);
  build.models = field["models"].list(read_model);
  build.gpu = field["gpu"].list(read_gpu_code);
  return build;
}

Evidence read_evidence(const Field& field) {
  return {field["text"].text(),
          text_or_empty(field["symbol"]),
          field["bytes"].unless_null(&Field::delta),
          text_or_empty(field["location"]),
          text_or_empty(field["remark"]),
          field["listed"].is_true()};
}

Finding read_finding(const Field& field) {
  return {field["kind"].one_of<FindingKind>(kFindingKindNames), field["delta"].delta(),
          field["summary"].text(), field["evidence"].list(read_evidence),
          text_or_empty(field["advice"])};
}

// There is at most one of each kind, so their sum cannot overflow.
std::vector<Finding> read_findings(const Field& field) {
  std::vector<Finding> findings = field.list(read_finding);
  if (findings.size() > kFindingKindNames.size()) field.refuse("is too long");
  return findings;
}

std::optional<Basis> read_basis(const Field& field) {
  if (field.is_null()) return std::nullopt;
  return field.one_of<Basis>(kBasisNames);
}

Diagnosis read_diagnosis(const Field& field) {
  return {field["kind"].text(),
          field["summary"].text(),
          field["advice"].text(),
          field["evidence"].list(read_evidence),
          field["saving"].unless_null(&Field::delta),
          read_basis(field["basis"])};
}

Estimate read_estimate(const Field& field) {
  return {field["bytes"].size(), field["low"].size(), field["high"].size()};
}

SavingEntry read_saving(const Field& field) {
  return {field["kind"].text(),
          read_estimate(field),
          field["ram"].delta(),
          field["summary"].text(),
          {field["compile_flags"].list(&Field::text), field["link_flags"].list(&Field::text),
           text_or_empty(field["edit"]), field["may_have_flags"].is_true()},
          text_or_empty(field["risk"]),
          field["evidence"].list(read_evidence),
          field["after"].list(&Field::text)};
}

SavingsPlan read_plan(const Field& root) {
  const Field together = root["together"];
  return {together["measure"].one_of<Measure>(kMeasureNames),
          together["subject"].text(),
          together["size"].size(),
          together["models"].list(&Field::text),
          root["savings"].list(read_saving),
          read_estimate(together),
          together["ram"].delta(),
          root["leads"].list([](const Field& field) {
            return Lead{field["kind"].text(), field["summary"].text(),
                        field["evidence"].list(read_evidence)};
          }),
          root["limits"].list(&Field::text)};
}

BudgetResult read_budget(const Field& field) {
  return {field["subject"].text(),
          field["kind"].one_of<BudgetResult::Kind>(kBudgetKindNames),
          field["status"].one_of<BudgetResult::Status>(kBudgetStatusNames),
          field["limit"].delta(),
          field["actual"].delta(),
          field["summary"].text(),
          field["findings"].list(read_finding)};
}

std::vector<Row> read_rows(const Field& rows, const Report& report,
                           std::span<const std::string_view> keys) {
  std::int64_t sum = 0;
  return rows.list([&](const Field& field) {
    Row row;
    for (const std::string_view key : keys) row.labels.push_back(field[key].text());
    row.new_size = field[report.old_build ? "new" : "bytes"].size();
    if (report.old_build) {
      row.old_size = field["old"].size();
      row.moved = field["moved"].unless_null(&Field::delta).value_or(0);
    }
    sum += row.old_size + row.new_size + std::abs(row.moved);
    if (sum >= kLargestSize) field.refuse("is too large");
    return row;
  });
}

std::vector<PackageFile> read_files(const Field& files, bool compares) {
  std::int64_t sum = 0;
  return files.list([&](const Field& field) {
    PackageFile file = {.path = field["path"].text(),
                        .old_path = text_or_empty(field["old_path"]),
                        .architecture = text_or_empty(field["architecture"]),
                        .platform = text_or_empty(field["platform"]),
                        .unread = text_or_empty(field["unread"]),
                        .new_totals = read_totals(field[compares ? "new" : "totals"]),
                        .findings = read_findings(field["findings"]),
                        .like = text_or_empty(field["like"])};
    if (compares) {
      file.status = field["status"].one_of<PackageFile::Status>(kFileStatusNames);
      file.old_totals = read_totals(field["old"]);
    }
    for (std::size_t i = 0; i < kMeasures.size(); ++i) {
      sum += file.old_totals[i].value_or(0) + file.new_totals[i].value_or(0);
    }
    if (sum >= kLargestSize) field.refuse("is too large");
    return file;
  });
}

void check_nesting(std::string_view text, const std::string& path) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++i;
    if (in_string) continue;
    if (c == ']' || c == '}') depth = std::max(0, depth - 1);
    if ((c == '[' || c == '{') && ++depth > kDeepestNesting) {
      fail("{} is not a sizediff report: it nests more than {} deep.", path, kDeepestNesting);
    }
  }
}

Json parse(std::string_view text, const std::string& path) {
  if (text.size() > kLargestReport) fail("{} is larger than 1 GiB, the limit for a report.", path);
  check_nesting(text, path);
  Json document = Json::parse(text, nullptr, false);
  if (document.is_discarded()) {
    fail("{} is not JSON, or is cut short. Write a report with `sizediff OLD NEW -o report.json`.",
         path);
  }
  return document;
}

}  // namespace

Report report_from_json(std::string_view text, const std::string& path) {
  const Json document = parse(text, path);
  const Field root(document, path, "");
  if (const std::int64_t format = root["format_version"].size(); format != kJsonFormatVersion) {
    fail("{} has format version {}, and this sizediff reads version {}.", path, format,
         kJsonFormatVersion);
  }

  Report report;
  report.measure = root["measure"].one_of<Measure>(kMeasureNames);
  report.by =
      root["by"].list([](const Field& field) { return field.one_of<Dimension>(kDimensionNames); });
  if (report.by.empty() || report.by.size() > kDimensionNames.size()) {
    root["by"].refuse("is not a list of dimensions");
  }
  report.filters = root["filters"].list(&Field::text);
  if (root["build"].is_null()) {
    report.old_build = read_build(root["old"]);
    report.delta = root["delta"].delta();
  }
  report.new_build = read_build(root[report.old_build ? "new" : "build"]);
  if (root["rows"].is_null()) root["rows"].refuse("is missing");
  for (const RowTable& table : row_tables(report)) {
    report.*table.rows = read_rows(root[table.key], report, table.labels);
  }
  report.renamed_archives = root["renamed_archives"].list([](const Field& field) {
    return Rename{field["old"].text(), field["new"].text()};
  });
  report.findings = read_findings(root["findings"]);
  report.ram_findings = read_findings(root["ram_findings"]);
  const Field by_region = root["region_findings"];
  if (!by_region.is_null()) {
    for (const RegionChange& change : region_changes(report)) {
      const Field findings = by_region[change.now.name];
      if (findings.is_null()) continue;
      report.region_findings.push_back({change.now.name, read_findings(findings)});
    }
  }
  report.files = read_files(root["files"], report.old_build.has_value());
  report.diagnoses = root["diagnoses"].list(read_diagnosis);
  report.is_plan = root["plan"].is_true();
  if (report.is_plan || !root["together"].is_null()) report.savings = read_plan(root);
  report.budgets = root["budgets"].list(read_budget);
  report.accepted = root["accepted"].unless_null(&Field::text);
  report.warnings = root["warnings"].list(&Field::text);
  return report;
}

}  // namespace sizediff
