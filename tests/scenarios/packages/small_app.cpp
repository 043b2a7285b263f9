#include "small_app.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <random>

namespace sizediff::test {
namespace {

std::string noise(std::size_t size) {
  std::mt19937 random(1);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

}  // namespace

SmallApp::SmallApp() {
  write("core.c", fmt::format(R"(
int first(int x) {{ return x * 3; }}
int second(int x) {{ return x ^ 77; }}
int third(int x) {{ return x - 9; }}
#ifdef NEW
const char lookup_table[{}] = {{1, 2, 3}};
#endif
)",
                              kTableSize));
  write("same.c", "int outside(int);\nint helper(int x) { return outside(x) + 1; }\n");
  for (const std::string abi : {"arm64-v8a", "x86_64"}) {
    link(abi, "core.c", "old/jni/" + abi + "/libcore.so");
    link(abi, "core.c", "new/jni/" + abi + "/libcore.so", "-DNEW");
  }
  link("arm64-v8a", "same.c", "old/jni/arm64-v8a/libsame.so");
  must_run("cp {old,new}/jni/arm64-v8a/libsame.so");
  write("old/assets/model.bin", noise(50'000));
  write("new/assets/model.bin", noise(53'000));
  write("new/assets/added.txt", std::string(500, 'a'));
  for (const std::string folder : {"old", "new"}) {
    write(folder + "/assets/words.txt", std::string(60'000, 'w'));
    write(folder + "/assets/größe.txt", "size");
  }
}

void SmallApp::link(const std::string& abi, const std::string& source, const std::string& output,
                    const std::string& flags) const {
  const std::map<std::string, std::string> targets = {{"arm64-v8a", "aarch64-linux-android21"},
                                                      {"armeabi-v7a", "armv7a-linux-androideabi21"},
                                                      {"x86", "i686-linux-android21"},
                                                      {"x86_64", "x86_64-linux-android21"}};
  must_run(fmt::format(
      "mkdir -p $(dirname {2}) && clang --target={0} -O1 -fPIC -shared -nostdlib -fuse-ld=lld {1} "
      "-o {2} {3}",
      targets.at(abi), source, output, flags));
}

void SmallApp::pack(const std::string& folder, const std::string& package) const {
  const char* packer = package.ends_with(".zst")              ? "cmake -E tar cf {} --zstd *"
                       : package.find(".tar") != package.npos ? "python3 -m tarfile -c {} *"
                                                              : "python3 -m zipfile -c {} *";
  must_run(fmt::format("cd {} && LC_ALL=C.UTF-8 ", folder) +
           fmt::format(fmt::runtime(packer), shell_quoted(path(package))));
}

nlohmann::json entry(const nlohmann::json& items, const std::string& key,
                     const std::string& value) {
  for (const nlohmann::json& item : items) {
    if (item.value(key, "") == value) return item;
  }
  FAIL("no ", key, " is ", value, " in ", items.dump());
  return {};
}

std::int64_t sum_of(const nlohmann::json& items, const std::string& key) {
  std::int64_t sum = 0;
  for (const nlohmann::json& item : items) sum += item[key].get<std::int64_t>();
  return sum;
}

}  // namespace sizediff::test
