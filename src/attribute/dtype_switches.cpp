#include "attribute/dtype_switches.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace sizediff {
namespace {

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

// A mangled name spells out the types of its parameters. A compiler's clone may take others, and a
// byte may be the runtime's enum under another name.
bool is_on_other_parameter(const Switch& found, std::string_view function,
                           const DtypeEnum& dtypes) {
  constexpr std::size_t kNowhere = std::string_view::npos;
  return found.on_argument && found.width == 0 && function.starts_with("_Z") &&
         function.find('.') == kNowhere && function.find(dtypes.type_name) == kNowhere;
}

// A switch, and what its values look like.
struct Suspect {
  Suspect(const Switch& found, const DtypeEnum& of) : s(found), dtypes(of) {
    for_each_lane(s.live, [&](unsigned value) {
      all_named &= value < dtypes.names.size() && !dtypes.names[value].empty();
      has_float |= value < dtypes.names.size() && dtypes.names[value] == "float32";
    });
    const Lanes from_start = (s.live & 1) != 0 ? s.live : s.live >> 1;
    counts_up = (from_start & (from_start + 1)) == 0;
  }

  bool says_so() const { return s.message == Message::UnhandledDtype; }
  // Where the rules place the field, only a message that they know, a check's, speaks against it.
  bool says_otherwise() const {
    const bool reads_dtype = dtypes.offset >= 0 && s.field == dtypes.offset;
    return reads_dtype ? s.message == Message::Error : s.message != Message::None && !says_so();
  }
  // An ordinary enum's values count up from 0 or 1.
  bool has_dtypes_values() const {
    return all_named && has_float && !counts_up && s.case_count >= 3;
  }

  const Switch& s;
  const DtypeEnum& dtypes;
  bool all_named = true;
  bool has_float = false;
  bool counts_up = false;
};

// The offsets at which tensors keep their dtype. Offset 0 is also where any reference leads, as a
// lambda's capture or a shape's rank does, so it counts only if there is no other.
class DtypeFields {
 public:
  void vote(const Suspect& suspect) {
    const Switch& s = suspect.s;
    // Where selection has left each switch one case, that is mostly float32.
    const bool keeps_float = s.width == 1 && s.field > 0 && suspect.has_float &&
                             is_one_dtype(s.live) && s.fallback == Fallback::Aborts;
    const bool sure = suspect.says_so() || keeps_float ||
                      (suspect.has_dtypes_values() && s.fallback != Fallback::Continues);
    if (!sure || suspect.s.field < 0) return;
    const int votes = ++votes_[{&suspect.dtypes, suspect.s.field}];
    if (suspect.s.field > 0) most_[&suspect.dtypes] = std::max(most_[&suspect.dtypes], votes);
  }

  bool is_read_by(const Suspect& suspect) const {
    if (suspect.dtypes.offset >= 0) return suspect.s.field == suspect.dtypes.offset;
    const int votes = votes_for(suspect.dtypes, suspect.s.field);
    if (votes == 0) return false;
    const auto other = most_.find(&suspect.dtypes);
    const int most = other != most_.end() ? other->second : 0;
    if (suspect.s.field == 0) return most == 0;
    // If tensors start with their dtype, the other votes are for copies of it, at offsets where
    // other structures have a mode.
    if (suspect.counts_up && votes_for(suspect.dtypes, 0) >= kLeadOfFirstField * most) return false;
    return votes * 4 >= most;
  }

  bool is_passed_over_by(const Suspect& suspect) const {
    return suspect.s.field > 0 && most_.contains(&suspect.dtypes) && !is_read_by(suspect);
  }

 private:
  // Offset 0 has 59 times the votes of the next in TensorFlow Lite, where it is the dtype's, and a
  // third of them in react-native-executorch, where it is not.
  static constexpr int kLeadOfFirstField = 16;

  int votes_for(const DtypeEnum& dtypes, std::int32_t field) const {
    const auto votes = votes_.find({&dtypes, field});
    return votes != votes_.end() ? votes->second : 0;
  }

