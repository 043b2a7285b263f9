// PTX is text: a few directives, and then variables and functions. Nearly all of it lies in the
// bodies of functions, which are only searched for their end.

#include <algorithm>

#include "read/byte_reader.h"
#include "read/cuda/cuda_limits.h"
#include "read/cuda/entry_symbols.h"

namespace sizediff {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\0'; }

bool is_in_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '$' || c == '%' || c == '.';
}

// Finds one character again and again, and looks at no byte twice.
class Lookout {
 public:
  Lookout(std::string_view text, char wanted)
      : text_(text), wanted_(wanted), next_(text.find(wanted)) {}

  std::size_t from(std::size_t at) {
    if (next_ < at) next_ = text_.find(wanted_, at);
    return next_;
  }

 private:
  std::string_view text_;
  char wanted_;
  std::size_t next_;
};

class PtxReader {
 public:
  explicit PtxReader(std::string_view text)
      : text_(text), opens_(text, '{'), closes_(text, '}'), slashes_(text, '/') {}

  std::vector<EntrySymbol> read() && {
    if (token() != ".version") throw Damage("it does not start as PTX does");
    skip_past("\n");
    while (at_ < text_.size()) {
      read_statement();
      if (symbols_.all.size() > kMostEntryClaims) throw Damage("it is over the limit on symbols");
    }
    return std::move(symbols_.all);
  }

 private:
  void skip_past(std::string_view end) {
    const std::size_t found = text_.find(end, at_);
    at_ = found == text_.npos ? text_.size() : found + end.size();
  }

  bool skip_comment() {
    const std::string_view start = text_.substr(at_, 2);
    if (start != "//" && start != "/*") return false;
    at_ += 2;
    skip_past(start == "//" ? "\n" : "*/");
    return true;
  }

  // A word, a string or one other character; empty at the end.
  std::string_view token() {
    do {
      while (at_ < text_.size() && is_space(text_[at_])) ++at_;
    } while (skip_comment());
    const std::size_t start = at_;
    while (at_ < text_.size() && is_in_word(text_[at_])) ++at_;
    if (at_ == start && at_ < text_.size()) {
      ++at_;
      if (text_[start] == '"') skip_past("\"");
    }
    return text_.substr(start, at_ - start);
  }

  // From after an opening brace to after its partner.
  void skip_block() {
    for (std::size_t depth = 1; depth > 0;) {
      const std::size_t close = closes_.from(at_);
      if (close == text_.npos) throw Damage("a brace is never closed");
      at_ = std::min({close, opens_.from(at_), slashes_.from(at_)});
      if (skip_comment()) continue;
      const char found = text_[at_++];
      if (found == '{') ++depth;
      if (found == '}') --depth;
    }
  }

  // What stands between two statements counts with the second.
  void read_statement() {
    const std::size_t start = at_;
    std::string_view word = token();
    const bool is_elsewhere = word == ".extern";
    if (is_elsewhere || word == ".visible" || word == ".weak" || word == ".common") word = token();
    const bool is_function = word == ".entry" || word == ".func";
    if (!is_function && word != ".global" && word != ".const" && word != ".shared") {
      return word == "{" ? skip_block() : skip_line(word);
    }
    const std::string_view name = name_after_attributes();
    const bool has_body = skip_declaration(is_function);
    if (is_elsewhere || name.empty()) return;
    EntrySymbol& symbol = symbols_.all[symbols_.add(name)];
    symbol.is_kernel |= word == ".entry";
    (!is_function ? symbol.data : has_body ? symbol.code : symbol.metadata) += at_ - start;
  }

  // `.target` and the like end with their line. Debug info follows `.section` in braces.
  void skip_line(std::string_view directive) {
    if (directive == ".section") {
      token();
    } else {
      skip_past("\n");
    }
  }

  // It comes after the types and the alignment, and after what a function returns.
  std::string_view name_after_attributes() {
    for (;;) {
      const std::string_view word = token();
      if (word == "(") {
        skip_past(")");
      } else if (word.empty() ||
                 (word[0] != '.' && word != ")" && (word[0] < '0' || word[0] > '9'))) {
        return !word.empty() && is_in_word(word[0]) ? word : "";
      }
    }
  }

  // Returns whether it is a function's, with a body.
  bool skip_declaration(bool is_function) {
    for (std::string_view word = token(); !word.empty() && word != ";"; word = token()) {
      if (word == "(") skip_past(")");
      // One that stands between a kernel's parameters and its body ends with a semicolon too.
      if (word == ".pragma") skip_past(";");
      if (word != "{") continue;
      skip_block();
      if (is_function) return true;
    }
    return false;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  Lookout opens_;
  Lookout closes_;
  Lookout slashes_;
  EntrySymbols symbols_;
};

}  // namespace

std::vector<EntrySymbol> read_ptx(std::string_view ptx) { return PtxReader(ptx).read(); }

}  // namespace sizediff
