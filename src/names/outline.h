// What rules look at in a name, the same whether the file spells it mangled or demangled.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sizediff {

// A symbol and what its template arguments name. Entity 0 is the symbol; the functions and classes
// in its arguments follow, inner ones first. A lambda or a local stands for the function that holds
// it, and a vtable, a thunk or a guard variable for what it serves.
class Outline {
 public:
  virtual ~Outline() = default;

  virtual std::size_t size() = 0;

  // The qualified name without arguments and anonymous namespaces: `ns::Add::Compute`. A lambda
  // outside any function ends it, as `{lambda}`. The view lives until the next call.
  virtual std::string_view path(std::size_t entity) = 0;

  // Appends its template arguments that could be dtypes, outermost first and without namespaces:
  // `float`, `Half`, `complex<float>`, `(ScalarType)6`.
  virtual void add_arguments(std::size_t entity, std::vector<std::string>& arguments) = 0;

  // The path of its first parameter's type; empty where it has none.
  virtual std::string first_parameter(std::size_t entity) = 0;

  // Whether the symbol is no more than a part of entity 0, or serves it: a lambda, a local, a
  // vtable.
  virtual bool is_part() = 0;
};

// Lives until this thread's next call of a function in names/, and no longer than `name`.
Outline& outline_of(std::string_view name);

}  // namespace sizediff
