// The patterns of rules files: `*` is any run of characters, `?` any one, and round brackets mark
// the parts that name an operator and its dtypes. Within them a wildcard stops at `::`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sizediff {

class Pattern {
 public:
  Pattern() = default;
  // Throws Error for brackets that do not pair.
  explicit Pattern(std::string text);

  const std::string& text() const { return text_; }
  bool captures() const { return text_.find('(') != std::string::npos; }

  bool matches(std::string_view subject) const;
  // The marked parts of a subject that matches.
  std::vector<std::string_view> captured(std::string_view subject) const;

  // The longest run of plain characters, which every subject that matches holds.
  std::string literal() const;
  // The runs within one identifier, which a mangled name holds too. The longest comes first.
  std::vector<std::string> identifiers() const;

 private:
  std::string text_;
};

bool matches_any(std::span<const Pattern> patterns, std::string_view subject);

}  // namespace sizediff
