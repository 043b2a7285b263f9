#include "explain/diagnoses/prebuilt.h"

#include <algorithm>
#include <string_view>

#include "base/file_name.h"
#include "base/glob.h"

namespace sizediff {
namespace {

constexpr std::string_view kFiles[] = {
    // C libraries, and newlib's stubs for system calls.
    "libc.a", "libc_nano.a", "libc_nonshared.a", "libg.a", "libg_nano.a", "libm.a", "libm-2.*.a",
    "libpthread.a", "libnosys.a", "librdimon*.a", "libgloss.a", "libsemihost.a",
    // The compilers' own.
    "libgcc*.a", "libclang_rt.*", "libatomic.a", "libunwind.a", "libstdc++*.a", "libsupc++*.a",
    "libc++*.a",
    // Start-up files.
    "*crt0.o", "*crt1.o", "crti.o", "crtn.o", "crtbegin*.o", "crtend*.o"};

bool is_prebuilt(const Object& object) {
  const std::string_view name =
      file_name_of(object.archive.empty() ? object.member : object.archive);
  return std::any_of(std::begin(kFiles), std::end(kFiles),
                     [&](std::string_view pattern) { return glob_matches(pattern, name); });
}

}  // namespace

std::vector<bool> prebuilt_owners(const Ledger& ledger) {
  std::vector<bool> objects;
  objects.reserve(ledger.objects.size());
  for (const Object& object : ledger.objects) objects.push_back(is_prebuilt(object));
  std::vector<bool> owners;
  owners.reserve(ledger.owners.size());
  for (const Owner& owner : ledger.owners) {
    owners.push_back(owner.object != kNoIndex && objects[owner.object]);
  }
  return owners;
}

}  // namespace sizediff
