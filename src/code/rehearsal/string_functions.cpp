#include "code/rehearsal/string_functions.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kLongestName = 1024;

Word byte_at(const Word& text, std::uint64_t offset, Stage& stage, PaperState& state) {
  return text.is_exact() ? stage.load(state, exact(text.bits + offset), 1) : Word();
}

Word length_of(const Word& text, Stage& stage, PaperState& state) {
  for (std::uint64_t i = 0; i < kLongestName; ++i) {
    const Word c = byte_at(text, i, stage, state);
    if (!c.is_exact(1)) return {.marks = static_cast<std::uint8_t>(c.marks & Word::kLost)};
    if (c.bits == 0) return exact(i, Word::kSettled);
  }
  return kLostWord;
}

Word compare(const Word& a, const Word& b, const Word& most, bool ends_at_nul, Stage& stage,
             PaperState& state) {
  if (!most.is_exact()) return most.is_lost() ? kLostWord : Word();
  for (std::uint64_t i = 0; i < most.bits; ++i) {
    if (i == kLongestName) return kLostWord;
    const Word x = byte_at(a, i, stage, state);
    const Word y = byte_at(b, i, stage, state);
    if (!x.is_exact(1) || !y.is_exact(1)) return x.is_lost() || y.is_lost() ? kLostWord : Word();
    if (x.bits != y.bits) return exact(x.bits - y.bits, Word::kSettled);
    if (x.bits == 0 && ends_at_nul) break;
  }
  return exact(0, Word::kSettled);
}

}  // namespace

std::optional<Word> call_string_function(std::string_view name, std::span<const Word, 3> arguments,
                                         Stage& stage, PaperState& state) {
  const Word& a = arguments[0];
  const Word& b = arguments[1];
  const Word& size = arguments[2];
  // A symbol's version.
  name = name.substr(0, name.find('@'));
  if (name == "strlen") return length_of(a, stage, state);
  if (name == "strcmp") return compare(a, b, exact(Word::kAll), true, stage, state);
  if (name == "strncmp") return compare(a, b, size, true, stage, state);
  if (name == "memcmp" || name == "bcmp") return compare(a, b, size, false, stage, state);
  if (name == "memcpy" || name == "memmove") {
    stage.copy(state, a, b, size);
  } else if (name == "memset") {
    stage.spoil(state, a, size);
  } else {
    return std::nullopt;
  }
  return a;
}

}  // namespace sizediff
