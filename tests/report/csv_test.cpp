#include "report/csv/csv.h"

#include <doctest/doctest.h>

namespace sizediff {
namespace {

std::string record_of(const std::string& label) {
  Report report;
  report.by = {Dimension::Symbol};
  report.rows = {{{label}, 0, 7}};
  const std::string csv = render_csv(report);
  const std::string head = "symbol,bytes\r\n";
  REQUIRE(csv.starts_with(head));
  return csv.substr(head.size());
}

TEST_CASE("a comparison's CSV has every row, changed or not") {
  Report report;
  report.old_build.emplace();
  report.by = {Dimension::Operator, Dimension::Dtype};
  report.rows = {{{"aten::add.out", "float32"}, 1200, 200, -50}, {{"[none]", "[none]"}, 5, 5}};
  CHECK(render_csv(report) ==
        "operator,dtype,old,new,delta,moved\r\n"
        "aten::add.out,float32,1200,200,-1000,-50\r\n"
        "[none],[none],5,5,0,0\r\n");
}

TEST_CASE("CSV quotes commas and doubles quotes") {
  CHECK(record_of("f(int,long)") == "\"f(int,long)\",7\r\n");
  CHECK(record_of("\"text\"") == "\"\"\"text\"\"\",7\r\n");
}

TEST_CASE("CSV keeps a long label whole") {
  const std::string label(5000, 'x');
  CHECK(record_of(label) == label + ",7\r\n");
}

TEST_CASE("no label starts a spreadsheet formula") {
  CHECK(record_of("=1+1") == "'=1+1,7\r\n");
  CHECK(record_of("+A1") == "'+A1,7\r\n");
  CHECK(record_of("-A1") == "'-A1,7\r\n");
  CHECK(record_of("@SUM(A1)") == "'@SUM(A1),7\r\n");
  CHECK(record_of("＝A1") == "'＝A1,7\r\n");
  CHECK(record_of(" =A1") == "\"' =A1\",7\r\n");
  CHECK(record_of("a;=A1") == "\"a;=A1\",7\r\n");
}

TEST_CASE("control characters in a label are spelt out in CSV") {
  CHECK(record_of("\t=A1\r\n\x1b[2J") == "\\x09=A1\\x0d\\x0a\\x1b[2J,7\r\n");
}

}  // namespace
}  // namespace sizediff
