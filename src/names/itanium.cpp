#include "names/itanium.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <utility>

#include "names/bounded_parser.h"
#include "names/listed_outline.h"
#include "names/llvm_versions.h"
#include "names/spelling.h"

namespace sizediff {
namespace {

using ast::Node;

// Later versions of LLVM add fields to nodes, but only at the end.
template <typename Kind, std::size_t kPosition = 0, typename Field = const Node*>
Field field(const Node* node) {
  Field found{};
  static_cast<const Kind*>(node)->match(
      [&](const auto&... fields) { found = std::get<kPosition>(std::tie(fields...)); });
  return found;
}

template <typename Kind>
ast::NodeArray elements(const Node* node) {
  return field<Kind, 0, ast::NodeArray>(node);
}

BoundedParser& parser() {
  thread_local BoundedParser instance;
  return instance;
}

// Up to version 14 LLVM writes `A<B<int> >`, as GNU's tools do, and later `A<B<int>>`. Labels and
// budgets must not depend on which one sizediff was built with.
void append_with_brackets_apart(std::string_view text, std::string& out) {
  for (std::size_t at = 0; (at = text.find(">>")) != text.npos; text.remove_prefix(at + 1)) {
    const std::string_view before = text.substr(0, at);
    const bool is_shift = before.ends_with("operator") || before.ends_with(' ');
    out += text.substr(0, at + 1);
    if (!is_shift) out += ' ';
  }
  out += text;
}

void print(const Node* node, std::string& out) {
  if (!parser().is_printable(node)) return;
  const std::size_t capacity = 1024;
  ast::OutputBuffer buffer(static_cast<char*>(std::malloc(capacity)), capacity);
  node->print(buffer);
  append_with_brackets_apart({buffer.getBuffer(), buffer.getCurrentPosition()}, out);
  std::free(buffer.getBuffer());
}

// What a node that only decorates another one decorates.
const Node* undecorated(const Node* node) {
  switch (node->getKind()) {
    case Node::KDotSuffix:
      return undecorated(field<ast::DotSuffix>(node));
    case Node::KSpecialName:
      return undecorated(field<ast::SpecialName, 1>(node));
    case Node::KAbiTagAttr:
      return undecorated(field<ast::AbiTagAttr>(node));
    case Node::KQualType:
      return undecorated(field<ast::QualType>(node));
    case Node::KPointerType:
      return undecorated(field<ast::PointerType>(node));
    case Node::KReferenceType:
      return undecorated(field<ast::ReferenceType>(node));
    default:
      return node;
  }
}

const Node* outermost_function(const Node* node) {
  node = undecorated(node);
  switch (node->getKind()) {
    case Node::KLocalName:
      return outermost_function(field<ast::LocalName>(node));
    case Node::KNestedName:
      return outermost_function(field<ast::NestedName>(node));
    case Node::KNameWithTemplateArgs:
      return outermost_function(field<ast::NameWithTemplateArgs>(node));
    case Node::KFunctionEncoding: {
      const Node* outer = outermost_function(field<ast::FunctionEncoding, 1>(node));
      return outer != nullptr ? outer : node;
    }
    default:
      return nullptr;
  }
}

// Returns whether the path goes on: it ends at a function or a lambda.
bool add_path(const Node* node, std::string& path) {
  node = undecorated(node);
  switch (node->getKind()) {
    case Node::KNameType:
      return add_to_path(view_of(node->getBaseName()), path);
    case Node::KNestedName:
      return add_path(field<ast::NestedName>(node), path) &&
             add_path(field<ast::NestedName, 1>(node), path);
    case Node::KNameWithTemplateArgs:
      return add_path(field<ast::NameWithTemplateArgs>(node), path);
    case Node::KFunctionEncoding:
      add_path(field<ast::FunctionEncoding, 1>(node), path);
      return false;
    case Node::KLocalName:
      add_path(field<ast::LocalName>(node), path);
      return false;
    case Node::KClosureTypeName:
      return add_to_path(kLambda, path);
    case Node::KSpecialSubstitution:
    case Node::KExpandedSpecialSubstitution:
      return add_to_path("std", path) && add_to_path(view_of(node->getBaseName()), path);
#if SIZEDIFF_LLVM_HAS_STD_NODE
    case Node::KStdQualifiedName:
      return add_to_path("std", path) && add_path(field<ast::StdQualifiedName>(node), path);
#endif
    default: {
      std::string text;
      print(node, text);
      return add_to_path(text, path);
    }
  }
}

bool is_class(const Node* node) {
  return node->getKind() == Node::KNestedName || node->getKind() == Node::KNameWithTemplateArgs;
}

// As Outline::add_arguments spells it; empty for what cannot be a dtype.
std::string argument_text(const Node* node, bool nested = false) {
  if (node->getKind() == Node::KNameWithTemplateArgs) {
    const auto inner = elements<ast::TemplateArgs>(field<ast::NameWithTemplateArgs, 1>(node));
    if (nested || inner.size() != 1) return {};
    const std::string element = argument_text(inner[0], true);
    return element.empty() ? "" : fmt::format("{}<{}>", view_of(node->getBaseName()), element);
  }
  if (nested && node->getKind() == Node::KBoolExpr) {
    bool value = false;
    static_cast<const ast::BoolExpr*>(node)->match([&](bool is_true) { value = is_true; });
    return value ? "true" : "false";
  }
  if (node->getKind() == Node::KEnumLiteral) {
    std::string_view value;
    static_cast<const ast::EnumLiteral*>(node)->match(
        [&](const Node*, const auto& digits) { value = view_of(digits); });
    return fmt::format("({}){}", view_of(field<ast::EnumLiteral>(node)->getBaseName()), value);
  }
  return std::string(view_of(node->getBaseName()));
}

void add_argument_list(ast::NodeArray list, std::vector<std::string>& arguments) {
  for (const Node* node : list) {
    if (node->getKind() == Node::KTemplateArgumentPack) {
      add_argument_list(elements<ast::TemplateArgumentPack>(node), arguments);
    } else if (std::string text = argument_text(node); !text.empty()) {
      arguments.push_back(std::move(text));
    }
  }
}

void add_arguments_of(const Node* node, std::vector<std::string>& arguments) {
  node = undecorated(node);
  switch (node->getKind()) {
    case Node::KFunctionEncoding:
      return add_arguments_of(field<ast::FunctionEncoding, 1>(node), arguments);
    case Node::KNestedName:
      return add_arguments_of(field<ast::NestedName>(node), arguments);
    case Node::KLocalName:
      add_arguments_of(field<ast::LocalName>(node), arguments);
      return add_arguments_of(field<ast::LocalName, 1>(node), arguments);
    case Node::KNameWithTemplateArgs:
      add_arguments_of(field<ast::NameWithTemplateArgs>(node), arguments);
      return add_argument_list(
          elements<ast::TemplateArgs>(field<ast::NameWithTemplateArgs, 1>(node)), arguments);
    default:
      return;
  }
}

class TreeOutline final : public ListedOutline<const Node*> {
 public:
  void reset(const Node* root) { start_with(root); }

