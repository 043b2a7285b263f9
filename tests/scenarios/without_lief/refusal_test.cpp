#include "scenarios/lief/samples.h"

namespace sizediff::test {

TEST_CASE("a build without LIEF says so, and how to get one with it") {
  if (!Samples::is_possible()) return;
  const Samples work;
  for (const std::string file :
       {"macho/apple-program", "macho/arm64.o", "archive/apple.a", "pe/mingw"}) {
    work.check_refused("show " + file, "built without LIEF");
    work.check_refused("show " + file, "make DEPS=conda");
  }
  CHECK(work.total("pe", "file") == work.number("cat pe/* | wc -c"));
  CHECK(work.run("sizediff show pe").err.find("built without LIEF") != std::string::npos);
}

}  // namespace sizediff::test
