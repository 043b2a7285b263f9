// The constants that one function passes to its callees. Tracing keeps none of these, so the few
// functions whose calls matter are followed again.
#pragma once

#include <optional>
#include <vector>

#include "code/code_graph.h"

namespace sizediff {

struct CallSite {
  struct Argument {
    Register in = 0;
    std::uint64_t number = 0;
  };

  // kNoIndex for a call through a pointer.
  Index callee = kNoIndex;
  std::vector<Argument> arguments;
  std::optional<std::uint64_t> second_argument;
};

class FunctionTracer;

class CallReader {
 public:
  CallReader(const Memory& memory, const Layout& layout, const Rulebook& rulebook,
             const EntityNames& names, const CodeGraph& code);
  ~CallReader();

  // Of a function that was traced, without its cold part: tail calls too, in the order of the code.
  std::vector<CallSite> calls_of(Index function);

 private:
  Surroundings surroundings_;
  TraceStorage storage_;
  std::unique_ptr<FunctionTracer> tracer_;
};

}  // namespace sizediff
