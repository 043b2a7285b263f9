#include "attribute/dtype_switches.h"

#include <algorithm>
#include <bit>
#include <map>

namespace sizediff {
namespace {

// A switch, and all that the rules ask of it.
struct Suspect : Switch {
  const DtypeEnum* dtypes = nullptr;
  Index entity = 0;
  Index number = 0;
  bool in_kernel = false;
  bool on_other_parameter = false;
  // The values with a case that the rules have no name for.
  Lanes unnamed = 0;
  bool has_float = false;
  // As an ordinary enum's values do, from 0 or 1.
  bool counts_up = false;
  // A case calls a function whose name has that case's dtype first.
  bool calls_its_dtype = false;
  // These two depend on the other switches.
  bool reads_dtype = false;
  bool holds_switch = false;

  bool several() const { return case_count >= 2; }
  bool others_fail() const { return fallback != Fallback::Continues; }
  bool like_dtypes() const { return has_float && !counts_up && case_count >= 3; }
  // A runtime that is newer than its rules has further dtypes, but they are few, and none is 0.
  bool is_foreign() const {
    return (unnamed & 1) != 0 || std::popcount(unnamed) > std::popcount(live & ~unnamed);
  }
  bool has_few_unnamed() const { return std::popcount(unnamed) * 4 <= std::popcount(live); }
  // Its default has a message, if none that the rules know.
  bool complains() const { return has_float && !counts_up && message != Message::None; }
  bool float_in_byte() const { return width == 1 && has_float; }
  // Where the rules place the field, only a message that they know, a check's, speaks against it.
  bool has_own_message() const {
    return dtypes->offset >= 0 && reads_dtype ? message == Message::Error
                                              : message != Message::None;
  }
};

struct Criterion {
  SwitchRule name;
  bool (*holds)(const Suspect&);
};

using enum SwitchRule;

// These go by the switch alone, and come first.
constexpr Criterion kScreening[] = {
    {DefaultMessage, [](const Suspect& s) { return s.message == Message::UnhandledDtype; }},
    {OutsideKernel, [](const Suspect& s) { return !s.in_kernel; }},
    {ForeignValue, [](const Suspect& s) { return s.is_foreign(); }},
    {OtherParameter, [](const Suspect& s) { return s.on_other_parameter; }},
};

constexpr Criterion kRules[] = {
    {Field, [](const Suspect& s) { return s.several() && s.others_fail() && s.reads_dtype; }},
    {LikeDtypes,
     [](const Suspect& s) { return s.others_fail() && s.like_dtypes() && s.has_few_unnamed(); }},
    // Any pointer leads to offset 0, so there the values must speak for a dtype too.
    {OpenField,
     [](const Suspect& s) {
       return s.reads_dtype && (s.field > 0 || s.like_dtypes() || s.complains()) && s.several() &&
              std::popcount(s.own) >= 2;
     }},
    {ForeignValue, [](const Suspect& s) { return s.unnamed != 0; }},
    // Without logging, a default that only returns a status is not seen to fail.
    {NamedCallee, [](const Suspect& s) { return s.several() && s.calls_its_dtype; }},
    {OpenValues,
     [](const Suspect& s) { return s.width == 1 && s.like_dtypes() && std::popcount(s.own) >= 4; }},
    {DefaultGoesOn, [](const Suspect& s) { return !s.others_fail(); }},
    {CaseLeft,
     [](const Suspect& s) {
       return !s.several() && s.failing != 0 && (s.reads_dtype || s.float_in_byte());
     }},
    {OwnMessage, [](const Suspect& s) { return s.has_own_message(); }},
    {Gaps, [](const Suspect& s) { return s.several() && s.width == 1 && !s.counts_up; }},
    {OrdinaryEnum, [](const Suspect& s) { return s.several(); }},
    // What is left of a switch when one dtype is selected looks just like a check of an argument.
    {CheckThatReturns, [](const Suspect& s) { return s.fallback == Fallback::Reports; }},
    {CheckBeforeSwitch, [](const Suspect& s) { return s.holds_switch && !s.has_float; }},
    {LoneField, [](const Suspect& s) { return s.reads_dtype; }},
    {LoneFloat, [](const Suspect& s) { return s.float_in_byte(); }},
};

SwitchRule first_that_holds(std::span<const Criterion> rules, const Suspect& suspect) {
  for (const Criterion& rule : rules) {
    if (rule.holds(suspect)) return rule.name;
  }
  return None;
}

// The enum of the function's own runtime, or else the first that is as wide.
const DtypeEnum* fitting_enum(const Program& program, Index entity, const Switch& found) {
  const auto fits = [&](const Runtime& runtime) { return runtime.dtypes.fits(found.width); };
  const std::span<const Runtime> runtimes = program.rulebook->runtimes();
  const Index own = program.name(entity).runtime;
  if (own != kNoIndex && fits(runtimes[own])) return &runtimes[own].dtypes;
  if (own != kNoIndex && !runtimes[own].dtypes.names.empty()) return nullptr;
  // A library's kernel has one dtype, and switches on how many elements are left.
  if (program.name(entity).library) return nullptr;
  const auto first = std::find_if(runtimes.begin(), runtimes.end(), fits);
  return first != runtimes.end() ? &first->dtypes : nullptr;
}

bool calls_its_dtype(const Program& program, const Suspect& s) {
  const FunctionTrace& trace = program.code.functions[s.entity];
  for (Index zone = 0; zone < trace.zones.size(); ++zone) {
    const Index path = trace.zones[zone].path;
    if (path == 0 || trace.paths[path].in_switch != s.number) continue;
    const Lanes values = trace.paths[path].values;
    if (!is_one_dtype(values) || (values & s.live & ~s.unnamed) == 0) continue;
    for (const Link& link :
         program.graph.links_of_part(program.graph.first_part(s.entity) + zone)) {
      const std::vector<std::string>& named = program.name(link.to).dtypes;
      if (!named.empty() && named[0] == s.dtypes->names[first_lane(values)]) return true;
    }
  }
  return false;
}

Suspect suspect_of(const Program& program, Index entity, Index number, Text op) {
  Suspect s = {program.code.functions[entity].switches[number], nullptr, entity, number};
  s.dtypes = fitting_enum(program, entity, s);
  if (s.dtypes == nullptr) return s;
  s.in_kernel = op != Text::Empty || program.name(entity).runtime != kNoIndex;
  // A mangled name spells out the types of its parameters. A compiler's clone may take others, and
  // a byte may be the runtime's enum under another name.
  const std::string_view name = program.entity(entity).name;
  s.on_other_parameter = s.on_argument && s.width == 0 && name.starts_with("_Z") &&
                         name.find('.') == name.npos && name.find(s.dtypes->type_name) == name.npos;
  const std::vector<std::string>& names = s.dtypes->names;
  for_each_lane(s.live, [&](unsigned value) {
    if (value >= names.size() || names[value].empty()) s.unnamed |= lane(value);
    s.has_float |= value < names.size() && names[value] == "float32";
  });
  const Lanes from_start = (s.live & 1) != 0 ? s.live : s.live >> 1;
  s.counts_up = (from_start & (from_start + 1)) == 0;
  s.calls_its_dtype = !s.others_fail() && calls_its_dtype(program, s);
  return s;
}

// The offsets at which tensors keep their dtype, by the votes of the surest switches. Offset 0 is
// also where any reference leads, as a lambda's capture does, so it counts only if no other does.
class DtypeFields {
 public:
  void vote(const Suspect& s) {
    // Where selection has left each switch one case, that is mostly float32.
    const bool keeps_float =
        s.float_in_byte() && s.field > 0 && is_one_dtype(s.live) && s.fallback == Fallback::Aborts;
    const bool sure = s.message == Message::UnhandledDtype || keeps_float ||
                      (s.like_dtypes() && s.others_fail() && s.unnamed == 0);
    if (!sure || s.field < 0) return;
    const int votes = ++votes_[{s.dtypes, s.field}];
    if (s.field > 0) most_[s.dtypes] = std::max(most_[s.dtypes], votes);
  }

