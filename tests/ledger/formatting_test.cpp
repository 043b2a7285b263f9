#include "ledger/formatting.h"

#include <doctest/doctest.h>

#include "ledger/data_use.h"

namespace sizediff {

// By C11 7.21.6.1, and POSIX for numbered arguments.
TEST_CASE("a text's conversions say what it asks of a formatter") {
  for (const char* text : {"", "%", "100%", "%%f", "a 50% gain", "%-", "%l"}) {
    CHECK_MESSAGE(formatting_of(text) == Formatting::None, text);
  }
  for (const char* text : {"%d", "%-08lx", "%.*s", "%hu", "%%%p"}) {
    CHECK_MESSAGE(formatting_of(text) == Formatting::Plain, text);
  }
  for (const char* text : {"%llu", "%zu", "%hhx", "%jd", "%1$s"}) {
    CHECK_MESSAGE(formatting_of(text) == Formatting::Extended, text);
  }
  for (const char* text : {"%f", "%d %+8.3e", "%lf", "% f", "%*.*G"}) {
    CHECK_MESSAGE(formatting_of(text) == Formatting::FloatingPoint, text);
  }
  for (const char* text : {"%f %zu", "%zu %f", "%Lf", "%a"}) {
    CHECK_MESSAGE(formatting_of(text) == kFullestFormatting, text);
  }
}

}  // namespace sizediff