  std::map<std::pair<const DtypeEnum*, std::int32_t>, int> votes_;
  std::map<const DtypeEnum*, int> most_;
};

bool is_on_dtype_with_several_cases(const Suspect& suspect, const DtypeFields& fields) {
  const Switch& s = suspect.s;
  if (s.fallback == Fallback::Continues) {
    // Any pointer leads to offset 0, so there the values must speak for a dtype too.
    const bool reads_dtype =
        fields.is_read_by(suspect) && (s.field > 0 || suspect.has_dtypes_values());
    return (reads_dtype && std::popcount(s.own) >= 2) ||
           (s.width == 1 && suspect.has_dtypes_values() && std::popcount(s.own) >= 4);
  }
  if (fields.is_read_by(suspect) || suspect.has_dtypes_values()) return true;
  if (s.width != 1 || suspect.says_otherwise() || fields.is_passed_over_by(suspect)) return false;
  return !suspect.counts_up || std::popcount(s.live) >= 8;
}

bool lies_in(const FunctionTrace& trace, std::uint16_t path, std::size_t switch_number) {
  while (path != 0 && trace.paths[path].in_switch != switch_number) path = trace.paths[path].outer;
  return path != 0;
}

// What is left of a switch when one dtype is selected looks just like a check of an argument. A
// check has a message of its own, or returns, or stands before the real switch.
bool is_on_dtype_with_one_case(const Suspect& suspect, const DtypeFields& fields,
                               bool operator_has_switch, bool holds_switch) {
  // Flags, counts and modes take the values below this too.
  constexpr unsigned kLeastTellingValue = 4;
  const Switch& s = suspect.s;
  if (!is_one_dtype(s.own) || s.fallback == Fallback::Continues) return false;
  if (s.failing != 0) return fields.is_read_by(suspect) || (s.width == 1 && suspect.has_float);
  if (suspect.says_otherwise() || (holds_switch && !suspect.has_float)) return false;
  if (s.fallback == Fallback::Reports) return fields.is_read_by(suspect) && !operator_has_switch;
  return fields.is_read_by(suspect) || (s.width == 1 && !fields.is_passed_over_by(suspect) &&
                                        first_lane(s.own) >= kLeastTellingValue);
}

}  // namespace

DtypeSwitches::DtypeSwitches(const Program& program, std::span<const OperatorLabel> operators) {
  struct Found {
    Suspect suspect;
    Index entity;
    std::size_t slot;
  };
  std::vector<Found> suspects;
  DtypeFields fields;
  for (Index entity = 0; entity < program.code.functions.size(); ++entity) {
    first_.push_back(static_cast<Index>(enums_.size()));
    const bool in_kernel =
        operators[entity].op != Text::Empty || program.name(entity).runtime != kNoIndex;
    for (const Switch& found : program.code.functions[entity].switches) {
      enums_.push_back(nullptr);
      const DtypeEnum* dtypes = fitting_enum(program, entity, found);
      if (dtypes == nullptr) continue;
      const Suspect suspect(found, *dtypes);
      const bool may_be = in_kernel && suspect.all_named &&
                          !is_on_other_parameter(found, program.entity(entity).name, *dtypes);
      if (!suspect.says_so() && !may_be) continue;
      fields.vote(suspect);
      suspects.push_back({suspect, entity, enums_.size() - 1});
    }
  }

  std::set<Text> operators_with_switch;
  for (const auto& [suspect, entity, slot] : suspects) {
    if (suspect.says_so() ||
        (suspect.s.case_count >= 2 && is_on_dtype_with_several_cases(suspect, fields))) {
      enums_[slot] = &suspect.dtypes;
      operators_with_switch.insert(operators[entity].op);
    }
  }
  for (const auto& [suspect, entity, slot] : suspects) {
    const bool has_switch = operators_with_switch.contains(operators[entity].op);
    if (suspect.s.case_count != 1) continue;
    const FunctionTrace& trace = program.code.functions[entity];
    bool holds_switch = false;
    for (std::size_t i = 0; i < trace.switches.size(); ++i) {
      holds_switch |= enum_of(entity, i) != nullptr &&
                      lies_in(trace, trace.switches[i].within, slot - first_[entity]);
    }
    if (is_on_dtype_with_one_case(suspect, fields, has_switch, holds_switch)) {
      enums_[slot] = &suspect.dtypes;
    }
  }
}

}  // namespace sizediff
