#include "report/json/json_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/characters.h"
#include "base/prose.h"

namespace sizediff {
namespace {

// In a log, a CI runner takes "##[" for a command.
bool is_plain(char c) {
  return is_ascii(c) && c >= ' ' && c != '"' && c != '\\' && c != 0x7f && c != '#';
}

void append_escaped(std::string& out, std::string_view text) {
  while (!text.empty()) {
    const char first = text[0];
    std::size_t length = 1;
    if (is_plain(first)) {
      length = std::find_if(text.begin(), text.end(), [](char c) { return !is_plain(c); }) -
               text.begin();
      out += text.substr(0, length);
    } else if (!is_ascii(first)) {
      length = std::find_if(text.begin(), text.end(), is_ascii) - text.begin();
      for (const char c : printable(text.substr(0, length))) out.append(c == '\\' ? 2 : 1, c);
    } else if (first == '#' && !out.ends_with('#')) {
      out += first;
    } else if (first == '"' || first == '\\') {
      out += {'\\', first};
    } else {
      out += fmt::format("\\u{:04x}", static_cast<int>(first));
    }
    text.remove_prefix(length);
  }
}

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  out_ += ": ";
  after_key_ = true;
  return *this;
}

void JsonWriter::text(std::string_view value) {
  begin_value();
  out_ += '"';
  append_escaped(out_, value);
  out_ += '"';
}

void JsonWriter::text_or_null(const std::optional<std::string>& value) {
  value ? text(*value) : null();
}

void JsonWriter::text_unless_empty(std::string_view value) { value.empty() ? null() : text(value); }

void JsonWriter::texts(const std::vector<std::string>& values, Layout layout) {
  array(
      values, [&](const std::string& value) { text(value); }, layout);
}

void JsonWriter::boolean(bool value) {
  begin_value();
  out_ += value ? "true" : "false";
}

void JsonWriter::number(std::optional<std::int64_t> value) {
  begin_value();
  out_ += value ? std::to_string(*value) : "null";
}

void JsonWriter::unsigned_number(std::uint64_t value) {
  begin_value();
  out_ += std::to_string(value);
}

void JsonWriter::null() { number(std::nullopt); }

std::string JsonWriter::finish() {
  out_ += '\n';
  return std::move(out_);
}

void JsonWriter::begin_value() {
  if (std::exchange(after_key_, false) || levels_.empty()) return;
  Level& level = levels_.back();
  const bool first = std::exchange(level.empty, false);
  if (!first) out_ += ',';
  if (level.layout == Layout::Lines) {
    break_line();
  } else if (!first) {
    out_ += ' ';
  }
}

void JsonWriter::open(char bracket, Layout layout) {
  begin_value();
  out_ += bracket;
  const bool inside_line = !levels_.empty() && levels_.back().layout == Layout::OneLine;
  levels_.push_back({inside_line ? Layout::OneLine : layout});
}

void JsonWriter::close(char bracket) {
  const Level level = levels_.back();
  levels_.pop_back();
  if (level.layout == Layout::Lines && !level.empty) break_line();
  out_ += bracket;
}

void JsonWriter::break_line() {
  out_ += '\n';
  out_.append(2 * levels_.size(), ' ');
}

}  // namespace sizediff
