#include "cli/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "base/fail.h"
#include "cli/held_signals.h"

namespace sizediff {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& path, int error) {
  fail("cannot write {}: {}.", is_standard_output(path) ? "to standard output" : path,
       std::strerror(error));
}

// Returns errno's value, or 0.
int write_all(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(descriptor, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) contents.remove_prefix(written);
  }
  return 0;
}

int write_and_close(int descriptor, std::string_view contents) {
  const int error = write_all(descriptor, contents);
  return close(descriptor) != 0 && error == 0 ? errno : error;
}

// A name for an open descriptor may lead to a regular file, which is not ours to replace.
bool is_stream(const std::string& path) {
  std::error_code ignored;
  return path == "/dev/stderr" || path.starts_with("/dev/fd/") || path.starts_with("/proc/") ||
         fs::is_other(path, ignored);
}

// Where the contents belong: a symbolic link stays one.
fs::path destination_of(const std::string& path) {
  constexpr int kMostLinks = 40;
  fs::path place = path;
  std::error_code error;
  for (int links = 0; fs::is_symlink(place, error); ++links) {
    if (links == kMostLinks) cannot_write(path, ELOOP);
    place = place.parent_path() / fs::read_symlink(place, error);
  }
  return place.has_parent_path() ? place : "." / place;
}

mode_t mode_for(const fs::path& destination) {
  struct stat existing = {};
  if (stat(destination.c_str(), &existing) == 0) return existing.st_mode & 0777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

void replace_file(const std::string& path, std::string_view contents) {
  const fs::path destination = destination_of(path);
  std::string temporary = destination.parent_path() / ".sizediff-XXXXXX";
  const HeldSignals held;
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) cannot_write(path, errno);
  fchmod(descriptor, mode_for(destination));
  int error = write_and_close(descriptor, contents);
  if (error == 0 && rename(temporary.c_str(), destination.c_str()) != 0) error = errno;
  if (error == 0) return;
  unlink(temporary.c_str());
  cannot_write(path, error);
}

}  // namespace

bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

void check_writable(const std::string& path) {
  if (path.empty()) fail("-o needs a file's name.");
  if (is_standard_output(path) || is_stream(path)) return;
  const fs::path destination = destination_of(path);
  std::error_code ignored;
  if (fs::is_directory(destination, ignored)) cannot_write(path, EISDIR);
  if (access(destination.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(path, errno);
  if (access(destination.parent_path().c_str(), W_OK | X_OK) != 0) cannot_write(path, errno);
}

void write_output(const std::string& path, std::string_view contents) {
  check_writable(path);
  int error = 0;
  if (is_standard_output(path)) {
    error = write_all(STDOUT_FILENO, contents);
  } else if (is_stream(path)) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    error = descriptor < 0 ? errno : write_and_close(descriptor, contents);
  } else {
    replace_file(path, contents);
  }
  if (error != 0) cannot_write(path, error);
}

}  // namespace sizediff
