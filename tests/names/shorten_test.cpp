#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "names/demangle.h"

namespace sizediff {
namespace {

const std::string kHelper =
    "long (*torch::executor::native::get_load_fn<long, &(torch::executor::native::add_out("
    "executorch::Context&, executorch::Tensor const&)::op_name)>(executorch::Tensor const&))(void "
    "const*)";
const std::string kLambdas =
    "torch::executor::native::cat_out(executorch::Context&, "
    "executorch::ArrayRef<executorch::Tensor>"
    ")::{lambda()#1}::operator()() const::{lambda()#7}::operator()() const [clone .cold]";

TEST_CASE("a label that fits stays whole") { CHECK(shortened(kHelper, kHelper.size()) == kHelper); }

TEST_CASE("a name keeps its function and its short arguments longest") {
  CHECK(shortened(kHelper, 80) ==
        "torch::executor::native::get_load_fn<long, add_out::op_name>(Tensor const&)");
  CHECK(shortened(kHelper, 45) == "native::get_load_fn<long, add_out::op_name>");
  CHECK(shortened(kHelper, 25) == "get_load_fn<long, ...>");
}

TEST_CASE("nested lambdas become one, numbered alike for GNU's and LLVM's spellings") {
  CHECK(shortened(kLambdas, 30) == "cat_out::{lambda#1#7}.cold");
  CHECK(
      shortened("ns::cat_out(int)::'lambda'()::operator()() const::'lambda5'()::operator()() const",
                22) == "cat_out::{lambda#1#7}");
}

TEST_CASE("a template of a lambda keeps the function that the lambda is from") {
  CHECK(shortened("void c10::call<at::Loop<at::Vectorised<at::native::mul_kernel(at::Iterator&)::"
                  "{lambda(float)#1}, at::native::Padding, at::native::Alignment>>>(long)",
                  30) == "call<mul_kernel::{lambda}>");
}

TEST_CASE("a path keeps its end, and a string its start") {
  CHECK(shortened("/home/me/build/kernels/libportable.a(op_add.cpp.o)", 30) ==
        "...libportable.a(op_add.cpp.o)");
  CHECK(shortened("\"Check failed (a::b): too large\"", 16) == "\"Check failed...");
}

TEST_CASE("any text fits any width, and no character is cut in half") {
  std::mt19937 random(7);
  const std::vector<std::string> parts = {
      "a",        "bb::",         "<", ">",      "(",   ")", ", ", " ", "é", "&", "*",
      "operator", "{lambda()#2}", "'", " const", "$_1", "/"};
  for (int round = 0; round < 3000; ++round) {
    std::string text = random() % 2 == 0 ? kHelper.substr(random() % kHelper.size()) : "";
    for (auto count = random() % 30; count > 0; --count) text += parts[random() % parts.size()];
    const std::size_t width = random() % 60;
    const std::string brief = shortened(text, width);
    const auto count = [&](char byte) { return std::count(brief.begin(), brief.end(), byte); };
    CAPTURE(text);
    REQUIRE(count('\xc3') == count('\xa9'));
    REQUIRE(brief.size() - static_cast<std::size_t>(count('\xa9')) <= width);
  }
}

}  // namespace
}  // namespace sizediff
