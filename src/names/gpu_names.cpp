#include "names/gpu_names.h"

#include <algorithm>
#include <charconv>

#include "base/characters.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

constexpr std::string_view kStubPrefix = "__device_stub_";

}  // namespace

// `__nv_static_22__da168ce9_4_k_cu_table__Z5plainPf`: the number is the length of the mark.
std::string_view without_static_mark(std::string_view name) {
  constexpr std::string_view kPrefix = "__nv_static_";
  if (!name.starts_with(kPrefix)) return name;
  std::size_t length = 0;
  const char* const end = name.data() + name.size();
  const std::string_view rest(std::from_chars(name.data() + kPrefix.size(), end, length).ptr, end);
  const bool fits = length > 0 && length < rest.size() && rest.size() - length > 2;
  return fits && rest[length + 1] == '_' ? rest.substr(length + 2) : name;
}

bool is_launch_stub(std::string_view name) { return name.find(kStubPrefix) != name.npos; }

std::string_view kernel_of_stub(std::string_view name) {
  const std::size_t at = name.find(kStubPrefix);
  if (at == name.npos) return {};
  std::size_t digits = at;
  while (digits > 0 && is_digit(name[digits - 1])) --digits;
  std::size_t length = 0;
  std::from_chars(name.data() + digits, name.data() + at, length);
  if (length <= kStubPrefix.size()) return {};
  return name.substr(at, length).substr(kStubPrefix.size());
}

std::vector<std::string> parameters_of_lambda(std::string_view name) {
  if (name.find("Ul") == name.npos) return {};
  const std::string label = demangled(name);
  std::string_view list;
  for (std::size_t at = 0; list.empty(); ++at) {
    at = std::min(label.find("'lambda", at), label.find("{lambda", at));
    const std::size_t open = label.find('(', at);
    if (open == label.npos) return {};
    list = std::string_view(label).substr(open + 1, label.find(')', open) - open - 1);
  }
  std::vector<std::string> types(1);
  for (const char c : list) {
    std::string& type = types.back();
    if (c == ',') {
      types.emplace_back();
    } else if (c == ':') {
      type.erase(type.rfind('<') + 1);
    } else if (c != '&' && (c != ' ' || !type.empty())) {
      type += c;
      if (type.ends_with(" const")) type.erase(type.rfind(' '));
    }
  }
  return types;
}

std::string without_build_marks(std::string name) {
  for (const std::string_view mark : {"_INTERNAL_", "CUB_", "THRUST_"}) {
    for (std::size_t at = name.find(mark); at != name.npos; at = name.find(mark, at)) {
      const std::size_t end = name.find_first_of(" (,:<>", at);
      const bool is_namespace = end != name.npos && name.compare(end, 2, "::") == 0;
      if (is_namespace && (mark[0] == '_' || is_digit(name[at + mark.size()]))) {
        name.erase(at, end + 2 - at);
      } else {
        at = end;
      }
    }
  }
  return name;
}

}  // namespace sizediff
