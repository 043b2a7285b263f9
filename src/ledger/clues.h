// What a reader can know a nameless function by. In the order of preference:
// - the class whose virtual function it is, or the one source file that its messages name;
// - the class or the file of all the functions that lead to it;
// - the one named function whose calls lead to it, which in a stripped file is an exported one.
// None of these is certain: a message can come from an inlined function, and a caller go unseen.
#pragma once

#include "attribute/program.h"
#include "ledger/ledger.h"

namespace sizediff {

// Sets Owner::clue. The ledger has the program's owners, which `owner_of` gives by entity.
void add_clues(const Program& program, std::span<const Index> owner_of, Ledger& ledger);

}  // namespace sizediff
