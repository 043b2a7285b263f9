// Small programs for the tests of the ELF reader, and ways to look at what it made of them.
#pragma once

#include "read/read_build.h"
#include "support/workspace.h"

namespace sizediff::test {

// hosted.cpp has exceptions, thread-local data, an inlined call and a table of pointers.
// firmware.c and firmware.ld have a vector table, and data and code that are copied to RAM.
void write_samples(const Workspace& work);

Image image_of(const BuildPaths& paths, const Detail& limit = {});

// The message with which the build is refused; empty if it is read.
std::string refusal_of(const BuildPaths& paths);

std::uint64_t total(const Image& image, Measure measure);
// Of the sections with this name that `file` counts.
std::uint64_t bytes_in(const Image& image, std::string_view section);

// The test fails if there is none.
const Symbol& symbol_named(const Image& image, std::string_view name);
const Section& section_named(const Image& image, std::string_view name);

bool has_warning(const Image& image, std::string_view part);

// The number that a command prints, in any base that C knows.
std::uint64_t number_from(const Workspace& work, const std::string& command);

}  // namespace sizediff::test
