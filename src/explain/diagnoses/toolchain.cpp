// toolchain-differs: another compiler, by .comment or the DWARF producers, another linker, or
// another build of the standard libraries.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "base/file_name.h"
#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/tools.h"

namespace sizediff {
namespace {

using Names = std::set<std::string>;

Names linkers_of(const Provenance& build) {
  Names names;
  for (const std::string& mark : build.toolchains) names.insert(linker_named_in(mark));
  names.erase("");
  return names;
}

std::vector<std::string> only_in(const Names& these, const Names& others) {
  std::vector<std::string> names;
  std::set_difference(these.begin(), these.end(), others.begin(), others.end(),
                      std::back_inserter(names));
  return names;
}

// A library from elsewhere adds its compiler's name and changes nothing else. So does a switch from
// GCC to Clang, as the start-up files stay GCC's, but then the program's own code changes.
// `extra` are the compilers that one build has beyond the other's.
bool only_a_library_differs(const Inquiry& inquiry, const std::vector<std::string>& extra) {
  // GCC's mark beside another's is that of libgcc or the C library: a switch to GCC leaves no
  // other.
  if (std::ranges::all_of(extra, [](const std::string& it) { return it.starts_with("GCC"); }) &&
      has_compiler(inquiry.build.ledger.provenance, "Clang")) {
    return true;
  }
  const Survey& build = inquiry.build;
  const Survey& old_build = *inquiry.old_build;
  std::int64_t paired = 0;
  std::int64_t resized = 0;
  for (Index owner = 0; owner < build.owners.size(); ++owner) {
    if (!build.is_function(owner) || build.partner(owner) == kNoIndex) continue;
    if (build.is_prebuilt(owner)) continue;
    paired += build.owners[owner].code;
    if (old_build.owners[build.partner(owner)].code != build.owners[owner].code) {
      resized += build.owners[owner].code;
    }
  }
  const auto has_library = [](const std::vector<FindingKind>& kinds) {
    return std::any_of(kinds.begin(), kinds.end(), [](FindingKind kind) {
      return kind == FindingKind::LibraryAdded || kind == FindingKind::LibraryRemoved;
    });
  };
  return resized * 2 < paired &&
         (has_library(inquiry.comparison->old_kinds) || has_library(inquiry.comparison->new_kinds));
}

struct Replacement {
  std::string before;
  std::string after;
  std::optional<std::int64_t> bytes_before;
  std::optional<std::int64_t> bytes_after;
};

std::optional<Replacement> replacement_of(const Names& before, const Names& after) {
  if (before.empty() || after.empty() || before == after) return std::nullopt;
  const auto text = [](const Names& these, const Names& others) {
    const std::vector<std::string> names = only_in(these, others);
    return listed(names.empty() ? only_in(these, {}) : names, 2);
  };
  return Replacement{text(before, after), text(after, before)};
}

std::optional<Replacement> other_compiler(const Inquiry& inquiry) {
  const Provenance& old_build = inquiry.old_build->ledger.provenance;
  const Provenance& new_build = inquiry.build.ledger.provenance;
  const bool unmarked = compilers_of(old_build).empty() || compilers_of(new_build).empty();
  const Names before = compilers_of(old_build, unmarked);
  const Names after = compilers_of(new_build, unmarked);
  std::optional<Replacement> replacement = replacement_of(before, after);
  const std::vector<std::string> gone = only_in(before, after);
  const std::vector<std::string> added = only_in(after, before);
  if (replacement && (gone.empty() || added.empty()) &&
      only_a_library_differs(inquiry, gone.empty() ? added : gone)) {
    return std::nullopt;
  }
  return replacement;
}

std::optional<Replacement> other_linker(const Provenance& before, const Provenance& after) {
  const bool linked = !is_unlinked(before.kind) && !is_unlinked(after.kind);
  const Linker was = linker_of(before);
  const Linker is = linker_of(after);
  if (!linked || was == Linker::Unknown || is == Linker::Unknown) return std::nullopt;
  if (was != is) return Replacement{name_of(was), name_of(is)};
  return replacement_of(linkers_of(before), linkers_of(after));
}

// The bytes of each archive, by its file's name.
using ArchiveSizes = std::map<std::string, std::int64_t>;

ArchiveSizes archives_in(const Survey& build) {
  const Ledger& ledger = build.ledger;
  std::vector<std::int64_t> objects(ledger.objects.size());
  for (Index owner = 0; owner < build.owners.size(); ++owner) {
    const Index object = ledger.owners[owner].object;
    if (object != kNoIndex) objects[object] += build.owners[owner].load;
  }
  ArchiveSizes sizes;
  for (Index i = 0; i < objects.size(); ++i) {
    if (objects[i] > 0) sizes[std::string(file_name_of(ledger.objects[i].archive))] += objects[i];
  }
  return sizes;
}

struct Variant {
  std::string name;
  std::int64_t bytes = 0;
  bool is_small = false;
};

// Nothing where the build has neither, or mixes them.
std::optional<Variant> variant_of(const ArchiveSizes& sizes, const LibraryVariants& variants) {
  std::optional<Variant> found;
  for (const bool is_small : {false, true}) {
    for (const std::string& name : is_small ? variants.small : variants.full) {
      const auto archive = sizes.find(name);
      if (archive == sizes.end()) continue;
      if (!found) found = Variant{name, 0, is_small};
      if (found->is_small != is_small) return std::nullopt;
      found->bytes += archive->second;
    }
  }
  return found;
}

struct LibraryChange {
  LibraryVariants variants;
  Variant before;
  Variant after;
};

std::vector<LibraryChange> other_libraries(const Inquiry& inquiry) {
  const ArchiveSizes old_sizes = archives_in(*inquiry.old_build);
  const ArchiveSizes new_sizes = archives_in(inquiry.build);
  std::vector<LibraryChange> changes;
  for (const LibraryVariants& variants : inquiry.build.rules.all(&RuleFile::variants)) {
    const std::optional<Variant> before = variant_of(old_sizes, variants);
    const std::optional<Variant> after = variant_of(new_sizes, variants);
    if (before && after && before->is_small != after->is_small) {
      changes.push_back({variants, *before, *after});
    }
  }
  return changes;
}

std::string advice_for(bool other_tools, const std::vector<LibraryChange>& libraries) {
  std::string tools = "Build both with one toolchain to see what the source changed.";
  if (libraries.empty()) return tools;
  const std::string& flag = libraries[0].variants.flag;
  return (other_tools ? tools + " " : "") +
         (libraries[0].after.is_small
              ? fmt::format("Link both with {} to see what the source changed.", flag)
              : fmt::format("Compile and link with {}, as the old build did.", flag));
}

}  // namespace

std::optional<Cause> find_toolchain_change(const Inquiry& inquiry) {
  const auto compiler = other_compiler(inquiry);
  const auto linker =
      other_linker(inquiry.old_build->ledger.provenance, inquiry.build.ledger.provenance);
  const std::vector<LibraryChange> libraries = other_libraries(inquiry);
  if (!compiler && !linker && libraries.empty()) return std::nullopt;
  Cause cause = {{.advice = advice_for(compiler || linker, libraries)},
                 compiler ? std::abs(inquiry.load_delta()) / 2 : 0};
  const auto is_marked = [](const Survey& it) {
    return it.ledger.provenance.linker != Linker::Unknown;
  };
  if (!linker || (is_marked(inquiry.build) && is_marked(*inquiry.old_build))) {
    cause.diagnosis.basis = Basis::Recorded;
  }
  std::vector<std::string> changes;
  const auto add = [&](std::string_view tool, const Replacement& change) {
    changes.push_back(fmt::format("the {} was {} and is {}", tool, change.before, change.after));
    cause.diagnosis.evidence.push_back(
        {fmt::format("old {}: {}", tool, change.before), "", change.bytes_before});
    cause.diagnosis.evidence.push_back(
        {fmt::format("new {}: {}", tool, change.after), "", change.bytes_after});
  };
  if (compiler) add("compiler", *compiler);
  if (linker) add("linker", *linker);
  for (const auto& [variants, before, after] : libraries) {
    add(variants.library, {before.name, after.name, before.bytes, after.bytes});
    cause.weight += std::abs(after.bytes - before.bytes);
  }
  cause.diagnosis.summary = fmt::format("The toolchain differs: {}.", listed(changes, 4));
  return cause;
}

}  // namespace sizediff
