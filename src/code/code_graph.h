// What tracing keeps of a program's code. Blocks are many, so a function's are merged into zones:
// the bytes that agree on being an error path, on being a switch's tests, and on the cases they lie
// in.
#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "code/switches/switches.h"

namespace sizediff {

struct Zone {
  // Of its bytes, without the addresses in them.
  std::uint64_t hash = 0;
  std::uint32_t size = 0;
  std::uint16_t path = 0;
  // The switch whose tests or table it holds, kSelectionCheck or kNoSwitch.
  std::uint16_t dispatches = kNoSwitch;
  bool error = false;
  // A literal pool or a table among the instructions.
  bool data = false;
};

struct ZoneSpan {
  Address address = 0;
  std::uint32_t size = 0;
  std::uint16_t zone = 0;
  // Code that is no error path branches here.
  bool starts_error_block = false;
};

struct CodeReference {
  Address target = 0;
  // kNoIndex for nameless data.
  Index entity = kNoIndex;
  std::uint16_t zone = 0;
  Access access = Access::Pointer;
  // As in SeenReference.
  bool is_derived : 1 = false;
  bool lacks_thumb_bit : 1 = false;
};

// An array in a CodeGraph's storage; a quarter smaller than a std::span, as there are millions.
template <typename T>
class [[gnu::packed]] Stored {
 public:
  Stored() = default;
  Stored(const T* data, std::size_t size) : data_(data), size_(static_cast<std::uint32_t>(size)) {}

  operator std::span<const T>() const { return {data_, size_}; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](std::size_t i) const { return data_[i]; }

 private:
  const T* data_ = nullptr;
  std::uint32_t size_ = 0;
};

// Of `make(i)` for each i below `size`.
template <typename T, typename Make>
Stored<T> store_each(std::size_t size, std::pmr::memory_resource& arena, const Make& make) {
  if (size == 0) return {};
  auto* kept = static_cast<T*>(arena.allocate(size * sizeof(T), alignof(T)));
  for (std::size_t i = 0; i < size; ++i) std::construct_at(kept + i, make(i));
  return {kept, size};
}

template <typename T>
Stored<T> store(const std::vector<T>& items, std::pmr::memory_resource& arena) {
  return store_each<T>(items.size(), arena, [&](std::size_t i) { return items[i]; });
}

// A function as it was before the outliner cut runs out of it, without its error paths.
struct Unoutlined {
  // Of its instructions, without the addresses in them.
  std::uint64_t hash = 0;
  // What they refer to, in their order.
  Stored<Address> targets;
};

// Empty for an entity that was not traced.
struct FunctionTrace {
  // Of its bytes, without the addresses in them.
  std::uint64_t hash = 0;
  // Only in a program that has outlined functions, and not for those.
  const Unoutlined* unoutlined = nullptr;
  Stored<Zone> zones;
  // They cover the function, the hot part first.
  Stored<ZoneSpan> spans;
  Stored<CodeReference> references;
  Stored<Switch> switches;
  Stored<CasePath> paths;
  // A bit for each byte, in the order of the spans: it holds a part of an address, or an error
  // path's constant.
  Stored<std::uint8_t> varying;
  // Of the plain numbers among those bytes, which look like parts of addresses.
  std::uint32_t numbers_hash = 0;
  std::uint16_t undecoded = 0;
  // Even its entry is an error path, as that of `abort` is, and that of `_start`.
  bool always_fails = false;
};

// A string and a function that code stores side by side, or passes to one call.
struct NamedFunction {
  Address name = 0;
  Address function = 0;
  // Where the name is stored, if that is a fixed place; else 0.
  Address slot = 0;
  // The function that does so.
  Index by = 0;
};

// The instruction at which one function refers to another entity.
struct CodeSite {
  Address address = 0;
  Index from = 0;
  Index to = 0;
};

using TraceArena = std::shared_ptr<std::pmr::monotonic_buffer_resource>;
inline TraceArena make_trace_arena() { return std::make_shared<TraceArena::element_type>(); }

struct TraceStorage {
  // Only where the image can find lines. A function that is traced again repeats its own.
  std::vector<CodeSite> sites;
  std::pmr::monotonic_buffer_resource references;
  TraceArena rest = make_trace_arena();
};

struct CodeGraph {
  // For each entity of the layout at the time of tracing.
  std::vector<FunctionTrace> functions;
  std::vector<Behaviour> behaviours;
  // The log function, where only its callers show it.
  Index nameless_log = kNoIndex;
  // Only those whose string could be an operator's name.
  std::vector<NamedFunction> named_functions;
  std::vector<Warning> warnings;
  // One for each thread.
  std::vector<std::unique_ptr<TraceStorage>> storage;

  // Shared traces point into these.
  std::vector<TraceArena> borrowed;

  // References are the largest part of the traces, and are needed only until they are linked.
  void drop_references();

  const FunctionTrace& trace_of(Index entity) const {
    static constexpr FunctionTrace kNone;
    return entity < functions.size() ? functions[entity] : kNone;
  }
};

class SharedTraces;

// Without `shared`, each function is traced on its own.
CodeGraph trace_code(const Memory& memory, const Layout& layout, const Rulebook& rulebook,
                     const EntityNames& names, SharedTraces* shared);

// Appends the function's bytes, in the order of its spans, with the varying ones as zeros.
void append_steady_bytes(const FunctionTrace& trace, const Memory& memory, std::string& bytes);

}  // namespace sizediff
