#include "base/glob.h"

#include <doctest/doctest.h>

#include <string>

using namespace sizediff;

TEST_CASE("a star is any run of characters, and a question mark any one") {
  CHECK(glob_matches("aten::*.out", "aten::add.out"));
  CHECK(glob_matches("*.o", ".build/lib/a.o"));
  CHECK(glob_matches("int?", "int8"));
  CHECK(glob_matches("*", ""));
  CHECK_FALSE(glob_matches("int?", "int16"));
  CHECK_FALSE(glob_matches("int", "int8"));
  CHECK_FALSE(glob_matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(10000, 'a')));
}

TEST_CASE("brackets and backslashes are plain characters") {
  CHECK(glob_matches("[none]", "[none]"));
  CHECK(glob_matches("*[n*]", "[none]"));
  CHECK_FALSE(glob_matches("*[none]", "n"));
  CHECK(glob_matches("*\\*.obj", "C:\\build\\main.obj"));
}
