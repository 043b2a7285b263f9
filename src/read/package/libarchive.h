// What both users of libarchive need of it.
#pragma once

#include <archive.h>

#include <memory>
#include <new>
#include <string>
#include <string_view>

#include "base/fail.h"
#include "base/prose.h"

namespace sizediff {

using ArchiveReader = std::unique_ptr<archive, int (*)(archive*)>;

inline ArchiveReader new_archive_reader() {
  ArchiveReader reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  return reader;
}

inline std::string_view cause_in(archive* reader) {
  const char* text = archive_error_string(reader);
  const std::string_view cause = text == nullptr ? "its data makes no sense" : text;
  return cause.substr(0, cause.find_last_not_of(". \n") + 1);
}

[[noreturn]] inline void refuse_package(const std::string& path, std::string_view cause) {
  fail("{} cannot be unpacked: {}. If it is damaged or cut short, fetch or build it again.",
       printable(path), printable(cause));
}

}  // namespace sizediff
