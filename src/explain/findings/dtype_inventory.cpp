#include "explain/findings/dtype_inventory.h"

#include <vector>

#include "diff/diff.h"
#include "explain/ledger_lookup.h"

namespace sizediff {
namespace {

// Calls `visit(outer, whole)` for "" and "a", then "a" and "a+b", and so on, until it returns
// false.
template <typename Visit>
void for_each_level(std::string_view instantiation, const Visit& visit) {
  std::string_view outer;
  while (outer.size() < instantiation.size()) {
    const std::string_view whole =
        instantiation.substr(0, instantiation.find('+', outer.size() + 1));
    if (!visit(outer, whole)) return;
    outer = whole;
  }
}

std::string_view innermost(std::string_view instantiation) {
  return instantiation.substr(instantiation.rfind('+') + 1);
}

Text instantiation_of(const Label& label) {
  return is_name(label.instantiation) ? label.instantiation : label.dtype;
}

}  // namespace

DtypeInventory::DtypeInventory(const Ledger& ledger) {
  const std::vector<bool> used = labels_in_use(ledger);
  for (std::size_t i = 0; i < used.size(); ++i) {
    const Label& label = ledger.labels[i];
    if (used[i] && label.role != Role::Error && is_name(label.dtype)) {
      add(ledger.texts[label.op], ledger.texts[instantiation_of(label)]);
    }
  }
  for (const DtypeCase& dtype_case : ledger.dtype_cases) {
    const std::string_view op = ledger.texts[dtype_case.op];
    const std::string dtype(ledger.texts[dtype_case.dtype]);
    const std::string within(is_name(dtype_case.within) ? ledger.texts[dtype_case.within] : "");
    if (dtype_case.state == CaseState::Aborts) {
      divided_.emplace(op, within);
    } else {
      add(op, within.empty() ? dtype : within + '+' + dtype);
    }
  }
}

void DtypeInventory::add(std::string_view op, std::string_view instantiation) {
  for_each_level(instantiation, [&](std::string_view outer, std::string_view whole) {
    for (const std::string_view scope : {op, std::string_view()}) {
      divided_.emplace(scope, outer);
      instantiations_.emplace(scope, whole);
      dtypes_.emplace(scope, innermost(whole));
    }
    return true;
  });
}

std::string_view DtypeInventory::lacks(const Ledger& other, const Label& label) const {
  if (!is_name(label.dtype)) return {};
  const std::string_view op = is_name(label.op) ? other.texts[label.op] : "";
  const std::string_view dtype = other.texts[label.dtype];
  if (dtypes_.contains({op, std::string(dtype)})) {
    return lacks_inner(op, other.texts[instantiation_of(label)]);
  }
  // An operator with no dtype at all may just hide its switch; only a name is proof then. Not
  // even that is where functions are not looked into, as inlining alone makes names come and go.
  const bool name_proves =
      label.dtype_evidence == LabelEvidence::Name && (other.provenance.detail.code || op.empty());
  const bool can_tell = divided_.contains({op, ""}) || name_proves;
  return can_tell ? dtype : "";
}

std::string_view DtypeInventory::lacks_inner(std::string_view op,
                                             std::string_view instantiation) const {
  std::string_view lacked;
  for_each_level(instantiation, [&](std::string_view outer, std::string_view whole) {
    if (instantiations_.contains({op, std::string(whole)})) return true;
    if (!outer.empty() && divided_.contains({op, std::string(outer)})) lacked = whole;
    return false;
  });
  return lacked;
}

}  // namespace sizediff
