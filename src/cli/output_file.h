// Writing a file whole or not at all.
#pragma once

#include <string>
#include <string_view>

namespace sizediff {

// "-" and /dev/stdout.
bool is_standard_output(const std::string& path);

// Throws Error now for what write_output would refuse after all the work.
void check_writable(const std::string& path);

// A file takes the new contents in one step, and no signal that can be caught leaves a part behind.
// Devices and pipes are written to as they are. Throws Error.
void write_output(const std::string& path, std::string_view contents);

}  // namespace sizediff
