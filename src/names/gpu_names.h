// What nvcc does to the names of kernels.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sizediff {

// With relocatable device code, a static's name follows a mark of its file.
std::string_view without_static_mark(std::string_view name);

// Whether it names a stub by which the host launches a kernel, or one of that stub's statics.
bool is_launch_stub(std::string_view name);

// The mangled name of the kernel, which that of its stub holds; empty for other names.
std::string_view kernel_of_stub(std::string_view name);

// The types of the first lambda in a name that has parameters, without namespaces and references.
std::vector<std::string> parameters_of_lambda(std::string_view name);

// A demangled name without the namespaces that change from build to build: that of a file's
// statics, which has a hash, and those of CUB and Thrust, which list the architectures.
std::string without_build_marks(std::string name);

}  // namespace sizediff
