#include "base/unicode.h"

#include <doctest/doctest.h>

using namespace sizediff;
using namespace std::string_view_literals;

TEST_CASE("a first character is read whatever follows it, unless it is cut or overlong") {
  CHECK(first_character("\xc3\xb6\xff").point == U'ö');
  CHECK(first_character("a大小").length == 1);
  CHECK(first_character("😀").length == 4);
  for (const char* text : {"", "\xe5\xa4", "\xe0\x80\xaf", "\x80"}) {
    CHECK(first_character(text).length == 0);
  }
}

TEST_CASE("Latin-1, and UTF-16 in either order, become UTF-8") {
  CHECK(from_latin1("gr\xf6\xdf") == "größ");
  CHECK(from_utf16("\xf6\0\x3d\xd8\0\xde"sv, 1) == "ö😀");
  CHECK(from_utf16("\0\xf6\xd8\x3d\xde\0"sv, 0) == "ö😀");
  CHECK_FALSE(from_utf16("\xf6\0\x3d\xd8"sv, 1));
}
