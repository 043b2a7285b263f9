// A build's operators, with the dtypes that their code handles.
#pragma once

#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "explain/reference_graph.h"

namespace sizediff {

using DtypeSet = std::set<std::string_view>;

// Code that is no error path.
bool is_working_code(const Ledger& ledger, const Piece& piece);

// One dtype in one place of an operator's code.
struct Handling {
  std::string_view dtype;
  // The dtype of the code that it runs, where it shares another's.
  std::string_view runs_as;
  // The dtypes of the cases around it.
  std::vector<std::string_view> within;
  CaseState state = CaseState::Live;
  // It lies in code that other operators use too.
  bool is_shared = false;
  // It is known from a function's name, and not from a switch.
  bool is_named = false;
  // The operator's own code calls the shared function that it lies in.
  bool is_called_directly = false;
};

struct Kernel {
  Text op = Text::Empty;
  std::string_view name;
  // A registration table gives it its name.
  bool is_registered = false;
  // A function that is named for it does so: Register_CONV_2D.
  bool has_registering_function = false;
  std::vector<Index> pieces;
};

class Kernels {
 public:
  explicit Kernels(const ReferenceGraph& graph);

  const ReferenceGraph& graph() const { return graph_; }
  const Ledger& ledger() const { return graph_.ledger(); }
  // Sorted by name.
  const std::vector<Kernel>& all() const { return kernels_; }
  bool any_is_registered() const;

  std::span<const Piece> pieces_of(Index owner) const;
  std::span<const DtypeCase* const> cases_in(Index owner) const;

  // The owners outside every operator that the kernel's working code reaches.
  std::vector<Index> helpers_of(const Kernel& kernel) const;

  // In the owners that `counted` flags, or in all if it is empty.
  std::vector<Handling> handlings_of(const Kernel& kernel, const std::vector<bool>& counted) const;

  // Code that knows no dtype passes the function on, as `apply(rsqrt<float>, rsqrt<double>)` does.
  // It is then linked whichever dtypes are handled.
  bool is_argument(Index owner) const { return is_argument_[owner]; }

 private:
  std::set<std::vector<std::string_view>> other_places_of(const DtypeCase& inner) const;
  bool calls_selection_check(const Kernel& kernel, std::span<const Index> helpers) const;

  const ReferenceGraph& graph_;
  std::vector<Kernel> kernels_;
  // Sorted by owner.
  std::vector<const DtypeCase*> cases_;
  std::vector<bool> is_in_operator_;
  std::vector<bool> is_argument_;
  bool has_selection_check_ = false;
};

}  // namespace sizediff
