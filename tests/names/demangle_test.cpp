#include "names/demangle.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <utility>

#include "names/limits.h"
#include "names/outline.h"

namespace sizediff {
namespace {

// Each parameter is A<previous, previous>.
std::string doubling_name(int levels) {
  const std::string digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string name = "_Z1f1AIiiE";
  for (int level = 0; level < levels; ++level) {
    const std::string previous = fmt::format("S{}{}_", level < 36 ? "" : "1", digits[level % 36]);
    name += fmt::format("S_I{0}{0}E", previous);
  }
  return name;
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST_CASE("C++, Microsoft and Rust names are demangled") {
  CHECK(demangled("_ZN2ns3AddIfE7ComputeEi") == "ns::Add<float>::Compute(int)");
  CHECK(demangled("__ZN2ns1fEv") == "ns::f()");
  CHECK(demangled("_Z1fi.constprop.0") == "f(int) [clone .constprop.0]");
  CHECK(demangled("?run@Engine@ns@@QEAAHH@Z") == "ns::Engine::run(int)");
  CHECK(demangled("_RNvNtCs1234_7mycrate3foo3bar") == "mycrate::foo::bar");
  CHECK(demangled("_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE") ==
        "core::ptr::drop_in_place<u8>");
}

TEST_CASE("the parameter declarations and constraints that Clang 18 mangles are not printed") {
  // template <class T, std::enable_if_t<is<T>::value, int> = 0> void f(T)
  CHECK(demangled("_Z1fIfTnNSt9enable_ifIXsr2isIT_EE5valueEiE4typeELi0EEvS1_") ==
        "void f<float, 0>(float)");
  // template <Small T> void g(T), and template <class T> requires Small<T> void h(T)
  CHECK(demangled("_Z1gITk5SmallcEvT_") == "void g<char>(char)");
  CHECK(template_of("_Z1hIcQ5SmallIT_EEvS0_") == "h");
}

TEST_CASE("a name that is not mangled, or is malformed, stays as it is") {
  for (const char* name : {"", "main", "i", "_Z", "_ZN3foo", "?", "_R", "f.cold", "ns::f(int)"}) {
    CHECK(demangled(name) == name);
  }
}

TEST_CASE("a name of over 1,024 bytes, which GNU's demangler refuses, is demangled") {
  const std::string identifier(2000, 'x');
  CHECK(demangled("_Z2000" + identifier + "v") == identifier + "()");
}

TEST_CASE("closing brackets stand apart and shifts do not, as c++filt has them") {
  CHECK(demangled("_Z1fI1AI1BIiEEEvv") == "void f<A<B<int> > >()");
  CHECK(demangled("_ZN1ArsI1BIiEEEvv") == "void A::operator>><B<int> >()");
  CHECK(demangled("_ZN1AI1BIiEErSEi") == "A<B<int> >::operator>>=(int)");
}

TEST_CASE("a name that would print exponentially long stays mangled") {
  CHECK(demangled(doubling_name(1)) == "f(A<int, int>, A<A<int, int>, A<int, int> >)");
  for (const std::string& name :
       {doubling_name(60), doubling_name(60) + "DF32x",
        "?f@@YAX" + repeated("V?$A@", 60) + "H" + repeated("@@V1@", 59) + "@@@Z"}) {
    CHECK(demangled(name) == name);
    CHECK(template_of(name) == name);
  }
}

TEST_CASE("a Rust name that would print exponentially long stays mangled") {
  // Each tuple holds the previous one twice.
  const auto reference = [](std::size_t position) {
    const std::string digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return fmt::format("B{}{}_", digits[(position - 1) / 62], digits[(position - 1) % 62]);
  };
  const auto name_of = [&](int levels) {
    std::string body = "INvC1a1f";
    std::size_t previous = body.size();
    body += "TuuE";
    while (levels-- > 0) {
      body += fmt::format("T{0}{0}E", reference(std::exchange(previous, body.size())));
    }
    return "_R" + body + "E";
  };
  CHECK(demangled(name_of(1)) == "a::f::<((), ()), (((), ()), ((), ()))>");
  CHECK(demangled(name_of(60)) == name_of(60));
}

TEST_CASE("a name that nests without end does not overflow the stack") {
  const std::size_t depth = kLongestMangled / 4 - 8;
  for (const std::string& name :
       {"_Z1f" + repeated("P", depth) + "i",
        "_Z1f" + repeated("1AI", depth) + "i" + repeated("E", depth),
        "_ZN" + repeated("1a", depth) + "E", "_Z" + repeated("Z", depth),
        "_Z1fIX" + repeated("ng", depth), "_Z1fI" + repeated("J", depth),
        "_Z1f" + repeated("U1a", depth) + "i", "?f@@YAX" + repeated("PEA", depth) + "H@Z",
        repeated("a<", depth) + repeated(">", depth)}) {
    CHECK(demangled(name) == name);
    CHECK(shortened(name, 40).size() <= 40);
    CHECK(outline_of(name).size() >= 1);
  }
}

TEST_CASE("the template label has no arguments, parameters or return type") {
  CHECK(template_of("_ZN2ns4loadIflEET_PKv") == "ns::load");
  CHECK(template_of("long (*ns::get<long, &(ns::f(int)::name)>(int))(void const*)") == "ns::get");
  CHECK(template_of("bool ns::operator< <int>(ns::A<int> const&, int)") == "ns::operator<");
  CHECK(template_of("ns::A<(1>2)>::operator new[](unsigned long)") == "ns::A::operator new[]");
  CHECK(template_of("ns::A<int>::operator bool() const [clone .cold]") == "ns::A::operator bool");
  CHECK(template_of("_ZZ1fvENKUlvE0_clEv") == "f::{lambda}::operator()");
  CHECK(template_of("f()::{lambda()#2}::operator()() const") == "f::{lambda}::operator()");
  CHECK(template_of("_ZTVN2ns1AIiEE") == "vtable for ns::A");
  CHECK(template_of("memcpy.constprop.0") == "memcpy");
  CHECK(template_of("[section .text]") == "[section .text]");
}

TEST_CASE("the namespace label is the scope of the outermost function") {
  CHECK(namespace_of("_ZN1a1b1fEv") == "a::b");
  CHECK(namespace_of("std::vector<int> a::b::f<c::D>(e::F)") == "a::b");
  CHECK(namespace_of("_ZZN1a1fEvENKUlvE_clEv") == "a");
  CHECK(namespace_of("_ZNSt6vectorIiSaIiEE5clearEv") == "std::vector");
  CHECK(namespace_of("a::B::operator std::string() const") == "a::B");
  CHECK(namespace_of("_Z1fN1a1BE").empty());
  CHECK(namespace_of("main").empty());
}

TEST_CASE("a name's key ignores lambda numbers, clone suffixes and hashes") {
  CHECK(name_key("_ZZ1fvENKUlvE_clEv") == name_key("_ZZ1fvENKUlvE12_clEv"));
  CHECK(name_key("_ZZ1fvENK3$_0clEv") == name_key("_ZZ1fvENK4$_11clEv"));
  CHECK(name_key("f()::{lambda()#1}::g()") == name_key("f()::{lambda()#12}::g() [clone .isra.0]"));
  CHECK(name_key("f()::'lambda'()::g()") == name_key("f()::'lambda3'()::g() (.part.1)"));
  CHECK(name_key("f") == name_key("f.constprop.0.isra.1"));
  CHECK(name_key("f.llvm.123") == name_key("f.lto_priv.0"));
  CHECK(name_key("_ZN1a1f17h0123456789abcdefE") == name_key("_ZN1a1f17hfedcba9876543210E"));
}

TEST_CASE("a name's key tells other names apart") {
  CHECK(name_key("conv1") != name_key("conv2"));
  CHECK(name_key("_Z1fILi1EEvv") != name_key("_Z1fILi2EEvv"));
  CHECK(name_key("_ZZ1fILi1EEvvENKUlvE_clEv") != name_key("_ZZ1fILi2EEvvENKUlvE_clEv"));
  CHECK(name_key("main.run") != name_key("main.stop"));
}

TEST_CASE("a cold part names its hot part") {
  CHECK(hot_part_of("f.cold") == "f");
  CHECK(hot_part_of("_Z1fv.isra.0.cold.2") == "_Z1fv.isra.0");
  CHECK(hot_part_of("f() [clone .cold]") == "f()");
  CHECK(hot_part_of("f() (.cold.1)") == "f()");
  for (const char* name : {"f", "f.part.0", "scold", ".cold", "f.2"})
    CHECK(hot_part_of(name).empty());
}

}  // namespace
}  // namespace sizediff
