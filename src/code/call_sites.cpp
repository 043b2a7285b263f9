#include "code/call_sites.h"

#include "code/function_tracer.h"

namespace sizediff {
namespace {

// Arguments go to registers of rising numbers, but for System V's rdi and rsi.
Register second_argument_of(const CallingConvention& convention) {
  const Register first = convention.first_argument;
  const bool falls = first > 0 && (convention.arguments & mask_of(first - 1)) != 0;
  return falls ? first - 1 : first + 1;
}

}  // namespace

CallReader::CallReader(const Memory& memory, const Layout& layout, const Rulebook& rulebook,
                       const EntityNames& names, const CodeGraph& code)
    : surroundings_{memory, layout, rulebook, names, code.behaviours} {}

CallReader::~CallReader() = default;

std::vector<CallSite> CallReader::calls_of(Index function) {
  const Target& target = surroundings_.memory.image().target;
  const Layout& layout = surroundings_.layout;
  const Extent* extent = layout.extent_at(layout.entities[function].address);
  if (extent == nullptr) return {};
  if (!tracer_)
    tracer_ = std::make_unique<FunctionTracer>(surroundings_, make_decoder(target), storage_);
  std::vector<CallSite> calls = tracer_->read_calls({extent, 1});
  const Register second = second_argument_of(target.convention);
  for (CallSite& call : calls) {
    for (const CallSite::Argument& argument : call.arguments) {
      if (argument.in == second) call.second_argument = argument.number;
    }
  }
  return calls;
}

}  // namespace sizediff
