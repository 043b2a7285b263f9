#include "cli/input_watch.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "base/fail.h"
#include "base/input_file.h"
#include "base/prose.h"
#include "cli/commands.h"

namespace sizediff {
namespace {

// A signal handler can neither lock nor format, so these form a list that only grows.
struct Mapping {
  std::uintptr_t start;
  struct stat status;
  std::string path;
  std::string message;
  const Mapping* earlier;
};

std::atomic<const Mapping*> latest = nullptr;

void note_mapping(const InputFile& file, const struct stat& status) {
  auto* mapping = new Mapping{
      reinterpret_cast<std::uintptr_t>(file.bytes().data()), status, file.path(),
      fmt::format("{} changed while it was read. Run sizediff once the build has finished.",
                  printable(file.path())),
      latest};
  while (!latest.compare_exchange_weak(mapping->earlier, mapping)) {
  }
}

void on_bus_error(int, siginfo_t* info, void*) {
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  // Addresses are used again, and the latest mapping is the one that is there.
  for (const Mapping* it = latest; it != nullptr; it = it->earlier) {
    if (address - it->start >= static_cast<std::uintptr_t>(it->status.st_size)) continue;
    static std::atomic_flag reported;
    while (reported.test_and_set()) pause();
    for (const std::string_view text : {"sizediff: ", it->message.c_str(), "\n"}) {
      if (write(STDERR_FILENO, text.data(), text.size()) < 0) break;
    }
    _exit(static_cast<int>(ExitStatus::BadInput));
  }
  std::signal(SIGBUS, SIG_DFL);
  std::raise(SIGBUS);
}

}  // namespace

void watch_inputs() {
  InputFile::observe_mappings(note_mapping);
  struct sigaction action = {};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
}

void require_inputs_unchanged() {
  for (const Mapping* it = latest; it != nullptr; it = it->earlier) {
    const struct stat& then = it->status;
    struct stat now = {};
    // A file that was removed or replaced lives on as it was.
    if (stat(it->path.c_str(), &now) != 0 || now.st_dev != then.st_dev ||
        now.st_ino != then.st_ino) {
      continue;
    }
    if (now.st_size != then.st_size || now.st_mtim.tv_sec != then.st_mtim.tv_sec ||
        now.st_mtim.tv_nsec != then.st_mtim.tv_nsec) {
      fail("{}", it->message);
    }
  }
}

}  // namespace sizediff