  bool is_read_by(const Suspect& s) {
    if (s.dtypes->offset >= 0) return s.field == s.dtypes->offset;
    const int votes = votes_[{s.dtypes, s.field}];
    const int most = most_[s.dtypes];
    if (votes == 0 || s.field == 0) return votes > 0 && most == 0;
    // If tensors start with their dtype, the other votes are for copies of it, at offsets where
    // other structures have a mode.
    if (s.counts_up && votes_[{s.dtypes, 0}] >= kLeadOfFirstField * most) return false;
    return votes * 4 >= most;
  }

 private:
  // Offset 0 has 59 times the votes of the next in TensorFlow Lite, where it is the dtype's, and a
  // third of them in react-native-executorch, where it is not.
  static constexpr int kLeadOfFirstField = 16;

  std::map<std::pair<const DtypeEnum*, std::int32_t>, int> votes_;
  std::map<const DtypeEnum*, int> most_;
};

}  // namespace

DtypeSwitches::DtypeSwitches(const Program& program, std::span<const OperatorLabel> operators) {
  std::vector<Suspect> suspects;
  DtypeFields fields;
  first_.push_back(0);
  for (Index entity = 0; entity < program.entity_count(); ++entity) {
    for (Index number = 0; number < program.code.trace_of(entity).switches.size(); ++number) {
      const Suspect s = suspect_of(program, entity, number, operators[entity].op);
      const SwitchRule rule = s.dtypes != nullptr ? first_that_holds(kScreening, s) : None;
      verdicts_.push_back({nullptr, rule});
      if (s.dtypes == nullptr || (rule != None && !accepts(rule))) continue;
      fields.vote(s);
      suspects.push_back(s);
    }
    first_.push_back(static_cast<Index>(verdicts_.size()));
  }

  // A function's inner switches come after those around them, and are decided before.
  std::vector<bool> holds_switch(verdicts_.size());
  for (auto s = suspects.rbegin(); s != suspects.rend(); ++s) {
    const Index first = first_[s->entity];
    SwitchVerdict& verdict = verdicts_[first + s->number];
    s->reads_dtype = fields.is_read_by(*s);
    s->holds_switch = holds_switch[first + s->number];
    if (verdict.rule == None) verdict.rule = first_that_holds(kRules, *s);
    if (!accepts(verdict.rule)) continue;
    verdict.dtypes = s->dtypes;
    if (!s->several() && verdict.rule != DefaultMessage) continue;
    const Stored<CasePath>& paths = program.code.functions[s->entity].paths;
    for (Index path = s->within; path != 0; path = paths[path].outer) {
      holds_switch[first + paths[path].in_switch] = true;
    }
  }
}

}  // namespace sizediff
