#include "read/lief/contained.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "base/fail.h"
#include "base/stage_timer.h"
#include "read/byte_reader.h"

namespace sizediff {
namespace {

// ONNX Runtime's 36 MB library, with 160,000 symbols, takes LIEF 0.5 s and 134 MB. An entry of 16
// bytes costs it up to 500.
struct Limits {
  std::uint64_t seconds = 0;
  std::uint64_t bytes = 0;

  explicit Limits(std::span<const Bytes> files) {
    std::uint64_t all = 0;
    std::uint64_t largest = 0;
    for (const Bytes file : files) {
      all += file.size();
      largest = std::max<std::uint64_t>(largest, file.size());
    }
    seconds = 3 + (all >> 23);
    bytes = (256 << 20) + 24 * largest + 4 * all;
  }
};

// The folders in which the loader looks for this code's libraries: the build folder, or the one
// that the install fills.
std::string find_program() {
  Dl_info symbol{};
  void* self = nullptr;
  Dl_serinfo sizes{};
  if (dladdr1(reinterpret_cast<void*>(&find_program), &symbol, &self, RTLD_DL_LINKMAP) == 0 ||
      dlinfo(self, RTLD_DI_SERINFOSIZE, &sizes) != 0) {
    return "";
  }
  std::vector<Dl_serinfo> storage(sizes.dls_size / sizeof sizes + 1, sizes);
  if (dlinfo(self, RTLD_DI_SERINFO, storage.data()) != 0) return "";
  const Dl_serpath* folders = storage[0].dls_serpath;
  for (const Dl_serpath& folder : std::span(folders, sizes.dls_cnt)) {
    // An empty part of a search path stands for the current folder, which may be anyone's.
    if (folder.dls_name[0] != '/') continue;
    std::string path = fmt::format("{}/{}", folder.dls_name, lief::kProgramName);
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

const std::string& program() {
  static const std::string kPath = find_program();
  return kPath;
}

// The program, with one socket for its input and output.
class Child {
 public:
  Child(std::string_view word, const Limits& limits) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) cannot_start(errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    std::array words = {program(), std::string(word), std::to_string(limits.seconds),
                        std::to_string(limits.bytes)};
    std::array<char*, 5> arguments{};
    std::ranges::transform(words, arguments.begin(), [](std::string& it) { return it.data(); });
    const int error = posix_spawn(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    socket_ = ends[0];
    if (error == 0) return;
    close(socket_);
    cannot_start(error);
  }
  ~Child() { wait(); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Where the program has ended, the answer tells.
  void send_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) return;
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
  }

  std::string answer() const {
    shutdown(socket_, SHUT_WR);
    std::string all;
    std::array<char, 1 << 16> block;
    for (ssize_t count = 0; (count = read(socket_, block.data(), block.size())) != 0;) {
      if (count < 0 && errno != EINTR) break;
      all.append(block.data(), std::max<ssize_t>(count, 0));
    }
    return all;
  }

  // Its status; 0 in a host that does not collect those of its children.
  int wait() {
    int status = 0;
    if (socket_ < 0) return status;
    close(std::exchange(socket_, -1));
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
  }

 private:
  [[noreturn]] static void cannot_start(int error) {
    fail("cannot run {}: {}.", program(), std::generic_category().message(error));
  }

  pid_t id_ = 0;
  int socket_ = -1;
};

template <typename Part>
void receive(ByteReader& reader, Part& part) {
  if constexpr (requires { part.data(); }) {
    std::uint64_t count = 0;
    receive(reader, count);
    const Bytes bytes =
        reader.take(std::min<std::uint64_t>(count, reader.remaining() + 1) * sizeof *part.data());
    part.resize(count);
    if (count > 0) std::memcpy(part.data(), bytes.data(), bytes.size());
  } else {
    std::memcpy(&part, reader.take(sizeof part).data(), sizeof part);
  }
}

[[noreturn]] void refuse(std::string_view path, int status, const Limits& limits) {
  constexpr int kLoaderFailed = 127;
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (code == kLoaderFailed) {
    fail("cannot read {}: {} lacks its libraries. Run it to see which.", path, program());
  }
  if (code == lief::kOutOfMemory) {
    fail("{} is damaged: its tables ask for more than the {} MiB that a file of its size may take.",
         path, limits.bytes >> 20);
  }
  if (signal == SIGXCPU || signal == SIGKILL) {
    fail("{} is damaged: LIEF was stopped after at most {} seconds on it.", path,
         limits.seconds + 1);
  }
  fail("{} is damaged, or of a kind that LIEF does not know: LIEF failed on it.", path);
}

template <typename Found>
std::vector<Found> parse(std::string_view path, std::string_view word, std::string_view format,
                         std::span<const Bytes> files) {
  if (!has_lief()) {
    fail(
        "{} is {}, and this sizediff was built without LIEF 0.17, which reads those. Build it with "
        "`make DEPS=conda`, or pass the linker's map instead.",
        path, format);
  }
  const StageTimer timer("parse with LIEF");
  const Limits limits(files);
  Child child(word, limits);
  for (const Bytes file : files) {
    const std::uint64_t size = file.size();
    child.send_all({reinterpret_cast<const char*>(&size), sizeof size});
    child.send_all(as_text(file));
  }
  const std::string answer = child.answer();
  const int status = child.wait();
  std::vector<Found> found(files.size());
  try {
    ByteReader reader(as_bytes(answer), {});
    for (Found& it : found) it.each_part([&](auto&... parts) { (receive(reader, parts), ...); });
  } catch (const Damage&) {
    refuse(path, status, limits);
  }
  return found;
}

}  // namespace

bool has_lief() { return !program().empty(); }

std::vector<lief::MachOTables> parse_macho_files(std::string_view path,
                                                 std::span<const Bytes> files) {
  return parse<lief::MachOTables>(path, lief::kMachOWord, "in Apple's format, Mach-O", files);
}

lief::PeTables parse_pe_file(const InputFile& file) {
  const std::array files = {file.bytes()};
  lief::PeTables tables =
      std::move(parse<lief::PeTables>(file.path(), lief::kPeWord, "a Windows PE file", files)[0]);
  if (!tables.problem.empty()) fail("{} is damaged: {}.", file.path(), tables.problem);
  return tables;
}

}  // namespace sizediff
