// All that differs between the demanglers of LLVM 14 and its successors.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <optional>
#include <string>

namespace sizediff {

// Up to LLVM 14 `std::name` has a kind of node of its own.
#define SIZEDIFF_LLVM_HAS_STD_NODE (LLVM_VERSION_MAJOR < 15)

// See llvm_grammar.h.
#define SIZEDIFF_LLVM_KNOWS_CONSTRAINTS (LLVM_VERSION_MAJOR >= 18)

// LLVM had its own string_view up to version 16.
template <typename LlvmText>
std::string_view view_of(const LlvmText& text) {
  return text.empty() ? std::string_view() : std::string_view(&*text.begin(), text.size());
}

// Takes over what a demangler allocated; nothing for null.
inline std::optional<std::string> adopted(char* text) {
  if (text == nullptr) return std::nullopt;
  std::string copy = text;
  std::free(text);
  return copy;
}

inline std::optional<std::string> llvm_microsoft(const std::string& name) {
  // A type descriptor has no other name.
  const bool is_named_by_type = name.starts_with("??_R0");
  const auto flags = static_cast<llvm::MSDemangleFlags>(
      llvm::MSDF_NoAccessSpecifier | llvm::MSDF_NoCallingConvention | llvm::MSDF_NoReturnType |
      llvm::MSDF_NoMemberType | (is_named_by_type ? 0 : llvm::MSDF_NoVariableType));
#if LLVM_VERSION_MAJOR < 17
  return adopted(llvm::microsoftDemangle(name.c_str(), nullptr, nullptr, nullptr, nullptr, flags));
#else
  return adopted(llvm::microsoftDemangle(name, nullptr, nullptr, flags));
#endif
}

// The one entry point for Rust whose signature every version shares.
inline std::optional<std::string> llvm_rust(const std::string& name) {
  std::string text = llvm::demangle(name);
  if (text == name) return std::nullopt;
  return text;
}

}  // namespace sizediff
