#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/fixture.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

// The demo pair, as old.elf and new.elf with their maps.
struct Demo : Workspace {
  Demo() {
    const FixtureBuild before = op_selective_fixture();
    const FixtureBuild after = dtype_selective_fixture();
    must_run(fmt::format("cp {} old.elf; cp {} old.map; cp {} new.elf; cp {} new.map",
                         shell_quoted(before.elf), shell_quoted(before.map),
                         shell_quoted(after.elf), shell_quoted(after.map)));
  }

  void check_refused(const std::string& arguments, const std::string& words) const {
    const Outcome outcome = run("sizediff " + arguments);
    INFO(arguments, "\n", outcome.err);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK(outcome.err.starts_with("sizediff: "));
    CHECK(outcome.err.find("\nsizediff: ") == std::string::npos);
    CHECK(outcome.err.find(words) != std::string::npos);
  }
};

TEST_CASE_FIXTURE(Demo, "a missing, empty, cut or foreign file gets one message and status 2") {
  must_run(
      ": >empty.elf; head -c 3000 new.elf >cut.elf; echo 'Dear diary' >notes.txt; mkdir folder");
  for (const std::string file : {"missing.elf", "empty.elf", "cut.elf", "notes.txt", "folder"}) {
    check_refused("show " + file, file);
    check_refused("old.elf " + file, file);
    check_refused(file + " new.elf --format json", file);
  }
  check_refused("old.elf new.elf --new-map old.map", "old.map does not belong to new.elf");
  check_refused("old.elf new.map --measure file", "new.map cannot give the measure 'file'");
  check_refused("old.map new.elf --measure file", "old.map cannot give the measure 'file'");
}

TEST_CASE_FIXTURE(Demo, "--format takes a format's extension for its name") {
  const std::string command = "sizediff show old.map --format ";
  CHECK(must_run(command + "md") == must_run(command + "markdown"));
  CHECK(must_run(command + "txt") == must_run(command + "text"));
  CHECK(must_run(command + "htm") == must_run(command + "html"));
}

TEST_CASE_FIXTURE(Demo, "bad usage gets one message and status 2") {
  check_refused("", "Usage: sizediff OLD NEW");
  check_refused("old.elf", "NEW");
  check_refused("show", "Usage: sizediff show BUILD");
  check_refused("show old.elf new.elf", "one argument too many: 'new.elf'");
  check_refused("old.elf new.elf --colour", "unknown option '--colour'");
  check_refused("old.elf new.elf --by operator,colour", "'colour'");
  check_refused("old.elf new.elf --by dtype,dtype", "given twice");
  check_refused("old.elf new.elf --filter colour=red", "'colour'");
  check_refused("old.elf new.elf --filter operator", "DIM=GLOB");
  check_refused("old.elf new.elf --measure weight", "'weight'");
  check_refused("old.elf new.elf --format pdf", "'pdf'");
  check_refused("old.elf new.elf --top -1", "--top");
  check_refused("old.elf new.elf --jobs many", "--jobs");
  check_refused("old.elf new.elf --by", "--by needs a value");
}

TEST_CASE_FIXTURE(Demo, "help has examples, and options may come before the builds") {
  CHECK(must_run("sizediff --help").find("Examples:\n  sizediff ") != std::string::npos);
  CHECK(must_run("sizediff show -h").find("--map FILE") != std::string::npos);
  CHECK(must_run("sizediff help show") == must_run("sizediff show --help"));
  CHECK(must_run("sizediff --version").starts_with("sizediff 0."));
  CHECK(must_run("sizediff --by role --filter 'dtype=*' -o - old.elf new.elf") ==
        must_run("sizediff old.elf new.elf --by=role --filter='dtype=*'"));
}

TEST_CASE_FIXTURE(Demo, "one analysis writes several reports, each by its extension") {
  CHECK(must_run("sizediff old.elf new.elf -o r.JSON -o r.md -o r.csv -o r.log").empty());
  CHECK(read("r.JSON") == must_run("sizediff old.elf new.elf --format json"));
  CHECK(read("r.md") == must_run("sizediff old.elf new.elf --format markdown"));
  CHECK(read("r.csv") == must_run("sizediff old.elf new.elf --format csv"));
  CHECK(read("r.log") == must_run("sizediff old.elf new.elf"));
}

TEST_CASE_FIXTURE(Demo, "output goes through links, pipes and /dev/stdout without replacing them") {
  const std::string text = must_run("sizediff show old.elf");
  CHECK(must_run("echo first; sizediff show old.elf -o /dev/stdout") == "first\n" + text);
  CHECK(must_run("sizediff show old.elf -o >(cat); wait $!") == text);
  CHECK(must_run("ln -s real link; sizediff show old.elf -o link; test -L link && cat real") ==
        text);
}

