#include "attribute/dtypes.h"

#include <algorithm>
#include <map>

namespace sizediff {
namespace {

// The first two of Dtypes::lists.
constexpr Index kNone = 0;
constexpr Index kShared = 1;

class DtypeSpread {
 public:
  DtypeSpread(const Program& program, std::span<const OperatorLabel> operators,
              const DtypeSwitches& switches, TextPool& texts)
      : program_(program),
        graph_(program.graph),
        operators_(operators),
        switches_(switches),
        texts_(texts),
        inherited_(graph_.entity_count(), kNoIndex) {
    result_.lists = {{}, {Text::Shared}};
    result_.parts.resize(graph_.part_count());
  }

  Dtypes run() {
    // The head of a cycle is labelled before some of its referrers are, so it inherits nothing.
    std::vector<bool> passed(graph_.entity_count());
    for (const Index entity : graph_.order()) {
      for (const Link& link : graph_.links_of(entity)) {
        if (passed[link.to] && !is_way_back(entity, link)) inherited_[link.to] = kNone;
      }
      passed[entity] = true;
    }
    for (const Index entity : graph_.order()) label(entity);
    std::stable_sort(result_.cases.begin(), result_.cases.end(),
                     [](const DtypeCase& a, const DtypeCase& b) { return a.owner < b.owner; });
    return std::move(result_);
  }

 private:
  // In a stripped file a cold part is a function of its own, which jumps back into its hot one.
  bool is_way_back(Index from, const Link& link) const {
    return link.access == Access::Call && program_.entity(from).name.empty() &&
           graph_.sole_referrer(from) == link.to;
  }

  // A dtype takes the place of [shared], and [shared] adds nothing to a dtype.
  DtypeLabel with(DtypeLabel known, Text dtype, LabelEvidence evidence, SwitchRule rule = {}) {
    if (dtype == Text::Shared)
      return known.list == kNone ? DtypeLabel{kShared, evidence, rule} : known;
    if (known.list <= kShared) known = {kNone, evidence, rule};
    DtypeList dtypes = result_.lists[known.list].instantiation;
    if (std::find(dtypes.begin(), dtypes.end(), dtype) != dtypes.end()) return known;
    dtypes.push_back(dtype);
    const auto [entry, fresh] = numbers_.try_emplace(dtypes, result_.lists.size());
    if (fresh) result_.lists.push_back({dtypes[0], dtypes, known.list});
    return {entry->second, known.evidence, known.rule};
  }

  // The lists form a tree, in which each comes after the one that it extends.
  Index common(Index a, Index b) const {
    if (a == kNone || b == kNone) return kNone;
    while (a != b) {
      Index& later = a > b ? a : b;
      later = result_.lists[later].outer;
    }
    return a == kNone ? kShared : a;
  }

  DtypeLabel whole_entity(Index entity) {
    const NameFacts& name = program_.name(entity);
    DtypeLabel known;
    const Index inherited = inherited_[entity];
    if (inherited != kNoIndex && inherited != kNone && !graph_.is_pinned(entity) &&
        (!name.library || name.dtypes.empty())) {
      known = {inherited, LabelEvidence::Reference};
    }
    for (const std::string& dtype : name.dtypes) {
      known = with(known, texts_.intern(dtype), program_.name_evidence(entity));
    }
    return known;
  }

  Text dtype_of(const DtypeEnum& dtypes, Lanes values) {
    if (!is_one_dtype(values)) return Text::Shared;
    const unsigned value = first_lane(values);
    return value < dtypes.names.size() ? texts_.intern(dtypes.names[value]) : Text::Empty;
  }

  void label(Index entity) {
    const FunctionTrace& trace = program_.code.trace_of(entity);
    paths_.assign(std::max<std::size_t>(trace.paths.size(), 1), whole_entity(entity));
    for (std::size_t p = 1; p < trace.paths.size(); ++p) {
      const CasePath& path = trace.paths[p];
      paths_[p] = paths_[path.outer];
      const auto [dtypes, rule] = switches_.of(entity)[path.in_switch];
      const Text dtype = dtypes != nullptr ? dtype_of(*dtypes, path.values) : Text::Empty;
      if (dtype != Text::Empty) paths_[p] = with(paths_[p], dtype, LabelEvidence::SwitchCase, rule);
    }
    for (Index number = 0; number < trace.switches.size(); ++number) {
      add_cases(entity, static_cast<std::uint16_t>(number));
    }

    const Index first = graph_.first_part(entity);
    for (Index part = first; part < graph_.first_part(entity + 1); ++part) {
      const DtypeLabel known = paths_[trace.zones.empty() ? 0 : trace.zones[part - first].path];
      result_.parts[part] = known;
      for (const Link& link : graph_.links_of_part(part)) {
        Index& inherited = inherited_[link.to];
        if (link.to == entity) continue;
        inherited = inherited == kNoIndex ? known.list : common(inherited, known.list);
      }
    }
  }

  void add_cases(Index entity, std::uint16_t number) {
    const SwitchVerdict& verdict = switches_.of(entity)[number];
    const DtypeEnum* dtypes = verdict.dtypes;
    if (dtypes == nullptr) return;
    const Switch& found = program_.code.functions[entity].switches[number];
    const Index within = paths_[found.within].list;
    for_each_lane(found.live | found.failing, [&](unsigned value) {
      DtypeCase entry = {entity,
                         number,
                         CaseState::Live,
                         operators_[entity].op,
                         dtype_of(*dtypes, lane(value)),
                         Text::Shared,
                         result_.lists[within].instantiation,
                         verdict.rule};
      if (entry.dtype == Text::Empty) return;
      const auto has = [&](Lanes lanes) { return (lanes & lane(value)) != 0; };
      if (has(found.guarded)) entry.state = CaseState::Guarded;
      if (has(found.failing)) {
        entry.state = CaseState::Aborts;
        entry.labelled = Text::Empty;
      } else if (has(found.promoted)) {
        const auto as = dtypes->computed_as.find(dtypes->names[value]);
        if (as != dtypes->computed_as.end()) entry.labelled = texts_.intern(as->second);
      } else if (has(found.own)) {
        entry.labelled = entry.dtype;
      }
      result_.cases.push_back(entry);
    });
  }

  const Program& program_;
  const PartGraph& graph_;
  std::span<const OperatorLabel> operators_;
  const DtypeSwitches& switches_;
  TextPool& texts_;
  std::map<DtypeList, Index> numbers_;
  // For each entity, what its referrers so far agree on; kNoIndex before the first.
  std::vector<Index> inherited_;
  std::vector<DtypeLabel> paths_;
  Dtypes result_;
};

}  // namespace

Dtypes spread_dtypes(const Program& program, std::span<const OperatorLabel> operators,
                     const DtypeSwitches& switches, TextPool& texts) {
  return DtypeSpread(program, operators, switches, texts).run();
}

}  // namespace sizediff
