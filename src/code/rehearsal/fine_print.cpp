#include "code/rehearsal/fine_print.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "code/isa/lowering.h"
#include "code/rehearsal/word.h"

namespace sizediff {
namespace {

using Kind = Spot::Kind;
using Names = std::initializer_list<std::string_view>;

constexpr unsigned kWholeVector = 64;

bool is_among(std::string_view word, Names names) {
  return std::find(names.begin(), names.end(), word) != names.end();
}

// Of the number that starts the text.
std::optional<std::int64_t> leading_number(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const bool hex = text.starts_with("0x");
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(),
                                            number, hex ? 16 : 10);
  if (error != std::errc()) return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - number : number);
}

// An operand. Kind::Unknown with a constant is an immediate.
struct Term {
  Spot spot;
  unsigned size = 0;
  std::optional<std::int64_t> constant;
  // x86's ah, or one lane of a vector.
  bool is_part = false;

  bool is(Kind kind) const { return spot.kind == kind; }
  bool is_plain() const { return (is(Kind::Integer) && !is_part) || constant; }
  Operand value() const {
    return constant ? constant_operand(*constant) : register_operand(spot.number);
  }
};

Term register_term(Kind kind, std::int64_t number, unsigned size) {
  if (number < 0 || number >= kScratch) return {};
  return {{kind, static_cast<std::uint8_t>(number)}, size};
}

Term x86_register(std::string_view word) {
  constexpr std::array<std::string_view, 8> kStems = {"ax", "cx", "dx", "bx",
                                                      "sp", "bp", "si", "di"};
  if (word.size() < 2) return {};
  if (word.substr(1).starts_with("mm")) {
    return register_term(Kind::Vector, leading_number(word.substr(3)).value_or(-1),
                         word[0] == 'x'   ? 16
                         : word[0] == 'y' ? 32
                                          : 64);
  }
  if (const auto number = word[0] == 'r' ? leading_number(word.substr(1)) : std::nullopt) {
    const char last = word.back();
    return register_term(Kind::Integer, *number,
                         last == 'd'   ? 4
                         : last == 'w' ? 2
                         : last == 'b' ? 1
                                       : 8);
  }
  for (unsigned i = 0; i < kStems.size(); ++i) {
    const std::string_view stem = kStems[i];
    if (word == stem) return register_term(Kind::Integer, i, 2);
    if (word.substr(1) == stem) return register_term(Kind::Integer, i, word[0] == 'r' ? 8 : 4);
    if (word.substr(0, word.size() - 1) == (i < 4 ? stem.substr(0, 1) : stem) &&
        (word.back() == 'l' || word.back() == 'h')) {
      Term term = register_term(Kind::Integer, i, 1);
      term.is_part = word.back() == 'h';
      return term;
    }
  }
  return {};
}

Term aarch64_register(std::string_view word) {
  constexpr std::string_view kWidths = "bhsdq";
  if (word == "wzr" || word == "xzr") return {.size = word[0] == 'w' ? 4U : 8U, .constant = 0};
  const auto number = word.empty() ? std::nullopt : leading_number(word.substr(1));
  if (!number) return {};
  if (word[0] == 'w' || word[0] == 'x') {
    return register_term(Kind::Integer, *number, word[0] == 'w' ? 4 : 8);
  }
  if (const std::size_t width = kWidths.find(word[0]); width != kWidths.npos) {
    return register_term(Kind::Vector, *number, 1U << width);
  }
  if (word[0] != 'v') return {};
  Term term = register_term(Kind::Vector, *number, 16);
  const std::size_t lane = word.find('[');
  if (lane == word.npos) {
    if (word.ends_with(".8b") || word.ends_with(".4h") || word.ends_with(".2s")) term.size = 8;
    return term;
  }
  term.is_part = true;
  term.size = 1U << std::min<std::size_t>(kWidths.find(word[lane - 1]), 3);
  term.spot.offset = static_cast<std::uint8_t>(
      term.size * (leading_number(word.substr(lane + 1)).value_or(0) & 15));
  return term;
}

Term arm_register(std::string_view word) {
  constexpr std::array<std::string_view, 6> kNamed = {"sb", "sl", "fp", "ip", "sp", "lr"};
  const auto* const named = std::ranges::find(kNamed, word);
  if (named != kNamed.end()) return register_term(Kind::Integer, 9 + (named - kNamed.begin()), 4);
  if (!word.starts_with('r')) return {};
  return register_term(Kind::Integer, leading_number(word.substr(1)).value_or(-1), 4);
}