  void add_arguments(std::size_t entity, std::vector<std::string>& arguments) override {
    // Packs can hold packs by substitution, and as many as the name would print.
    if (parser().is_printable(entities_[entity])) add_arguments_of(entities_[entity], arguments);
  }

  std::string first_parameter(std::size_t entity) override {
    std::string type;
    if (const Node* function = outermost_function(entities_[entity])) {
      const auto parameters = field<ast::FunctionEncoding, 2, ast::NodeArray>(function);
      if (!parameters.empty()) add_path(parameters[0], type);
    }
    return type;
  }

  bool is_part() override {
    const Node* root = entities_[0];
    return root->getKind() == Node::KSpecialName || !add_path(own_name(), path_ = "");
  }

 private:
  const Node* own_name() const {
    const Node* node = undecorated(entities_[0]);
    const bool is_function = node->getKind() == Node::KFunctionEncoding;
    return is_function ? field<ast::FunctionEncoding, 1>(node) : node;
  }

  void write_path(const Node* const& entity, std::string& path) const override {
    add_path(entity, path);
  }

  void list_entities() override {
    const std::uint32_t end_of_name = cost_of(own_name()).order;
    const Node* own = outermost_function(entities_[0]);
    // The parameters of the function that holds a lambda lie within the lambda's name.
    const std::uint32_t own_name_end =
        own != nullptr ? cost_of(field<ast::FunctionEncoding, 1>(own)).order : 0;
    const std::uint32_t own_end = own != nullptr ? cost_of(own).order : 0;
    for (const Node* node : parser().ASTAllocator.landmarks) {
      const std::uint32_t order = cost_of(node).order;
      if (order > end_of_name) break;
      if (order > own_name_end && order <= own_end) continue;
      if (node->getKind() == Node::KTemplateArgs) {
        for (const Node* argument : elements<ast::TemplateArgs>(node)) {
          if (is_class(argument) || argument->getKind() == Node::KNameType) add_class(argument);
        }
      } else if (outermost_function(node) == node) {
        entities_.push_back(node);
      }
    }
  }

  // Substitutions name one class many times, and mostly in a row.
  void add_class(const Node* node) {
    if (node != entities_.back()) entities_.push_back(node);
  }
};

// GNU's demangler takes no limit on its output, and each reference to an earlier part of the name
// can double that.
bool is_safe_for_gnu(std::string_view name) {
  constexpr std::size_t kLongestForGnu = 1024;
  constexpr int kMostReferences = 12;
  if (name.size() > kLongestForGnu) return false;
  int references = 0;
  for (std::size_t at = 0; at + 1 < name.size(); ++at) {
    if (name[at] == 'S' || name[at] == 'T') {
      const auto end = name.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", at + 1);
      references += end != std::string_view::npos && name[end] == '_' ? 1 : 0;
    } else if (name.substr(at, 2) == "Dp" || name.substr(at, 2) == "sp") {
      references += 2;
    }
  }
  return references <= kMostReferences;
}

}  // namespace

std::optional<std::string> demangle_itanium(std::string_view name) {
  if (name.size() > kLongestMangled) return std::nullopt;
  if (const Node* root = parser().read(name)) {
    std::string text;
    print(root, text);
    return text.empty() ? std::nullopt : std::optional(std::move(text));
  }
  if (parser().too_deep() || !is_safe_for_gnu(name)) return std::nullopt;
  const std::string terminated(name.substr(name.find("_Z")));
  return adopted(abi::__cxa_demangle(terminated.c_str(), nullptr, nullptr, nullptr));
}

Outline* itanium_outline(std::string_view name) {
  thread_local TreeOutline outline;
  const Node* root = name.size() > kLongestMangled ? nullptr : parser().read(name);
  if (root == nullptr) return nullptr;
  outline.reset(root);
  return &outline;
}

}  // namespace sizediff
