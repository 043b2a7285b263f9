#include "explain/tools.h"

#include <algorithm>

namespace sizediff {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// `name` and the version that `text` starts with; empty where it starts with none.
std::string with_version(std::string_view name, std::string_view text) {
  std::string_view version = text.substr(0, text.find_first_not_of("0123456789."));
  while (version.ends_with('.')) version.remove_suffix(1);
  return version.empty() ? "" : std::string(name) + " " + std::string(version);
}

std::string version_after(std::string_view name, std::string_view lead, std::string_view text) {
  const std::size_t at = text.find(lead);
  return at == kNowhere ? "" : with_version(name, text.substr(at + lead.size()));
}

// The first version that starts a word outside brackets: "(Debian 12.2.0-14) 12.2.0".
std::string first_version(std::string_view name, std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    depth += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
    if (depth != 0 || text[i] != ' ') continue;
    std::string found = with_version(name, text.substr(i + (text[i + 1] == 'V' ? 2 : 1)));
    if (!found.empty()) return found;
  }
  return "";
}

}  // namespace

std::string compiler_named_in(std::string_view text) {
  text = text.substr(0, std::min(text.find(" -"), text.find(" /")));
  if (text.starts_with("GNU AS")) return "";
  if (text.starts_with("GCC:") || text.starts_with("GNU ")) return first_version("GCC", text);
  if (text.find("rustc version ") != kNowhere)
    return version_after("rustc", "rustc version ", text);
  if (text.find("clang version ") != kNowhere)
    return version_after("Clang", "clang version ", text);
  // Each of Arm's tools gives the version of the suite, in which an update is a release.
  if (constexpr std::string_view kSuite = "Component: "; text.starts_with(kSuite)) {
    text = text.substr(0, std::min(text.find(" ("), text.find(" Tool:")));
    return std::string(text.substr(std::min(kSuite.size(), text.size())));
  }
  constexpr std::string_view kWord = " Compiler";
  const std::size_t word = text.find(kWord);
  if (word == kNowhere || text.substr(0, word).find_first_of(":\\") != kNowhere) return "";
  return first_version(text.substr(0, word + kWord.size()), text.substr(word));
}

std::string linker_named_in(std::string_view text) {
  if (text.starts_with("mold ")) return version_after("mold", "mold ", text);
  if (text.starts_with("Linker: Apple ld ")) return version_after("Apple ld", "Apple ld ", text);
  if (text.starts_with("Linker: MSVC ")) return version_after("MSVC", "MSVC ", text);
  return text.starts_with("Linker:") ? version_after("LLD", "LLD ", text) : "";
}

std::set<std::string> compilers_of(const Provenance& build, bool by_debug_info) {
  std::set<std::string> names;
  if (by_debug_info) {
    for (const Compilation& unit : build.compilations) {
      if (!unit.source.empty()) names.insert(compiler_named_in(unit.command));
    }
  } else {
    for (const std::string& mark : build.toolchains) names.insert(compiler_named_in(mark));
  }
  names.erase("");
  return names;
}

bool has_compiler(const Provenance& build, std::string_view name) {
  return std::ranges::any_of(compilers_of(build),
                             [&](const std::string& it) { return it.starts_with(name); });
}

Linker linker_of(const Provenance& build) {
  const bool is_unmarked = build.linker == Linker::Unknown &&
                           (has_compiler(build, "GCC") || has_compiler(build, "Clang"));
  return is_unmarked ? Linker::Gnu : build.linker;
}

bool takes_gnu_flags(const Provenance& build) {
  const Linker linker = linker_of(build);
  if (linker == Linker::Unknown) return compilers_of(build).empty() || has_compiler(build, "rustc");
  return linker == Linker::Gnu || linker == Linker::Gold || linker == Linker::Lld ||
         linker == Linker::Mold;
}

// Not every linker's map has the memory regions, so a program counts too that shows no sign of an
// operating system.
bool is_firmware(const Ledger& ledger) {
  const Provenance& provenance = ledger.provenance;
  if (!provenance.regions.empty()) return true;
  return provenance.processor != Processor::X86 && provenance.processor != Processor::X86_64 &&
         std::none_of(ledger.sections.begin(), ledger.sections.end(), [](const LedgerSection& it) {
           return it.purpose == Purpose::DynamicLinking || it.purpose == Purpose::HostNote;
         });
}

}  // namespace sizediff
