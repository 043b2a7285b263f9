// The names of Microsoft's C++ compiler and of Rust.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sizediff {

// Each gives nothing for a name of another kind, a malformed one or one past the limits.
std::optional<std::string> demangle_microsoft(std::string_view name);
std::optional<std::string> demangle_rust(std::string_view name);

// Rust's first scheme: an Itanium name that ends in a hash.
bool is_legacy_rust(std::string_view name);

// Mangled or not. Other names stay whole.
std::string_view without_rust_hash(std::string_view name);

}  // namespace sizediff
