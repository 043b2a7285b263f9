// The facts about one build that several diagnoses need, gathered once.
#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "diff/diff.h"
#include "explain/explanation.h"
#include "explain/link/link_model.h"
#include "rules/loaded_rules.h"

namespace sizediff {

struct OwnerSizes {
  // All its bytes in `load`, and the instructions among them.
  std::uint32_t load = 0;
  std::uint32_t code = 0;
  // The label of its first piece of code or, without any, of its first piece.
  Text op = Text::Empty;
};

struct Survey {
  Survey(const Ledger& surveyed, const Rules& all_rules, const DiffSide* side = nullptr);

  const Ledger& ledger;
  RuleFiles rules;
  // Null for one build.
  const DiffSide* diff;
  ReferenceGraph graph;
  std::vector<OwnerSizes> owners;
  std::set<std::string_view> operators;
  std::int64_t load = 0;

  Index partner(Index owner) const { return diff->owner_partner[owner]; }
  bool is_function(Index owner) const {
    return ledger.owners[owner].kind == OwnerKind::Function && owners[owner].code > 0;
  }
  // Whether `other` has it too, with as much code.
  bool keeps_size_in(const Survey& other, Index owner) const {
    return partner(owner) != kNoIndex && other.owners[partner(owner)].code == owners[owner].code;
  }
  bool is_prebuilt(Index owner) const {
    const Index object = ledger.owners[owner].object;
    return object != kNoIndex && ledger.objects[object].prebuilt;
  }
  // Whether more than its exports have names.
  bool is_named() const {
    return ledger.provenance.detail.symbol_table || ledger.provenance.detail.map;
  }
  std::string_view name(Index owner) const { return ledger.texts[ledger.owners[owner].name]; }
  std::string_view operator_of(Index owner) const {
    return is_name(owners[owner].op) ? ledger.texts[owners[owner].op] : std::string_view();
  }

  // The rules file that has the symbol in `list`; else null. It demangles the name.
  const RuleFile* listing(std::vector<Pattern> RuleFile::*list, Index owner) const;

  std::int64_t string_bytes() const;
  // For each owner, the size of its tables of handlers and cleanups.
  std::vector<std::uint32_t> exception_tables() const;

  // Made when it is first asked for.
  const LinkModel& link() const { return link_ ? *link_ : link_.emplace(ledger); }
  // The `load` that goes if the flagged owners leave the source, with all that only they keep.
  std::int64_t saving_without(const std::vector<bool>& gone) const;

  // Its symbol, and its size in `load`.
  Evidence evidence(Index owner) const;
  // That of the largest few.
  std::vector<Evidence> largest(std::vector<Index> candidates) const;

 private:
  mutable std::optional<LinkModel> link_;
};

}  // namespace sizediff
