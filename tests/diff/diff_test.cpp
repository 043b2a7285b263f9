#include "diff/diff.h"

#include <doctest/doctest.h>

#include "diff/labels.h"
#include "support/ledger_builder.h"

namespace sizediff::test {
namespace {

using Partners = std::vector<Index>;
using Names = std::vector<std::string>;

struct Pair {
  LedgerBuilder before;
  LedgerBuilder after;

  Diff match() {
    old_build = before.finish();
    new_build = after.finish();
    return match_builds(old_build, new_build);
  }

  Names old_labels(const Diff& diff, Dimension dimension) const {
    TextPool pool;
    Names names;
    for (const Text label :
         label_columns(old_build, new_build, diff, dimension, Measure::Load, pool).old_labels) {
      names.emplace_back(pool[label]);
    }
    return names;
  }

  Ledger old_build;
  Ledger new_build;
};

TEST_CASE("a function that other rules only cut in other places is one match") {
  Pair pair;
  pair.before.function("f", 1).code(100);
  pair.after.function("f", 2).code(70, {"add", "float32"}).code(30, {"add", "", Role::Error});
  pair.after.ledger().rules_version = 1;
  CHECK(pair.match().match_count == 1);
}

TEST_CASE("objects pair up across a renamed archive, another folder and a temporary name") {
  Pair pair;
  pair.before.object("old/libportable.a(add.o)").function("add").code(10);
  pair.before.object("old/src/main.c.o").function("main").code(10);
  pair.before.object("/tmp/ccAb12.o").function("start").code(10);
  pair.after.object("/tmp/ccZz99.o").function("start").code(10).function("more").code(5);
  pair.after.object("C:\\new\\src\\main.obj").function("main").code(10);
  pair.after.object("new/libselected.a(add.o)").function("add").code(10);
  const Diff diff = pair.match();
  CHECK(diff.old_side.object_partner == Partners{2, 1, 0});
  CHECK(pair.old_labels(diff, Dimension::Object) ==
        Names{"new/libselected.a(add.o)", "C:\\new\\src\\main.obj", "/tmp/ccZz99.o"});
  CHECK(pair.old_labels(diff, Dimension::Archive) ==
        Names{"new/libselected.a", "[none]", "[none]"});
}

TEST_CASE("objects of one name are told apart by their symbols") {
  Pair pair;
  pair.before.object("1/net/util.o").function("checksum").code(10);
  pair.before.object("1/gfx/util.o").function("blend").code(10);
  pair.after.object("2/draw/util.o").function("blend").code(10);
  pair.after.object("2/ip/util.o").function("checksum").code(10);
  CHECK(pair.match().old_side.object_partner == Partners{1, 0});
}

TEST_CASE("members of two archives that share only a name are not partners") {
  Pair pair;
  pair.before.object("libssl.a(init.o)").function("ssl_init").code(10);
  pair.after.object("libpng.a(init.o)").function("png_init").code(10);
  CHECK(pair.match().old_side.object_partner == Partners{kNoIndex});
}

TEST_CASE("an object that is gone takes the new name of its archive or its folder") {
  Pair pair;
  pair.before.object("old/liba.a(x.o)").function("x").code(1);
  pair.before.object("old/liba.a(gone.o)").function("y").code(1);
  pair.before.object("old/src/main.o").function("main").code(1);
  pair.before.object("old/src/extra.o").function("extra").code(1);
  pair.after.object("new/libb.a(x.o)").function("x").code(1);
  pair.after.object("new/src/main.o").function("main").code(1);
  CHECK(pair.old_labels(pair.match(), Dimension::Object) ==
        Names{"new/libb.a(x.o)", "new/libb.a(gone.o)", "new/src/main.o", "new/src/extra.o"});
}

TEST_CASE("an object that moves between two archives that stay keeps its own label") {
  Pair pair;
  for (LedgerBuilder* build : {&pair.before, &pair.after}) {
    build->object("liba.a(a.o)").function("a").code(1).object("libb.a(b.o)").function("b").code(1);
  }
  pair.before.object("liba.a(x.o)").function("x").code(1);
  pair.after.object("libb.a(x.o)").function("x").code(1);
  CHECK(pair.old_labels(pair.match(), Dimension::Archive) == Names{"liba.a", "libb.a", "liba.a"});
}

TEST_CASE("a source in another folder takes the new path, and another source does not") {
  Pair pair;
  const auto add = [](LedgerBuilder& build, const char* name, const char* source) {
    build.function(name).code(1).last_owner().source = build.ledger().texts.intern(source);
  };
  add(pair.before, "f", "/ci/1/f.c");
  add(pair.before, "g", "/ci/1/g.c");
  add(pair.after, "f", "/home/me/f.c");
  add(pair.after, "g", "/home/me/f.c");
  CHECK(pair.old_labels(pair.match(), Dimension::Source) == Names{"/home/me/f.c", "/ci/1/g.c"});
}

TEST_CASE("static functions of one name pair up by their objects") {
  Pair pair;
  pair.before.object("a.o").function("init").code(10).object("b.o").function("init").code(20);
  pair.after.object("b.o").function("init").code(10).object("a.o").function("init").code(20);
  CHECK(pair.match().old_side.owner_partner == Partners{1, 0});
}

TEST_CASE("renumbered lambdas pair up by their dtypes") {
  Pair pair;
  pair.before.function("_ZZ3addvENKUlvE_clEv").code(10, {"add", "float32"});
  pair.after.function("_ZZ3addvENKUlvE_clEv").code(10, {"add", "int8"});
  pair.after.function("_ZZ3addvENKUlvE0_clEv").code(12, {"add", "float32"});
  const Diff diff = pair.match();
  CHECK(diff.new_side.owner_partner == Partners{kNoIndex, 0});
  CHECK(diff.new_side.match[1] == diff.old_side.match[0]);
  CHECK(diff.new_side.match[0] != diff.old_side.match[0]);
}

TEST_CASE("a renamed function is known by its content, and then so is its renamed caller") {
  Pair pair;
  pair.before.function("old_leaf", 7).code(10).function("old_caller", 8).code(30).calls("old_leaf");
  pair.before.function("gone", 1).code(30);
  pair.after.function("fresh", 2).code(30);
  pair.after.function("new_caller", 9).code(30).calls("new_leaf").function("new_leaf", 7).code(10);
  CHECK(pair.match().old_side.owner_partner == Partners{2, 1, kNoIndex});
}

TEST_CASE("a mangled name matches the demangled one of another linker's map") {
  Pair pair;
  pair.before.function("_ZN2ns3addEii").code(10);
  pair.after.function("ns::sub(int, int)").code(10).function("ns::add(int, int)").code(14);
  CHECK(pair.match().old_side.owner_partner == Partners{1});
}

TEST_CASE("nameless functions pair up by content, then by their messages, then by their place") {
  Pair pair;
  pair.before.string("usage").function("", 1).code(10).function("", 2).code(500);
  pair.before.function("", 3).code(20).function("", 4).code(90).calls("usage");
  pair.after.string("usage").function("", 5).code(30).calls("usage").function("", 1).code(10);
  pair.after.function("", 6).code(40).function("", 7).code(520).function("", 3).code(20);
  CHECK(pair.match().new_side.owner_partner == Partners{0, 4, 1, kNoIndex, 2, 3});
}

}  // namespace
}  // namespace sizediff::test
