#include "scenarios/lief/samples.h"
#include "scenarios/planted_pair.h"

namespace sizediff::test {

TEST_CASE("planted bytes land in their rows in Mach-O files, linked or not, on both processors") {
  if (!Samples::is_possible()) return;
  for (const char* target : {"macos-arm64", "macos-x86_64"}) {
    for (const char* level : {"OPT=-O2", "OPT=-Os"}) {
      const PlantedPair pair(target, level);
      pair.check_linked_and_not();
      pair.check(Input::Stripped);
    }
  }
}

TEST_CASE("planted bytes land in their rows in PE files") {
  if (!Samples::is_possible()) return;
  PlantedPair("windows-x86_64", "OPT=-O2").check();
  PlantedPair("windows-x86_64", "OPT=-Os").check();
}

}  // namespace sizediff::test
