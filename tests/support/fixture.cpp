#include "support/fixture.h"

#include <capstone/capstone.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <thread>

#include "support/locations.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

std::string cache_folder() {
  const char* folder = std::getenv("SIZEDIFF_FIXTURE_CACHE");
  return folder != nullptr ? std::filesystem::absolute(folder).string()
                           : build_path("test-fixtures");
}

std::string short_name(const std::string& settings) {
  return fmt::format("{:012x}", std::hash<std::string>()(settings) & 0xffffffffffff);
}

}  // namespace

FixtureBuild build_fixture(const std::string& settings, const std::string& link_settings) {
  const std::string folder = cache_folder() + "/" + short_name(settings);
  const std::string name = link_settings.empty() ? "program" : short_name(link_settings);
  std::filesystem::create_directories(folder);
  // The lock lets test programs run side by side. The settings of an outer make must not leak in.
  Workspace().must_run(fmt::format(
      "MAKEFLAGS= flock {0} make -j{1} -C {2} program OUT={0} OBJECTS={0}/objects NAME={3} {4} {5}",
      shell_quoted(folder), std::max(1U, std::thread::hardware_concurrency()),
      shell_quoted(source_path("fixtures")), name, settings, link_settings));
  const std::string stem = folder + "/" + name;
  return {stem + ".elf", stem + ".map", folder + "/objects"};
}

std::string tool_prefix(const std::string& target) {
  if (target == "aarch64") return "aarch64-linux-gnu-";
  if (target.starts_with("cortex-")) return "arm-none-eabi-";
  return target.starts_with("rv") ? "riscv64-unknown-elf-" : "";
}

bool can_build_for(const std::string& target) { return has_program(tool_prefix(target) + "g++"); }

bool can_link_newlib() {
  if (!can_build_for("cortex-m4")) return false;
  const bool has_newlib =
      Workspace().must_run("arm-none-eabi-gcc -print-file-name=libc_nano.a").starts_with('/');
  if (!has_newlib) report_skipped("arm-none-eabi-gcc has no newlib-nano");
  return has_newlib;
}

bool is_built_to_decode(const std::string& target) {
  return CS_API_MAJOR >= 5 || !target.starts_with("rv");
}

}  // namespace sizediff::test
