// At fixed addresses, a linked file does not say which words are addresses. A factor, a set of
// flags or half of a double can equal one, above all where flash starts at 0. These are the facts
// that rule such a reference out.
#pragma once

#include <span>
#include <vector>

#include "code/code_graph.h"
#include "code/layout/layout.h"

namespace sizediff {

// `to` is the entity at the reference's target.
bool is_number(const CodeReference& reference, Index to, const Image& image, const Layout& layout);

// `plain_data` is sorted, and is known to hold no pointers.
void drop_numbers(std::vector<Pointer>& pointers, std::span<const AddressRange> plain_data,
                  const Image& image, const Layout& layout, const Rulebook& rulebook);

}  // namespace sizediff
