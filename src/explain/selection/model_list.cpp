#include "explain/selection/model_list.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "base/fail.h"
#include "base/letter_case.h"
#include "base/prose.h"
#include "explain/needs/model_needs.h"
#include "explain/needs/signatures.h"
#include "read/map/map_text.h"
#include "rules/loaded_rules.h"
#include "rules/operator_vocabulary.h"
#include "rules/selection_rules.h"
#include "rules/yaml_file.h"

namespace sizediff {
namespace {

constexpr std::size_t kLargestList = std::size_t{4} << 20;
constexpr std::size_t kLongestQuote = 60;

std::string quote(std::string_view text) { return printable(text.substr(0, kLongestQuote)); }

// Empty parts are left out.
std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; (start = text.find_first_not_of(separators, start)) != text.npos;) {
    parts.push_back(text.substr(start, text.find_first_of(separators, start) - start));
    start += parts.back().size();
  }
  return parts;
}

class ListBuilder {
 public:
  ListBuilder(const std::string& path, const Rules& rules)
      : path_(path),
        rules_(rules),
        files_(rules),
        prefixes_(files_.all(&RuleFile::list_prefixes)),
        namespaces_(files_.all(&RuleFile::list_namespaces)) {}

  [[noreturn]] void mistake(std::size_t line, std::string_view cause) const {
    fail("{}:{}: {}", path_, line, cause);
  }

  std::string without_prefix(std::string_view word) const {
    for (const std::string& prefix : prefixes_) {
      if (lower_case(word).starts_with(lower_case(prefix))) word.remove_prefix(prefix.size());
    }
    return std::string(word);
  }

  NeededOperator& entry(std::string_view spelt) {
    std::string name = without_prefix(spelt);
    for (const std::string& space : namespaces_) {
      if (name.starts_with(space + '.')) name.replace(space.size(), 1, "::");
    }
    const auto [found, is_new] = positions_.emplace(name, list_.operators.size());
    if (is_new) list_.operators.push_back({name});
    return list_.operators[found->second];
  }

  Needs finish(bool all_operators, const std::string& runtime = "") {
    list_.all_operators = all_operators;
    if (list_.operators.empty() && !all_operators) fail("{} names no operator.", path_);
    for (NeededOperator& op : list_.operators) op.any_dtype |= op.calls.empty();
    list_.sources.push_back(
        {.name = path_, .format = "list", .runtime = runtime, .summary = summary_of(list_)});
    return sum_of({std::move(list_)});
  }

  const std::string& path() const { return path_; }
  const Rules& rules() const { return rules_; }
  const RuleFiles& files() const { return files_; }

 private:
  const std::string& path_;
  const Rules& rules_;
  const RuleFiles files_;
  const std::vector<std::string> prefixes_;
  const std::vector<std::string> namespaces_;
  Needs list_;
  std::map<std::string, std::size_t> positions_;
};

class YamlReader {
 public:
  explicit YamlReader(ListBuilder& list)
      : list_(list),
        runtime_(*list.files().find(&RuleFile::numbers_dtypes)),
        numbering_(list.rules(), {&runtime_.runtime.name, 1}) {}

  Needs read(const std::string& text) {
    try {
      const YAML::Node root = load_yaml(list_.path(), text);
      if (!root.IsMap()) mistake(root, "expected the keys 'operators' and 'et_kernel_metadata'");
      read_operators(root["operators"]);
      read_metadata(root["et_kernel_metadata"]);
      return list_.finish(is_true(root["include_all_operators"]), runtime_.runtime.name);
    } catch (const YAML::Exception& error) {
      list_.mistake(std::max(error.mark.line, 0) + 1, printable(error.msg));
    }
  }

 private:
  [[noreturn]] void mistake(const YAML::Node& node, std::string_view cause) const {
    list_.mistake(std::max(node.Mark().line, 0) + 1, cause);
  }

  static bool is_true(const YAML::Node& node) { return node && node.as<bool>(false); }

  NeededOperator& entry(const YAML::Node& name) {
    if (!name.IsScalar() || name.Scalar().empty()) mistake(name, "expected an operator's name");
    return list_.entry(name.Scalar());
  }

  void read_operators(const YAML::Node& operators) {
    if (!operators || operators.IsNull()) return;
    if (operators.IsScalar()) mistake(operators, "expected a list of operators");
    for (const auto& item : operators) {
      if (operators.IsSequence()) {
        entry(item);
      } else {
        entry(item.first).every_overload =
            item.second.IsMap() && is_true(item.second["include_all_overloads"]);
      }
    }
  }

  void read_metadata(const YAML::Node& metadata) {
    if (!metadata || metadata.IsNull()) return;
    if (!metadata.IsMap()) mistake(metadata, "expected a list of kernel keys for each operator");
    for (const auto& item : metadata) {
      // Such an entry only repeats the keys of the operators that ask under its name.
      if (numbering_.selection().switch_names.contains(item.first.Scalar())) continue;
      NeededOperator& op = entry(item.first);
      if (item.second.IsMap()) mistake(item.second, "expected a list of kernel keys");
      if (item.second.IsScalar()) read_key(item.second, op);
      for (const auto& key : item.second) read_key(key, op);
    }
  }