Term riscv_register(std::string_view word) {
  const auto number = word.empty() ? std::nullopt : leading_number(word.substr(1));
  if (!number) return {};
  const std::int64_t first = word[0] == 'a'   ? 10
                             : word[0] == 't' ? (*number < 3 ? 5 : 25)
                             : word[0] == 's' ? (*number < 2 ? 8 : 16)
                                              : kScratch;
  return register_term(Kind::Integer, first + *number, 8);
}

class Reader {
 public:
  Reader(Architecture architecture, std::string_view text) : architecture_(architecture) {
    if (text.starts_with("rep ")) {
      repeats_ = true;
      text.remove_prefix(4);
    }
    mnemonic_ = text.substr(0, text.find(' '));
    std::size_t start = mnemonic_.size() + 1;
    int depth = 0;
    for (std::size_t i = start; i <= text.size(); ++i) {
      const char c = i < text.size() ? text[i] : ',';
      depth += c == '[' ? 1 : c == ']' ? -1 : 0;
      if (c != ',' || depth > 0) continue;
      words_.push_back(text.substr(start, i - start));
      terms_.push_back(term_of(words_.back()));
      start = std::min(i + 2, text.size());
    }
    if (mnemonic_.ends_with(".w")) mnemonic_.remove_suffix(2);
  }

  FinePrint read() {
    if (architecture_ == Architecture::X86_64) {
      read_x86();
    } else {
      read_three_operands();
    }
    return std::move(print_);
  }

 private:
  Term term_of(std::string_view word) const {
    if (word.starts_with('{')) word.remove_prefix(1);
    if (word.starts_with('[') || word.find("ptr ") != word.npos) return {{Kind::Memory}};
    if (const auto constant = leading_number(word)) return {.constant = constant};
    switch (architecture_) {
      case Architecture::X86_64:
        return x86_register(word);
      case Architecture::AArch64:
        return aarch64_register(word);
      case Architecture::Arm:
        return arm_register(word);
      default:
        return riscv_register(word);
    }
  }

  const Term& at(std::size_t i) const {
    static constexpr Term kNone;
    return i < terms_.size() ? terms_[i] : kNone;
  }
  bool is(Names names) const { return is_among(mnemonic_, names); }
  bool has_plain_terms() const {
    return at(0).is(Kind::Integer) && std::ranges::all_of(terms_, &Term::is_plain);
  }
  void note_reads(std::size_t first) {
    for (std::size_t i = first; i < terms_.size(); ++i) {
      if (at(i).is(Kind::Integer)) print_.reads |= mask_of(at(i).spot.number);
    }
  }

  void step(Operation operation, Register to, Register a, const Operand& b,
            Condition condition = Condition::Unknown) {
    print_.steps.push_back(
        {b, operation, to, a, static_cast<std::uint8_t>(at(0).size), false, condition});
  }
  void copy(Spot to, unsigned to_offset, Spot from, unsigned from_offset, unsigned size) {
    to.offset = static_cast<std::uint8_t>(to.offset + to_offset);
    from.offset = static_cast<std::uint8_t>(from.offset + from_offset);
    print_.copies.push_back({to, from, size});
  }
  void move(const Term& to, const Term& from, unsigned size) {
    copy(to.spot, 0, from.spot, 0, size);
  }
  void forget(const Term& term) {
    if (term.is(Kind::Vector)) move(term, {}, term.is_part ? term.size : kWholeVector);
  }

