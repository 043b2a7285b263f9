// LLVM's parser of Itanium names, with the forms that compilers have emitted since LLVM 14. Clang
// 18 puts one of them into every template that has an enable_if parameter.
#pragma once

// LLVM asserts on some malformed names that it otherwise rejects.
#ifndef NDEBUG
#define NDEBUG
#endif
#include <llvm/Demangle/ItaniumDemangle.h>

#include "names/llvm_versions.h"

namespace sizediff {

namespace ast = llvm::itanium_demangle;

#if SIZEDIFF_LLVM_KNOWS_CONSTRAINTS

template <typename Derived, typename Arena>
using CurrentGrammar = ast::AbstractManglingParser<Derived, Arena>;

#else

// The names of its functions are those that LLVM calls.
template <typename Derived, typename Arena>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): it takes over LLVM's constructor.
class CurrentGrammar : public ast::AbstractManglingParser<Derived, Arena> {
  using Base = ast::AbstractManglingParser<Derived, Arena>;

 public:
  using Base::Base;

  ast::Node* parseType() {
    if (this->look() == 'D' && this->consumeIf("DF16b"))
      return this->template make<ast::NameType>("std::bfloat16_t");
    return this->consumeIf('Q') ? skip_constraint() : Base::parseType();
  }

  // An argument may be preceded by its parameter's declaration, which is not printed.
  ast::Node* parseTemplateArg() {
    if (this->consumeIf('Q')) return skip_constraint();
    if (this->look() != 'T') return Base::parseTemplateArg();
    while (this->consumeIf("Tp") || this->consumeIf("Ty")) {
    }
    const bool is_value = this->consumeIf("Tn");
    if (is_value || this->consumeIf("Tk")) {
      ++unprinted_;
      const ast::Node* type =
          is_value ? this->getDerived().parseType() : this->getDerived().parseName();
      --unprinted_;
      if (type == nullptr) return nullptr;
    }
    return Base::parseTemplateArg();
  }

  // A declaration or a constraint refers to the arguments of the list that it stands in.
  ast::Node* parseTemplateParam() {
    if (unprinted_ == 0) return Base::parseTemplateParam();
    std::size_t position = 0;
    if (!this->consumeIf('T')) return nullptr;
    if (this->consumeIf('L') && (this->parseNumber().empty() || !this->consumeIf('_')))
      return nullptr;
    if (!this->parsePositiveInteger(&position)) ++position;
    if (!this->consumeIf('_')) return nullptr;
    if (position < this->OuterTemplateParams.size()) return this->OuterTemplateParams[position];
    return this->template make<ast::NameType>("auto");
  }

 private:
  // An empty pack prints as nothing.
  ast::Node* skip_constraint() {
    ++unprinted_;
    const ast::Node* constraint = this->getDerived().parseExpr();
    --unprinted_;
    if (constraint == nullptr) return nullptr;
    return this->template make<ast::TemplateArgumentPack>(ast::NodeArray());
  }

  unsigned unprinted_ = 0;
};

#endif

}  // namespace sizediff
