// libFuzzer's entry points. It ignores options with two dashes, so --target=NAME is ours.
#include <fmt/format.h>

#include <cstdlib>

#include "base/parallel.h"
#include "ledger/snapshot_file.h"
#include "sizediff/error.h"
#include "targets.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace sizediff {
namespace {

const FuzzTarget* target = nullptr;

// A changed byte would only fail the checksum, so this changes a column and packs them again.
std::string mutated_snapshot(Bytes snapshot, unsigned seed) {
  SnapshotColumns columns = PackedSnapshot({"input", std::string(as_text(snapshot))}).unpack_all();
  if (columns.empty()) return "";
  std::string& column = std::next(columns.begin(), seed % columns.size())->second;
  const std::size_t size = column.size();
  // A column's length is mostly fixed by the others.
  column.resize(size + (size == 0 || seed / columns.size() % 4 == 0 ? 16 : 0));
  column.resize(
      LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(column.data()), size, column.size()));
  return pack_snapshot(columns);
}

}  // namespace
}  // namespace sizediff

using namespace sizediff;

#pragma GCC visibility push(default)

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  set_job_count(1);
  for (const std::string_view argument : std::span(*arguments, *count)) {
    for (const FuzzTarget& known : fuzz_targets()) {
      if (argument == "--list") fmt::print("{}\n", known.name);
      if (argument == fmt::format("--target={}", known.name)) target = &known;
    }
    if (argument == "--list") std::exit(0);
  }
  if (target != nullptr) return 0;
  fmt::print(stderr, "Give --target=NAME. --list prints the names.\n");
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    target->run(as_text({data, size}));
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  if (target->name == "snapshot" && seed % 31 != 0) {
    try {
      const std::string mutated = mutated_snapshot({data, size}, seed);
      if (mutated.size() <= room) return std::copy(mutated.begin(), mutated.end(), data) - data;
    } catch (const Error&) {
      // It is no snapshot any more, and is changed like any other input.
    }
  }
  return LLVMFuzzerMutate(data, size, room);
}

#pragma GCC visibility pop