  // The arithmetic that all share: to = a, b. Returns false for any other.
  bool read_arithmetic(Register to, const Term& a, const Term& b) {
    const Operand ones = constant_operand(-1);
    const Operand scratch = register_operand(kScratch);
    const bool is_x86 = architecture_ == Architecture::X86_64;
    // The zero register as a first source is spelt as another instruction.
    if (a.constant) return false;
    if (is({"not", "mvn", "mvns"})) {
      step(Operation::Move, kScratch, kNoRegister, b.value());
      step(Operation::Xor, to, kScratch, ones);
    } else if (is({"neg", "negs", "rsb", "rsbs"})) {
      const bool negates = mnemonic_.starts_with("neg");
      const Operand subtrahend = negates ? b.value() : a.value();
      step(Operation::Move, kScratch, kNoRegister, negates ? Operand() : b.value());
      if (is_x86 || mnemonic_.ends_with('s')) {
        step(Operation::Compare, kNoRegister, kScratch, subtrahend);
      }
      step(Operation::Subtract, to, kScratch, subtrahend);
      return true;
    } else if (is({"bic", "bics", "orn", "andn"})) {
      step(Operation::Move, kScratch, kNoRegister, is_x86 ? a.value() : b.value());
      step(Operation::Xor, kScratch, kScratch, ones);
      step(is({"orn"}) ? Operation::Or : Operation::And, to, kScratch,
           is_x86 ? b.value() : a.value());
    } else if (is({"adc", "adcs", "sbb", "sbc", "sbcs"})) {
      const bool adds = mnemonic_.starts_with('a');
      step(Operation::SetIf, kScratch, kNoRegister, {},
           adds && !is_x86 ? Condition::AboveOrEqual : Condition::Below);
      if (!adds && !b.constant && a.spot.number == b.spot.number) {
        step(Operation::Multiply, to, kScratch, ones);
      } else {
        step(Operation::Add, kScratch, kScratch, b.value());
        step(adds ? Operation::Add : Operation::Subtract, to, a.spot.number, scratch);
      }
      // The flags of a wide comparison are not those of its last word.
      if (is_x86 || mnemonic_.ends_with('s'))
        step(Operation::Compare, kNoRegister, kNoRegister, {});
      return true;
    } else if (is({"imul", "shlx", "shrx", "sarx"}) && terms_.size() > 1) {
      step(is({"imul"})   ? Operation::Multiply
           : is({"shlx"}) ? Operation::ShiftLeft
           : is({"shrx"}) ? Operation::ShiftRight
                          : Operation::ShiftRightSigned,
           to, a.spot.number, b.value());
      return true;
    } else {
      return false;
    }
    if (is_x86 ? is({"andn"}) : mnemonic_.ends_with('s')) {
      step(Operation::Test, kNoRegister, to, register_operand(to));
    }
    return true;
  }

  bool read_arithmetic() {
    if (!has_plain_terms() || terms_.size() > 3) return false;
    return read_arithmetic(at(0).spot.number, at(terms_.size() == 3 ? 1 : 0), terms_.back());
  }

  void read_x86_vector() {
    // AVX names one more source, which is the destination in the older forms.
    const bool is_avx = mnemonic_.starts_with('v');
    mnemonic_.remove_prefix(is_avx ? 1 : 0);
    const Term& to = at(0);
    const Term& kept = at(is_avx ? 1 : 0);
    const Term& added = at(is_avx ? 2 : 1);
    if (is({"movups", "movaps", "movupd", "movapd"}) || mnemonic_.starts_with("movdq")) {
      move(to, at(1), std::max(to.size, at(1).size));
    } else if (is({"movq", "movsd", "movlps", "movd", "movss"}) && terms_.size() == 2) {
      move(to, at(1), is({"movd", "movss"}) ? 4 : 8);
    } else if (is({"movhps"}) && to.is(Kind::Memory)) {
      copy(to.spot, 0, at(1).spot, 8, 8);
    } else if (is({"punpcklqdq", "movlhps", "unpcklpd", "movhps"}) ||
               (is({"pinsrq"}) && terms_.back().constant == 1)) {
      copy(to.spot, 8, added.spot, 0, 8);
      move(to, kept, 8);
    } else if (is({"movddup"})) {
      move(to, at(1), 8);
      copy(to.spot, 8, to.spot, 0, 8);
    } else if (is({"movhlps"})) {
      copy(to.spot, 0, added.spot, 8, 8);
    } else if (is({"pextrq"})) {
      copy(to.spot, 0, at(1).spot, at(2).constant == 1 ? 8 : 0, 8);
    } else if (mnemonic_.find("comis") == mnemonic_.npos) {
      forget(to);
    }
  }

