// LLVM's parser of Itanium names, made safe for hostile ones. LLVM recurses as deep as a name
// nests, and a few hundred bytes of substitutions can print as terabytes. So the parser counts its
// depth, and each node records what printing it would cost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "names/limits.h"
#include "names/llvm_grammar.h"

namespace sizediff {

// Stored in front of each node.
struct alignas(16) NodeCost {
  // No less than its printed length.
  std::uint32_t length = 8;
  std::uint16_t height = 0;
  // The longest parameter pack below it that has not been expanded.
  std::uint16_t pack = 1;
  // Nodes are made after their children, so this tells what lies in a name and what after it.
  std::uint32_t order = 0;
  bool refers_forward = false;
};

inline const NodeCost& cost_of(const ast::Node* node) {
  return reinterpret_cast<const NodeCost*>(node)[-1];
}

class NodeArena {
 public:
  // Every function and every list of template arguments, inner ones first.
  std::vector<const ast::Node*> landmarks;
  std::vector<const ast::ForwardTemplateReference*> forward_references;

  void reset() {
    memory_.release();
    landmarks.clear();
    forward_references.clear();
    made_ = 0;
  }

  template <typename T, typename... Args>
  T* makeNode(Args&&... args) {  // LLVM calls it so.
    NodeCost cost{.order = made_++};
    (add<std::is_same_v<T, ast::ParameterPack>>(cost, args), ...);
    if constexpr (std::is_same_v<T, ast::ParameterPackExpansion> ||
                  std::is_same_v<T, ast::SizeofParamPackExpr> || std::is_same_v<T, ast::FoldExpr>) {
      cost.length = capped(std::uint64_t{cost.length} * std::exchange(cost.pack, 1));
    }
    cost.refers_forward |= std::is_same_v<T, ast::ForwardTemplateReference>;
    void* place = memory_.allocate(sizeof(NodeCost) + sizeof(T), alignof(NodeCost));
    T* node = new (new (place) NodeCost(cost) + 1) T(std::forward<Args>(args)...);
    if constexpr (std::is_same_v<T, ast::FunctionEncoding> ||
                  std::is_same_v<T, ast::TemplateArgs>) {
      landmarks.push_back(node);
    } else if constexpr (std::is_same_v<T, ast::ForwardTemplateReference>) {
      forward_references.push_back(node);
    }
    return node;
  }

  void* allocateNodeArray(std::size_t count) {
    return memory_.allocate((count + 1) * sizeof(void*), alignof(void*));
  }

 private:
  static std::uint32_t capped(std::uint64_t length) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(length, kLongestDemangled + 1));
  }

  // A pack prints one element at a time, so it costs as much as its largest.
  template <bool kIsPack, typename Field>
  static void add(NodeCost& cost, const Field& field) {
    if constexpr (std::is_same_v<Field, ast::NodeArray>) {
      for (const ast::Node* element : field) add<kIsPack>(cost, element);
      const auto count = static_cast<std::uint16_t>(std::min<std::size_t>(field.size(), 0xffff));
      if (kIsPack) cost.pack = std::max(cost.pack, count);
    } else if constexpr (std::is_convertible_v<Field, const ast::Node*>) {
      const ast::Node* node = field;
      if (node == nullptr) return;
      const NodeCost& child = cost_of(node);
      cost.length = kIsPack ? std::max(cost.length, child.length)
                            : capped(std::uint64_t{cost.length} + child.length);
      const int height = std::min<int>(child.height, kDeepestTree) + 1;
      cost.height = std::max(cost.height, static_cast<std::uint16_t>(height));
      cost.pack = std::max(cost.pack, child.pack);
      cost.refers_forward |= child.refers_forward;
    } else if constexpr (requires { field.size(); }) {
      cost.length = capped(cost.length + field.size());
    }
  }

  std::vector<std::byte> first_block_ = std::vector<std::byte>(std::size_t{64} << 10);
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
  std::uint32_t made_ = 0;
};

class BoundedParser : public CurrentGrammar<BoundedParser, NodeArena> {
 public:
  BoundedParser() : CurrentGrammar<BoundedParser, NodeArena>(nullptr, nullptr) {}

  // Null for a name that is malformed or nests too deeply. The tree lives until the next call.
  const ast::Node* read(std::string_view name) {
    reset(name.data(), name.data() + name.size());
    ForwardTemplateRefs.clear();
    OuterTemplateParams.clear();
    too_deep_ = false;
    const ast::Node* root = parse();
    too_deep_ |= root != nullptr && cost_of(root).height > kDeepestTree;
    return too_deep_ ? nullptr : root;
  }

  bool too_deep() const { return too_deep_; }

  bool is_printable(const ast::Node* root) const {
    // A conversion operator's type refers to arguments that follow it, so its cost comes late.
    std::uint64_t factor = 1;
    for (const ast::ForwardTemplateReference* reference : ASTAllocator.forward_references) {
      if (reference->Ref == nullptr) return false;
      const NodeCost& target = cost_of(reference->Ref);
      if (target.refers_forward || target.pack > 1) return false;
      factor = std::max<std::uint64_t>(factor, target.length / NodeCost{}.length);
    }
    return cost_of(root).length * factor <= kLongestDemangled;
  }

// Every cycle of the grammar passes through one of these.
#define SIZEDIFF_BOUNDED(production)                                                 \
  template <typename... Args>                                                        \
  ast::Node* production(Args... args) {                                              \
    too_deep_ |= depth_ >= kDeepestNesting;                                          \
    if (too_deep_) return nullptr;                                                   \
    ++depth_;                                                                        \
    ast::Node* node = CurrentGrammar<BoundedParser, NodeArena>::production(args...); \
    --depth_;                                                                        \
    return node;                                                                     \
  }
  SIZEDIFF_BOUNDED(parseEncoding)
  SIZEDIFF_BOUNDED(parseType)
  SIZEDIFF_BOUNDED(parseQualifiedType)
  SIZEDIFF_BOUNDED(parseName)
  SIZEDIFF_BOUNDED(parseExpr)
  SIZEDIFF_BOUNDED(parseBracedExpr)
  SIZEDIFF_BOUNDED(parseTemplateArg)
  SIZEDIFF_BOUNDED(parseTemplateParamDecl)
#undef SIZEDIFF_BOUNDED

 private:
  unsigned depth_ = 0;
  bool too_deep_ = false;
};

}  // namespace sizediff