  // `v1/6;0,1|4;0` has a dtype and a dim order for each tensor; a call without tensors is `v1`.
  void read_key(const YAML::Node& node, NeededOperator& op) const {
    const std::string key = node.IsScalar() ? node.Scalar() : "";
    if (key == "default" || key == "v1" || key == "v1/") {
      op.any_dtype = true;
      return;
    }
    if (!key.starts_with("v1/")) {
      mistake(node,
              fmt::format("'{}' is no kernel key, such as v1/6;0,1|6;0,1 or default", quote(key)));
    }
    OperatorUse use = {.version = -1};
    for (const std::string_view tensor : split(std::string_view(key).substr(3), "|")) {
      const std::string_view digits = tensor.substr(0, tensor.find(';'));
      std::uint8_t value = 0;
      const auto [end, error] =
          std::from_chars(digits.data(), digits.data() + digits.size(), value);
      if (error != std::errc() || end != digits.data() + digits.size()) {
        mistake(node, fmt::format("'{}' in '{}' is no dtype's number", quote(digits), quote(key)));
      }
      const std::string_view dtype = numbering_.dtype_numbered(value);
      std::string_view order = tensor.substr(std::min(digits.size() + 1, tensor.size()));
      if (order.find_first_not_of("0123456789,") != order.npos) order = "";
      use.arguments.push_back(
          {.dtype = dtype.empty() ? fmt::format("[dtype {}]", value) : std::string(dtype),
           .position = static_cast<Index>(use.arguments.size()),
           .dim_order = std::string(order)});
    }
    if (use.arguments.empty()) return;
    add_use(op, std::move(use),
            runtime_.models ? runtime_.models->fixed : std::span<const ArgumentRule>());
  }

  ListBuilder& list_;
  const RuleFile& runtime_;
  const OperatorVocabulary numbering_;
};

class PlainReader {
 public:
  explicit PlainReader(ListBuilder& list) : list_(list) {
    for (const std::string& dtype : known_dtypes(list.rules())) {
      if (!dtype.empty()) dtypes_.emplace(lower_case(dtype), dtype);
    }
    for (const RuleFile* file : list.files().files) {
      for (const auto& [nickname, dtype] : file->nicknames)
        dtypes_.emplace(lower_case(nickname), dtype);
    }
  }

  Needs read(std::string_view text) {
    for (std::size_t start = 0; start < text.size(); ++line_) {
      const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
      read_line(text.substr(start, end - start));
      start = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
    }
    return list_.finish(false);
  }

 private:
  // A single colon parts words; two belong to a name.
  static std::string with_plain_blanks(std::string_view line) {
    std::string text(line.substr(0, line.find('#')));
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text.compare(i, 2, "::") == 0) {
        ++i;
      } else if (text.compare(i, 2, "\xc2\xa0") == 0) {
        text.replace(i, 2, " ");
      } else if (text[i] == ':') {
        text[i] = ' ';
      }
    }
    return text;
  }

  std::string dtype_of(std::string_view word) const {
    const auto found =
        dtypes_.find(lower_case(list_.without_prefix(word.substr(word.find_last_of(".:") + 1))));
    return found == dtypes_.end() ? "" : found->second;
  }

  bool is_heading(std::string_view first_word) {
    const std::string word = lower_case(first_word);
    return !std::exchange(has_started_, true) && (word == "operator" || word == "op");
  }

  void read_line(std::string_view line) {
    const std::string text = with_plain_blanks(line);
    std::vector<std::string_view> words = split(text, " \t\f\v\x1a,;|=\"'[]");
    std::erase(words, "-");
    if (words.empty() || is_heading(words[0])) return;
    NeededOperator* op = nullptr;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string_view word = words[i];
      if (is_operator(word, i)) {
        op = &list_.entry(word);
        op->any_dtype |= i + 1 == words.size() || is_operator(words[i + 1], i + 1);
      } else if (word == "*" || word == "default" || word == "any") {
        op->any_dtype = true;
      } else {
        read_call(word, *op);
      }
    }
  }

  // Several operators can stand on one line.
  bool is_operator(std::string_view word, std::size_t position) const {
    return position == 0 || (word.find("::") != word.npos && dtype_of(word).empty());
  }

  void read_call(std::string_view word, NeededOperator& op) const {
    std::vector<std::string> call;
    for (const std::string_view part : split(word, "+")) {
      call.push_back(dtype_of(part));
      if (!call.back().empty()) continue;
      list_.mistake(line_, fmt::format("'{}' is no dtype. A line has an operator and then its "
                                       "dtypes, as in 'aten::add.out float32 int64'.",
                                       quote(part)));
    }
    if (!call.empty()) op.calls.push_back(std::move(call));
  }

  ListBuilder& list_;
  std::map<std::string, std::string> dtypes_;
  std::size_t line_ = 1;
  bool has_started_ = false;
};

bool is_yaml(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, "\r\n");
  return std::any_of(lines.begin(), lines.end(), [](std::string_view line) {
    const std::vector<std::string_view> words = split(line, " \t{\"'");
    const std::string_view key = words.empty() ? "" : words[0].substr(0, words[0].find(':'));
    return line.find(':') != line.npos &&
           (key == "operators" || key == "et_kernel_metadata" || key == "include_all_operators" ||
            key == "build_features");
  });
}

}  // namespace

Needs read_model_list(const InputFile& file, const Rules& rules) {
  const InputFile plain = plain_text_of(file);
  std::string_view text = plain.text();
  if (text.find('\0') != std::string_view::npos) {
    fail(
        "{} is not text, and no model that sizediff reads (.{}). A list is a "
        "selected_operators.yaml, or has an operator and its dtypes on each line.",
        file.path(), fmt::join(kModelFormatNames, ", ."));
  }
  if (text.starts_with("version https://git-lfs")) {
    fail("{} is a Git LFS pointer, and not the model itself. Run `git lfs pull`.", file.path());
  }
  if (text.size() > kLargestList)
    fail("{} is over 4 MiB, which no list of operators is.", file.path());
  const std::string body = as_if_typed(text);
  ListBuilder list(file.path(), rules);
  return is_yaml(body) ? YamlReader(list).read(body) : PlainReader(list).read(body);
}

}  // namespace sizediff
