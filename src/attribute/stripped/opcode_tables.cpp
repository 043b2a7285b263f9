#include "attribute/stripped/opcode_tables.h"

#include <algorithm>
#include <set>

#include "code/call_sites.h"

namespace sizediff {
namespace {

// Fewer calls with a number and a table could be anything.
constexpr std::size_t kFewestOperators = 3;
// One that hands out a table may leave that to another, which chooses among kernels.
constexpr int kMostForwardings = 3;

// A call that may register an operator.
struct Entry {
  Index callee = kNoIndex;
  std::string_view op;
  bool by_name = false;
  // What was called just before, unless the table itself is passed.
  Index getter = kNoIndex;
  Address table = 0;
};

class TableFinder {
 public:
  TableFinder(const TracedProgram& program, const StrippedRules& rules,
              std::span<const std::string> opcodes)
      : program_(program),
        rules_(rules),
        opcodes_(opcodes),
        word_(program.memory.image().target.pointer_size) {}

  std::vector<Registered> run() {
    const std::vector<FunctionTrace>& traces = program_.code.functions;
    handed_out_.resize(traces.size());
    for (Index entity = 0; entity < traces.size(); ++entity) handed_out_[entity] = table_of(entity);
    CallReader reader(program_.memory, program_.layout, program_.rulebook, program_.names,
                      program_.code);
    for (Index entity = 0; entity < traces.size(); ++entity) {
      if (may_register(traces[entity])) add_resolver(entries_in(reader.calls_of(entity)));
    }
    add_variants();
    return std::move(found_);
  }

 private:
  Index function_in(Address table, std::size_t word) const {
    return program_.function_at(program_.memory.pointer_at(table + word * word_).value_or(0));
  }

  bool is_table(Address address) const {
    const Section* section = program_.memory.section_at(address);
    if (section == nullptr || section->content != Content::Data) return false;
    for (std::size_t i = 0; i < rules_.table.size(); ++i) {
      const Address at = address + i * word_;
      const bool is_null =
          program_.memory.pointer_at(at).value_or(0) == 0 && program_.memory.read(at, word_) == 0;
      const bool is_function = function_in(address, i) != kNoIndex;
      const TableWord word = rules_.table[i];
      if (is_function
              ? word == TableWord::Number
              : word == TableWord::Function || (word == TableWord::FunctionOrNull && !is_null)) {
        return false;
      }
    }
    return true;
  }

  // 0 unless the function refers to nothing else.
  Address table_of(Index function) const {
    for (int step = 0; step <= kMostForwardings && function != kNoIndex; ++step) {
      const Stored<CodeReference>& references = program_.code.trace_of(function).references;
      if (references.size() != 1) break;
      const CodeReference& only = references[0];
      if (only.access == Access::Pointer) return is_table(only.target) ? only.target : 0;
      function = only.entity;
    }
    return 0;
  }

  Address handed_out_by(Index function) const {
    return function < handed_out_.size() ? handed_out_[function] : 0;
  }

  bool may_register(const FunctionTrace& trace) const {
    const auto leads_to_table = [&](const CodeReference& it) {
      return it.access == Access::Pointer ? is_table(it.target) : handed_out_by(it.entity) != 0;
    };
    return static_cast<std::size_t>(std::ranges::count_if(trace.references, leads_to_table)) >=
           kFewestOperators;
  }

  std::vector<Entry> entries_in(std::span<const CallSite> calls) const {
    std::vector<Entry> entries;
    for (std::size_t i = 0; i < calls.size(); ++i) {
      std::optional<std::uint64_t> second = calls[i].second_argument;
      const Address handed = i > 0 ? handed_out_by(calls[i - 1].callee) : 0;
      // A compiler that knows the getter to leave a register alone may set that before it.
      if (!second && handed != 0) second = calls[i - 1].second_argument;
      if (!second || calls[i].callee == kNoIndex) continue;
      const bool by_name = *second >= opcodes_.size();
      Entry entry = {calls[i].callee, by_name ? program_.string_at(*second) : opcodes_[*second],
                     by_name};
      for (const CallSite::Argument& argument : calls[i].arguments) {
        if (is_table(argument.number)) entry.table = argument.number;
      }
      if (handed != 0 && (entry.table == 0 || entry.table == handed)) {
        entry.getter = calls[i - 1].callee;
        entry.table = handed;
      }
      if (!entry.op.empty() && entry.table != 0) entries.push_back(entry);
    }
    return entries;
  }

  // A resolver gives each opcode one table, through a few overloads of one function.
  void add_resolver(std::span<const Entry> entries) {
    std::set<std::string_view> numbered;
    std::set<Address> tables;
    std::set<Index> callees;
    std::size_t count = 0;
    for (const Entry& entry : entries) {
      if (entry.by_name) continue;
      numbered.insert(entry.op);
      tables.insert(entry.table);
      callees.insert(entry.callee);
      ++count;
    }
    if (numbered.size() < count || tables.size() < kFewestOperators || callees.size() == count)
      return;
    for (const Entry& entry : entries) {
      if (entry.op.find_first_of(" %\n") != std::string_view::npos) continue;
      if (entry.getter != kNoIndex) found_.push_back({entry.getter, std::string(entry.op), true});
      add_table(entry.table, entry.op);
      registered_.insert(entry.table);
    }
  }

  void add_table(Address table, std::string_view op) {
    for (std::size_t i = 0; i < rules_.table.size(); ++i) {
      const Index function = function_in(table, i);
      if (function != kNoIndex) found_.push_back({function, std::string(op)});
    }
  }

  // An operator can have further kernels that nothing registers, such as a plain one for tests.
  // Their tables have functions that only that operator's has too. One that nothing refers to would
  // else pass for the end of the table before it.
  void add_variants() {
    std::map<Index, std::set<std::string>> operators;
    for (const Registered& it : found_) operators[it.function].insert(it.op);
    const auto operator_of = [&](Address table) {
      std::set<std::string> own;
      for (std::size_t i = 0; i < rules_.table.size(); ++i) {
        const auto known = operators.find(function_in(table, i));
        if (known != operators.end() && known->second.size() == 1)
          own.insert(*known->second.begin());
      }
      return own.size() == 1 ? *own.begin() : std::string();
    };
    for (Index getter = 0; getter < handed_out_.size(); ++getter) {
      if (handed_out_[getter] == 0 || operators.contains(getter)) continue;
      const std::string op = operator_of(handed_out_[getter]);
      if (!op.empty()) found_.push_back({getter, op, true});
    }
    for (const Section& section : program_.memory.image().sections) {
      const auto inside = registered_.lower_bound(section.address);
      const Address end = section.address + section.bytes.size();
      if (!section.mapped || inside == registered_.end() || *inside >= end) continue;
      for (Address at = section.address + (*inside - section.address) % word_; at < end;
           at += word_) {
        const std::string op = is_table(at) ? operator_of(at) : "";
        if (!op.empty()) add_table(at, op);
      }
    }
  }

  const TracedProgram& program_;
  const StrippedRules& rules_;
  std::span<const std::string> opcodes_;
  unsigned word_;
  // For each function, its table or 0.
  std::vector<Address> handed_out_;
  std::set<Address> registered_;
  std::vector<Registered> found_;
};

}  // namespace

std::vector<Registered> find_opcode_tables(const TracedProgram& program, const StrippedRules& rules,
                                           std::span<const std::string> opcodes) {
  return TableFinder(program, rules, opcodes).run();
}

}  // namespace sizediff
