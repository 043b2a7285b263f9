#include "ci/budgets/budget.h"

#include <fmt/ranges.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/fail.h"
#include "base/input_file.h"
#include "read/architecture_names.h"
#include "read/map/map_text.h"
#include "rules/yaml_file.h"

namespace sizediff {
namespace {

using Kind = BudgetResult::Kind;

constexpr std::size_t kLargestBudgetFile = 1 << 20;

// A key and its value. The line is the key's, as a value that is missing has none.
struct Setting {
  std::string key;
  YAML::Node value;
  std::string origin;
};

// YAML::LoadAll would tell too, but at a stray comma it finds empty documents without end.
std::optional<int> second_document_line(const std::string& text) {
  struct Starts : YAML::EventHandler {
    using Mark = const YAML::Mark&;
    using Tag = const std::string&;
    void OnDocumentStart(Mark mark) override { line = mark.line + 1; }
    void OnDocumentEnd() override {}
    void OnNull(Mark, YAML::anchor_t) override {}
    void OnAlias(Mark, YAML::anchor_t) override {}
    void OnScalar(Mark, Tag, YAML::anchor_t, const std::string&) override {}
    void OnSequenceStart(Mark, Tag, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(Mark, Tag, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnMapEnd() override {}
    int line = 0;
  } starts;
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  try {
    if (!parser.HandleNextDocument(starts) || !parser.HandleNextDocument(starts)) return {};
  } catch (const YAML::Exception& error) {
    return error.mark.line + 1;
  }
  return starts.line;
}

bool is_header(std::string_view path) {
  return path.ends_with(".h") || path.ends_with(".hpp") || path.ends_with(".hh");
}

class BudgetFileReader {
 public:
  explicit BudgetFileReader(std::string path) : path_(std::move(path)) {}

  std::vector<Budget> read(const YAML::Node& document) {
    if (document.IsNull()) fail("{} holds no budgets.", path_);
    for (const Setting& list : settings_of(document, "budgets: [{max_size: 512KiB}]")) {
      if (list.key != "budgets" && list.key != "forbid") {
        fail("{}: unknown key '{}'. A budget file has the lists 'budgets' and 'forbid'.",
             list.origin, list.key);
      }
      if (!list.value.IsSequence()) {
        fail("{}: '{}' takes a list, each of whose entries starts with '- '.", list.origin,
             list.key);
      }
      for (const YAML::Node& entry : list.value) read_entry(entry, list.key == "forbid");
    }
    if (budgets_.empty()) fail("{} holds no budgets.", path_);
    return std::move(budgets_);
  }

 private:
  std::string origin_of(const YAML::Node& node) const {
    return fmt::format("{}:{}", path_, node.Mark().line + 1);
  }

  std::vector<Setting> settings_of(const YAML::Node& node, std::string_view example) const {
    if (!node.IsMap()) fail("{}: expected keys and values, as in '{}'.", origin_of(node), example);
    std::vector<Setting> settings;
    std::set<std::string> keys;
    for (const auto& pair : node) {
      Setting& setting =
          settings.emplace_back(Setting{pair.first.Scalar(), pair.second, origin_of(pair.first)});
      // As the option is spelt.
      if (setting.key == "max-growth" || setting.key == "max-size") setting.key[3] = '_';
      if (!keys.insert(setting.key).second) {
        fail("{}: the key '{}' is given twice.", setting.origin, setting.key);
      }
    }
    return settings;
  }

  void read_entry(const YAML::Node& entry, bool forbidden) {
    Budget budget = {.kind = Kind::Forbidden, .origin = origin_of(entry)};
    std::vector<Setting> limits;
    for (const Setting& setting :
         settings_of(entry, forbidden ? "symbol: malloc" : "max_size: 512KiB")) {
      if (!forbidden && (setting.key == "max_size" || setting.key == "max_growth")) {
        limits.push_back(setting);
      } else if (setting.key == "measure") {
        budget.measure = kMeasures[choice_of(setting, kMeasureNames)];
      } else {
        budget.group.push_back(filter_of(setting, forbidden));
      }
    }
    if (forbidden && budget.group.empty()) fail("{}: this forbids nothing.", budget.origin);
    if (forbidden) return budgets_.push_back(budget);
    if (limits.empty()) fail("{}: a budget needs max_size or max_growth.", budget.origin);
    for (const Setting& limit : limits) budgets_.push_back(with_limit(budget, limit));
  }

  static Budget with_limit(Budget budget, const Setting& limit) {
    const std::optional<Amount> amount = parse_amount(text_of(limit));
    if (!amount) fail("{}: '{}' is not a size. {}.", limit.origin, text_of(limit), kAmountForms);
    budget.kind = limit.key == "max_size" ? Kind::Size : Kind::Growth;
    budget.limit = *amount;
    if (budget.kind == Kind::Size && amount->is_percentage && !budget.is_of_region()) {
      fail("{}: max_size is a percentage only for a region alone, of whose length it then is.",
           limit.origin);
    }
    return budget;
  }

  static Filter filter_of(const Setting& setting, bool forbidden) {
    const auto* name = std::find(kDimensionNames.begin(), kDimensionNames.end(), setting.key);
    if (name == kDimensionNames.end()) {
      fail("{}: unknown key '{}'. The keys here are {}measure, {}.", setting.origin, setting.key,
           forbidden ? "" : "max_size, max_growth, ", fmt::join(kDimensionNames, ", "));
    }
    const Dimension dimension = parse_dimension(*name);
    if (dimension == Dimension::Role) choice_of(setting, kRoleNames);
    if (dimension == Dimension::Content) choice_of(setting, kContentNames);
    if (dimension == Dimension::Source && is_header(text_of(setting))) {
      fail("{}: '{}' is a header, and a source is a file that is compiled. Name its symbols.",
           setting.origin, text_of(setting));
    }
    const std::string glob = text_of(setting);
    const bool is_list = glob.find(',') != glob.npos && glob.find_first_of("(<\"") == glob.npos;
    if (is_list && forbidden && !glob.ends_with(',')) {
      fail("{}: '{}' takes one value. Give each an entry of its own.", setting.origin, setting.key);
    }
    if (dimension != Dimension::Architecture) return {dimension, glob};
    if (const std::optional<std::string> label = architecture_spelt(glob))
      return {dimension, *label};
    fail("{}: there is no architecture '{}'. They have names such as AArch64, x86-64 and sm_86.",
         setting.origin, glob);
  }

  static std::string text_of(const Setting& setting) {
    if (!setting.value.IsScalar() || setting.value.Scalar().empty()) {
      fail("{}: '{}' takes one value. Put quotes around one that starts with [ or *.",
           setting.origin, setting.key);
    }
    return setting.value.Scalar();
  }

  static std::size_t choice_of(const Setting& setting, std::span<const std::string_view> names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] == text_of(setting)) return i;
    }
    fail("{}: there is no {} '{}'. Choose from {}.", setting.origin, setting.key, text_of(setting),
         fmt::join(names, ", "));
  }

  std::string path_;
  std::vector<Budget> budgets_;
};

}  // namespace

std::vector<Budget> read_budget_file(const std::string& path) {
  const InputFile file = InputFile::open(path);
  if (file.text().size() > kLargestBudgetFile)
    fail("{} is over 1 MiB: it is no budget file.", path);
  const std::string text = as_if_typed(plain_text_of(file).text());
  const YAML::Node document = load_yaml(path, text);
  if (const std::optional<int> line = second_document_line(text)) {
    fail("{}:{}: a budget file is one document.", path, *line);
  }
  return BudgetFileReader(path).read(document);
}

Budget growth_budget(const std::string& size, std::optional<Measure> measure) {
  const std::optional<Amount> amount = parse_amount(size);
  if (!amount) fail("--max-growth takes a size, not '{}'. {}.", size, kAmountForms);
  return {Kind::Growth, {}, measure, *amount, "--max-growth"};
}

}  // namespace sizediff