TEST_CASE_FIXTURE(Demo, "-o replaces no ELF file or archive, though no argument names it") {
  write("m.c", "int main(void) { return 0; }");
  must_run(
      "gcc -g -c m.c && ar rcT thin.a m.o && ar rc whole.a m.o && gcc m.o -o linked.elf && "
      "objcopy --only-keep-debug linked.elf debug.elf && "
      "objcopy -g --add-gnu-debuglink=debug.elf linked.elf && "
      "cksum m.o debug.elf thin.a whole.a >sums");
  check_refused("show thin.a -o m.o", "m.o is an ELF file");
  check_refused("show linked.elf -o debug.elf", "debug.elf is an ELF file");
  check_refused("snapshot linked.elf -o thin.a", "or an archive");
  check_refused("why linked.elf main -o whole.a", "or an archive");
  CHECK(must_run("cksum m.o debug.elf thin.a whole.a") == must_run("cat sums"));
}

TEST_CASE_FIXTURE(Demo, "--region is refused where only snapshots could take it") {
  must_run("sizediff snapshot old.elf --quick -o base");
  check_refused("show base --region F=0:1K", "base is a snapshot");
  check_refused("why base main --region F=0:1K", "base is a snapshot");
  check_refused("base base --region F=0:1K", "base is a snapshot");
  CHECK(run("sizediff base new.elf --region F=0:1G").status == 0);
}

TEST_CASE_FIXTURE(Demo, "a file that cannot be written whole is left as it was") {
  check_refused("show old.elf -o nowhere/r.json", "cannot write nowhere/r.json");
  check_refused("show old.elf -o .", "cannot write .");
  check_refused("old.elf new.elf -o old.elf", "old.elf is an input");
  check_refused("old.elf new.elf -o new.map", "new.map is an input");
  write("own.yaml", "budgets: [{max_size: 1GB}]");
  check_refused("show old.elf --budget own.yaml -o own.yaml", "own.yaml is an input");
  check_refused("snapshot old.elf --rules own.yaml -o own.yaml", "own.yaml is an input");
  check_refused("selection old.elf own.yaml -o own.yaml", "own.yaml is an input");
  check_refused("show old.elf --linked-in new.elf -o new.elf", "new.elf is an input");
  check_refused("show old.elf >/dev/full", "standard output");

  write("out/r.json", "earlier");
  CHECK(run("ulimit -f 1; sizediff old.elf new.elf -o out/r.json").status == 2);
  CHECK(run("sizediff old.elf missing.elf -o out/r.json").status == 2);
  // The pipe holds it up until it is ended.
  must_run("mkfifo slow; sizediff show slow -o out/r.json & exec 3>slow; kill $!; ! wait $!");
  CHECK(must_run("ls -A out; cat out/r.json") == "r.json\nearlier");
}

TEST_CASE_FIXTURE(Demo, "the text fits COLUMNS, and has colour only on a terminal that allows it") {
  CHECK(std::stoi(must_run("COLUMNS=60 sizediff old.elf new.elf --by symbol | wc -L")) <= 60);
  CHECK(must_run("sizediff old.elf new.elf").find('\x1b') == std::string::npos);
  if (!has_program("script")) return;
  const auto on_terminal = [&](const std::string& settings) {
    return must_run("TERM=xterm " + settings + " script -qec 'sizediff old.elf new.elf' /dev/null");
  };
  CHECK(on_terminal("NO_COLOR=").find("\x1b[") != std::string::npos);
  CHECK(on_terminal("NO_COLOR=1").find('\x1b') == std::string::npos);
}

TEST_CASE_FIXTURE(Demo, "a rule is warned of only if it matches nothing in both builds") {
  write("own.yaml",
        "groups:\n  kernels:\n    archives: '*selected*'\n  radio:\n    archives: libble.a\n");
  CHECK(report("show old.elf --rules own.yaml")["warnings"].size() == 2);
  const nlohmann::json warnings = report("old.elf new.elf --rules own.yaml")["warnings"];
  REQUIRE(warnings.size() == 1);
  CHECK(warnings.dump().find("libble.a") != std::string::npos);
}

TEST_CASE_FIXTURE(Demo, "every format is the same for any number of jobs") {
  for (const std::string jobs : {"1", "2", "7"}) {
    must_run(
        fmt::format("mkdir {0}; sizediff old.elf new.elf --by symbol,dtype,role --jobs {0} "
                    "-o {0}/r.txt -o {0}/r.json -o {0}/r.html",
                    jobs));
  }
  CHECK(run("diff -r 1 2 && diff -r 1 7").status == 0);
}

}  // namespace
}  // namespace sizediff::test
