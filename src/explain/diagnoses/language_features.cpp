// exceptions-differ and rtti-differs: by the recorded flags, or by the tables that the compiler
// made for functions and classes that both builds have.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/prose.h"
#include "explain/diagnoses/recorded_flags.h"
#include "explain/savings/typeinfo.h"
#include "read/link_flags.h"

namespace sizediff {
namespace {

// Both features are on unless a flag turns them off, and only in C++.
std::string setting_of(std::string_view command, std::string_view on, std::string_view off) {
  const std::string_view flag = last_flag(command, {on, off});
  const bool is_cxx = command.find("++") != std::string_view::npos;
  return std::string(!flag.empty() ? flag : is_cxx ? on : "");
}

std::string exceptions_of(std::string_view command) {
  return setting_of(command, "-fexceptions", "-fno-exceptions");
}

std::string rtti_of(std::string_view command) { return setting_of(command, "-frtti", "-fno-rtti"); }

// .ARM.extab also holds the longer entries of -funwind-tables, which need no language's routine.
bool only_unwinds(const Survey& build) {
  if (build.ledger.provenance.processor != Processor::Arm) return false;
  for (Index owner = 0; owner < build.owners.size(); ++owner) {
    if (build.rules.matching(&RuleFile::personalities, build.name(owner)) != nullptr) return false;
  }
  return true;
}

// Whether it calls a function that its counterpart does not, such as a new variable's constructor.
bool gained_a_call(const Survey& build, const Survey& other, Index owner) {
  std::set<std::uint64_t> known;
  for (const Reference& reference : other.graph.from(build.partner(owner))) {
    known.insert(other.ledger.owners[reference.to_owner].key);
  }
  return std::ranges::any_of(build.graph.from(owner), [&](const Reference& reference) {
    const Owner& callee = build.ledger.owners[reference.to_owner];
    return reference.kind == ReferenceKind::Call && callee.behaviour == Behaviour::Ordinary &&
           build.ledger.labels[build.ledger.pieces[reference.from_piece].label].role !=
               Role::Error &&
           is_symbol(callee) && !known.contains(callee.key);
  });
}

// Functions that both builds have, with a table in this one alone. A new destructor or try block
// gives one too. So the other build must have none at all in its own code, no recorded flag for
// them, and the same calls in most of these functions.
std::vector<Index> tabled_only_in(const Survey& build, const Survey& other) {
  if (only_unwinds(build)) return {};
  const std::vector<std::uint32_t> others = other.exception_tables();
  for (Index owner = 0; owner < others.size(); ++owner) {
    if (others[owner] > 0 && !other.is_prebuilt(owner)) return {};
  }
  const std::vector<std::uint32_t> own = build.exception_tables();
  const RecordedFlags recorded(other);
  std::vector<Index> functions;
  std::size_t edited = 0;
  for (Index owner = 0; owner < own.size(); ++owner) {
    const Index partner = build.partner(owner);
    if (!build.is_function(owner) || partner == kNoIndex) continue;
    if (own[owner] == 0 || others[partner] > 0) continue;
    if (exceptions_of(recorded.of(partner)) == "-fexceptions") return {};
    functions.push_back(owner);
    edited += gained_a_call(build, other, owner) ? 1 : 0;
  }
  if (functions.size() < 2 || edited * 2 >= functions.size()) return {};
  // An optimiser also finds that a callee cannot throw.
  if (unchanged_share(build, other, functions) < 0.6) return {};
  return functions;
}

std::int64_t table_bytes(const Survey& build) {
  std::int64_t bytes = 0;
  for (const std::uint32_t size : build.exception_tables()) bytes += size;
  return bytes;
}

// The typeinfo of classes whose vtable both builds have, where this one alone has it. A class that
// is thrown has typeinfo under any flag, but its vtable does not point to it. Typeinfo that has
// only lost its name is still pointed to.
std::vector<Index> typed_only_in(const Survey& build, const Classes& own, const Survey& other_build,
                                 const Classes& other) {
  std::vector<Index> typeinfos;
  for (const auto& [name, vtable] : own.vtables) {
    const auto typeinfo = own.typeinfos.find(name);
    if (typeinfo == own.typeinfos.end() || !other.vtables.contains(name) ||
        other.typeinfos.contains(name)) {
      continue;
    }
    const auto references = build.graph.from(vtable);
    const auto is_nameless_data = [&](const Reference& reference) {
      const Owner& target = other_build.ledger.owners[reference.to_owner];
      return target.name == Text::Empty && target.kind != OwnerKind::Function;
    };
    if (std::ranges::any_of(other_build.graph.from(other.vtables.at(name)), is_nameless_data))
      continue;
    if (references.empty() ||
        std::any_of(references.begin(), references.end(), [&](const Reference& reference) {
          return reference.to_owner == typeinfo->second;
        })) {
      typeinfos.push_back(typeinfo->second);
    }
  }
  return typeinfos;
}

// The typeinfo, the runtime's classes behind it and what only these use; in a position-independent
// file also the relocation of each vtable's pointer to it.
std::int64_t cost_of_typeinfo(const Survey& build, const Classes& own, const Classes& other) {
  std::vector<Index> symbols;
  for (const auto& [name, owner] : own.typeinfos) {
    if (!other.typeinfos.contains(name)) symbols.push_back(owner);
  }
  for (const auto& [name, owner] : own.type_names) {
    if (!other.type_names.contains(name)) symbols.push_back(owner);
  }
  for (const auto& [name, owner] : own.vtables) {
    if (!other.vtables.contains(name) &&
        build.listing(&RuleFile::typeinfo_classes, owner) != nullptr) {
      symbols.push_back(owner);
    }
  }
  const Offer offer = without_typeinfo(build, std::move(symbols));
  return Proceeds(build.link(), std::array{&offer}).in(Measure::Load).bytes;
}

// `signs` are the symbols that show the feature in the build that has it, and `phrase` says so.
Cause feature_cause(std::string_view subject, bool is_new,
                    const std::optional<SettingChange>& change, const std::string& phrase,
                    std::vector<Evidence> signs) {
  std::vector<std::string> facts;
  if (!signs.empty()) facts.push_back(phrase);
  if (change) {
    facts.insert(facts.begin(), change_text(*change));
    const std::vector<Evidence> flags = change_evidence(*change);
    signs.insert(signs.begin(), flags.begin(), flags.end());
  }
  return {{.summary = fmt::format("{} on in the {} build only: {}.", subject, side_name(is_new),
                                  fmt::join(facts, ". ")),
           .evidence = std::move(signs),
           .basis = change ? Basis::Recorded : Basis::Inferred}};
}

}  // namespace

std::optional<Cause> find_exceptions_change(const Inquiry& inquiry) {
  const std::optional<SettingChange> change = changed_setting(inquiry, exceptions_of);
  for (const bool is_new : {true, false}) {
    const Survey& build = inquiry.side(is_new);
    const Survey& other = inquiry.side(!is_new);
    if (change && (change->new_value == "-fexceptions") != is_new) continue;
    const std::vector<Index> functions = tabled_only_in(build, other);
    if (!change && functions.empty()) continue;
    const std::string phrase =
        fmt::format("{} have exception tables, and none in the {} build",
                    counted(std::ssize(functions), "function"), side_name(!is_new));
    Cause cause = feature_cause("Exceptions are", is_new, change, phrase, build.largest(functions));
    cause.diagnosis.advice =
        fmt::format("Build both without {}, or both with it if nothing throws or catches.",
                    flags_of(build.ledger.provenance.linker).no_exceptions);
    // Landing pads and unwind entries are several times the size of the tables.
    cause.weight = 4 * std::abs(table_bytes(build) - table_bytes(other));
    return cause;
  }
  return std::nullopt;
}

std::optional<Cause> find_rtti_change(const Inquiry& inquiry) {
  const std::optional<SettingChange> change = changed_setting(inquiry, rtti_of);
  const Classes before = classes_of(*inquiry.old_build);
  const Classes after = classes_of(inquiry.build);
  for (const bool is_new : {true, false}) {
    const Survey& build = inquiry.side(is_new);
    const Classes& own = is_new ? after : before;
    const Classes& other = is_new ? before : after;
    if (change && (change->new_value == "-frtti") != is_new) continue;
    const std::vector<Index> typeinfos = typed_only_in(build, own, inquiry.side(!is_new), other);
    if (!change && typeinfos.empty()) continue;
    // Stripping takes the names of the records that a library has stopped exporting.
    const bool has_others = std::ranges::any_of(
        other.vtables, [&](const auto& it) { return other.typeinfos.contains(it.first); });
    if (!change && has_others && !inquiry.side(!is_new).is_named()) continue;
    const bool is_partial = std::ranges::any_of(other.vtables, [&](const auto& it) {
      return other.typeinfos.contains(it.first) && !inquiry.side(!is_new).is_prebuilt(it.second) &&
             own.vtables.contains(it.first);
    });
    const std::string phrase = fmt::format(
        "{} {} typeinfo {} in the {} build", counted(std::ssize(typeinfos), "class", "classes"),
        typeinfos.size() == 1 ? "has" : "have",
        typeinfos.size() == 1 ? "that it lacks" : "that they lack", side_name(!is_new));
    Cause cause = feature_cause(is_partial ? "In some of the code, RTTI is" : "RTTI is", is_new,
                                change, phrase, build.largest(typeinfos));
    cause.diagnosis.advice =
        fmt::format("Build both with {}, unless the code uses dynamic_cast or typeid.",
                    flags_of(build.ledger.provenance.linker).no_rtti);
    cause.weight = cost_of_typeinfo(build, own, other);
    if (is_new && cause.weight > 0 && build.ledger.provenance.detail.code) {
      cause.diagnosis.saving = cause.weight;
    }
    return cause;
  }
  return std::nullopt;
}

}  // namespace sizediff
