// What the error paths that came or went consist of.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cctype>
#include <map>

#include "base/hash.h"
#include "base/prose.h"
#include "explain/findings/sentences.h"
#include "explain/findings/strings.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

// What __func__ and its kin expand to in a template: "apply<float, ...>", "f(T) [with T = int]".
bool names_a_function(const Change& change) {
  if (change.owner().kind != OwnerKind::String) return false;
  const std::string_view text = change.ledger().texts[change.owner().name];
  const auto end = std::find_if(text.begin(), text.end(), [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '_' && c != ':';
  });
  const bool is_template = end != text.begin() && end != text.end() && *end == '<' &&
                           text.find('%') == std::string_view::npos;
  return is_template || text.starts_with("operator()") ||
         text.find(" [with ") != std::string_view::npos;
}

// By Content.
constexpr std::array<std::string_view, kContentNames.size()> kParts = {
    "code",          "strings",     "constants", "zeroed data",
    "unwind tables", "relocations", "padding",   "symbol tables"};

struct Composition {
  std::array<std::int64_t, kParts.size()> bytes = {};
  std::int64_t function_names = 0;
  std::int64_t function_name_count = 0;
  std::int64_t blocks = 0;
  std::int64_t repeated_blocks = 0;
};

Composition composition_of(Changes changes) {
  Composition parts;
  for (const Change& change : changes) {
    const Piece& piece = change.piece();
    const int sign = change.side->is_new ? 1 : -1;
    parts.bytes[static_cast<std::size_t>(piece.content)] += change.bytes;
    parts.blocks += sign * piece.error_blocks;
    parts.repeated_blocks += sign * piece.repeated_blocks;
    if (piece.content == Content::String && names_a_function(change)) {
      parts.function_names += change.bytes;
      parts.function_name_count += sign;
    }
  }
  return parts;
}

struct Message {
  std::string text;
  // How many more places use it, or fewer where the finding is a saving.
  std::int64_t uses = 0;
};

// A file's or a function's name goes with every message, and has no blank.
bool is_message(std::string_view text) {
  return text.find(' ') != std::string_view::npos && text.find('<') > text.find(' ');
}

Message most_repeated_message(Changes changes, std::int64_t delta) {
  std::map<std::string_view, std::int64_t> uses;
  for (const Change& change : changes) {
    const Ledger& ledger = change.ledger();
    auto reference =
        std::partition_point(ledger.references.begin(), ledger.references.end(),
                             [&](const Reference& it) { return it.from_piece < change.index; });
    for (; reference != ledger.references.end() && reference->from_piece == change.index;
         ++reference) {
      const Owner& target = ledger.owners[reference->to_owner];
      if (target.kind != OwnerKind::String || !is_message(ledger.texts[target.name])) continue;
      uses[ledger.texts[target.name]] +=
          change.side->is_new == (delta > 0) ? reference->count : -reference->count;
    }
  }
  Message most;
  for (const auto& [text, count] : uses) {
    if (count > most.uses) most = {fmt::format("\"{}\"", text), count};
  }
  return most;
}

std::string opening(const Composition& parts, Changes changes, std::span<const Share> symbols,
                    std::int64_t delta) {
  const std::vector<Share> operators = shares_of(changes, operator_key);
  const std::string place = operators.size() == 1 ? std::string(operators[0].example->op())
                            : !operators.empty()  ? counted(std::ssize(operators), "operator")
                            : symbols.size() == 1 ? symbol_evidence(symbols[0]).text
                                                  : counted(std::ssize(symbols), "symbol");
  // With fewer new blocks than places that changed, it is the blocks that were there which grew.
  const std::int64_t blocks = delta > 0 ? parts.blocks : -parts.blocks;
  if (blocks <= 0 || blocks < std::ssize(operators.empty() ? symbols : std::span(operators))) {
    return fmt::format("error paths {} in {}", delta > 0 ? "grew" : "shrank", place);
  }
  return fmt::format("error paths: {} {} {} in {}", with_commas(blocks),
                     delta > 0 ? "more" : "fewer",
                     blocks == 1 ? "block that logs or aborts" : "blocks that log or abort", place);
}

}  // namespace

void describe_error_paths(Finding& finding, Changes changes, const Sides& /*sides*/) {
  const Composition parts = composition_of(changes);
  const std::vector<Share> symbols = shares_of(changes, symbol_key);
  std::vector<std::string> amounts;
  for (std::size_t i = 0; i < kParts.size(); ++i) {
    const std::int64_t bytes = parts.bytes[i];
    if (bytes == 0) continue;
    const std::string_view unit = !amounts.empty() ? "" : std::abs(bytes) == 1 ? " byte" : " bytes";
    amounts.push_back(fmt::format("{}{} of {}", with_sign(bytes), unit, kParts[i]));
    finding.evidence.push_back({std::string(kParts[i]), "", bytes});
  }
  finding.summary = fmt::format("{} ({})", opening(parts, changes, symbols, finding.delta),
                                fmt::join(amounts, ", "));

  const std::size_t opening_size = finding.summary.size();
  const std::int64_t direction = finding.delta > 0 ? 1 : -1;
  if (parts.function_names * direction > 0 && parts.function_name_count * direction > 1) {
    const std::string count = with_commas(std::abs(parts.function_name_count));
    finding.summary += fmt::format(". {} strings ({}) only spell out a function's name", count,
                                   with_sign(parts.function_names));
    finding.evidence.push_back(
        {count + " strings that are function names", "", parts.function_names});
  }
  if (parts.repeated_blocks * direction > 1) {
    finding.evidence.push_back(
        {counted(std::abs(parts.repeated_blocks), "block") + " that repeat another", "", {}});
  }
  if (const Message message = most_repeated_message(changes, finding.delta); message.uses > 1) {
    constexpr std::size_t kWidestMessage = 72;
    const std::string places =
        fmt::format("{} {} places", with_commas(message.uses), direction > 0 ? "more" : "fewer");
    finding.summary += fmt::format(". The most repeated message is used in {}: {}", places,
                                   brief(message.text, kWidestMessage));
    finding.evidence.push_back({fmt::format("{} in {}", message.text, places), "", {}});
  }
  const std::int64_t strings = parts.bytes[static_cast<std::size_t>(Content::String)];
  quote_strings(finding, changes,
                finding.summary.size() == opening_size && is_most_of(finding.delta, strings));
  for (Evidence& item : evidence_for(symbols, symbol_evidence)) {
    finding.evidence.push_back(std::move(item));
  }
}

}  // namespace sizediff