  void read_x86() {
    constexpr Register kRsp = 4;
    constexpr Register kRbp = 5;
    if (repeats_ && (mnemonic_.starts_with("movs") || mnemonic_.starts_with("stos"))) {
      print_.repeats_copy = mnemonic_[0] == 'm';
      print_.repeated_size = static_cast<std::uint8_t>(
          1U << std::min<std::size_t>(std::string_view("bwd").find(mnemonic_.back()), 3));
    } else if (is({"leave"})) {
      print_.steps = {{register_operand(kRbp, 8), Operation::Move, kRsp},
                      {register_operand(kRbp), Operation::Load, kRbp}};
    } else if (std::ranges::any_of(terms_, [](const Term& it) { return it.is(Kind::Vector); })) {
      read_x86_vector();
    } else if (is({"movzx"}) && at(1).is_part) {
      step(Operation::ShiftRight, kScratch, at(1).spot.number, constant_operand(8));
      step(Operation::And, at(0).spot.number, kScratch, constant_operand(0xff));
    } else {
      const bool multiplies = terms_.size() == 1 && (is({"mul", "imul", "div", "idiv"}));
      if (!multiplies && !read_arithmetic()) note_reads(mnemonic_.starts_with("mov") ? 1 : 0);
      if (at(0).is(Kind::Integer) && at(0).size < 4 && !at(0).is_part && !multiplies) {
        print_.target = at(0).spot.number;
        print_.partial_size = static_cast<std::uint8_t>(at(0).size);
      }
    }
  }

  void read_aarch64_vector() {
    const bool loads = is({"ldr", "ldur", "ldp", "ldnp"});
    if (loads || is({"str", "stur", "stp", "stnp"})) {
      for (std::uint8_t i = 0; at(i).is(Kind::Vector); ++i) {
        const Term memory = {{Kind::Memory, i}};
        loads ? move(at(i), memory, at(i).size) : move(memory, at(i), at(i).size);
      }
    } else if (is({"mov", "fmov", "ins", "umov"}) && !at(1).constant) {
      move(at(0), at(1), std::min(at(0).size, at(1).size));
    } else if (is({"dup"}) && at(1).size == 8) {
      move(at(0), at(1), 8);
      copy(at(0).spot, 8, at(0).spot, 0, 8);
    } else if (!mnemonic_.starts_with("st") && !mnemonic_.starts_with("fcmp")) {
      // Loads of structures fill several.
      for (std::size_t i = 0; i < (mnemonic_.starts_with("ld") ? terms_.size() : 1); ++i) {
        forget(at(i));
      }
    }
  }

  void read_conditional_compare() {
    constexpr std::array<std::string_view, 14> kFields = {"eq", "ne", "hs", "lo", "mi", "pl", "vs",
                                                          "vc", "hi", "ls", "ge", "lt", "gt", "le"};
    const auto field = std::ranges::find(kFields, words_[3]) - kFields.begin();
    print_.condition = arm_condition(static_cast<unsigned>(field));
    // The processor's carry is set where nothing is borrowed.
    print_.other_flags = (at(2).constant.value_or(0) & 15) ^ kBelowFlag;
    step(Operation::Compare, kNoRegister, at(0).spot.number,
         is({"ccmn"}) ? constant_operand(-*at(1).constant) : at(1).value());
  }

  void read_three_operands() {
    const bool is_wide =
        architecture_ == Architecture::Arm || architecture_ == Architecture::AArch64;
    if (std::ranges::any_of(terms_, [](const Term& it) { return it.is(Kind::Vector); })) {
      read_aarch64_vector();
    } else if (terms_.size() == 4 && at(0).is(Kind::Integer) && at(1).is_plain() &&
               (is({"ccmp"}) || (is({"ccmn"}) && at(1).constant))) {
      read_conditional_compare();
    } else if (!is_wide || !read_arithmetic()) {
      note_reads(is({"teq", "cmn", "ccmn"}) ? 0 : 1);
      if (is_wide && is({"clz"}) && has_plain_terms()) {
        print_.target = at(0).spot.number;
        print_.counted_size = static_cast<std::uint8_t>(at(0).size);
      }
    }
  }

  Architecture architecture_;
  bool repeats_ = false;
  std::string_view mnemonic_;
  std::vector<std::string_view> words_;
  std::vector<Term> terms_;
  FinePrint print_;
};

}  // namespace

FinePrint read_fine_print(Architecture architecture, std::string_view text) {
  return Reader(architecture, text).read();
}

}  // namespace sizediff
