#include "report/json/json.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "sizediff/error.h"
#include "support/refusal.h"

namespace sizediff {
namespace {

using Json = nlohmann::json;

// Only the keys that scripts have been promised.
const Json kPlain = Json::parse(R"({
  "format_version": 1, "measure": "load", "by": ["operator", "dtype"],
  "old": {"path": "a.elf", "map": "a.map", "totals": {"load": 9, "ram": 2, "file": 40, "stripped": 20}},
  "new": {"path": "b.elf", "map": null, "totals": {"load": 12, "ram": 2, "file": null, "stripped": 20}},
  "delta": 3,
  "rows": [{"operator": "add", "dtype": "float32", "old": 9, "new": 12, "delta": 3, "moved": 0}],
  "findings": [{"kind": "error-paths", "delta": 3, "summary": "s", "evidence": []}],
  "diagnoses": [{"kind": "logging-differs", "summary": "s", "advice": "a", "evidence": []}],
  "warnings": ["w"]
})");

std::string refusal(const std::string& text) {
  return test::refusal_from([&] { report_from_json(text, "r.json"); });
}

std::string refusal(const char* place, const Json& value) {
  Json document = kPlain;
  document[Json::json_pointer(place)] = value;
  return refusal(document.dump());
}

TEST_CASE("a report that is read and written again keeps every promised key") {
  const Json written = Json::parse(to_json(report_from_json(kPlain.dump(), "r.json")));
  for (const Json& step : Json::diff(kPlain, written)) CHECK(step["op"] == "add");
}

TEST_CASE("regions, paging, budgets and the reason for accepting survive the round trip") {
  Report report = report_from_json(kPlain.dump(), "r.json");
  report.new_build.regions = {{"FLASH", 0xffffffff80000000, 100, 130}};
  report.budgets = {{"load", BudgetResult::Kind::Growth, BudgetResult::Status::Accepted, 1, 3, "s",
                     report.findings}};
  report.accepted = "a new feature";
  report.new_build.paging = Paging{4096, 700};
  CHECK(Json::parse(to_json(report))["new"]["regions"][0]["free"] == -30);
  const Report read = report_from_json(to_json(report), "r.json");
  CHECK(read.new_build.regions.at(0).origin == 0xffffffff80000000);
  CHECK(read.new_build.paging.value_or(Paging{}).gaps == 700);
  CHECK_FALSE(read.old_build.value_or(read.new_build).paging);
  CHECK(read.budgets.at(0).status == BudgetResult::Status::Accepted);
  CHECK(read.budgets.at(0).findings.size() == 1);
  CHECK(read.accepted == "a new feature");
}

TEST_CASE("any bytes in a label make valid JSON, and valid text stays as it is") {
  Report report;
  report.by = {Dimension::Symbol};
  report.rows = {{{"a\"b\\c\n\x1b größe"}, 0, 1}, {{"caf\xe9"}, 0, 1}};
  const Json rows = Json::parse(to_json(report))["rows"];
  CHECK(rows[0] == Json{{"symbol", "a\"b\\c\n\x1b größe"}, {"bytes", 1}});
  CHECK(rows[1]["symbol"] == "caf\\xe9");
}

TEST_CASE("a stored report that is not sound is refused, with the place") {
  const std::string no = "r.json is not a sizediff report: ";
  CHECK(refusal("/rows/0/old", "9") == no + "rows[0].old is not a whole number from 0 up.");
  CHECK(refusal("/rows/0/new", -1) == no + "rows[0].new is not a whole number from 0 up.");
  CHECK(refusal("/delta", 1.5) == no + "delta is not a whole number.");
  CHECK(refusal("/delta", INT64_MIN) == no + "delta is too large.");
  CHECK(refusal("/new/totals/load", UINT64_MAX) == no + "new.totals.load is too large.");
  CHECK(refusal("/rows/0/dtype", nullptr) == no + "rows[0].dtype is missing.");
  CHECK(refusal("/new/paging", Json{{"page_size", 0}, {"gaps", 1}}) ==
        no + "new.paging.page_size is zero.");
  CHECK(refusal("/findings", 3) == no + "findings is not a list.");
  CHECK(refusal("/findings/0/kind", "x").starts_with(no + "findings[0].kind has a value"));
  CHECK(refusal("/format_version", 2).starts_with("r.json has format version 2"));
  CHECK(refusal("[]") == no + "its top level is not an object.");
  CHECK(refusal(std::string(100000, '[')) == no + "it nests more than 32 deep.");
  CHECK(refusal(kPlain.dump().substr(0, 90)).starts_with("r.json is not JSON"));
  CHECK(refusal("/a_later_key", "[[[[") == "");
}

}  // namespace
}  // namespace sizediff
