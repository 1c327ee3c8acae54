#include "generator/tools/harness/run_program.h"

#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>
#include <sstream>

#include "generator/support/process.h"
#include "generator/tools/harness/build.h"
#include "generator/tools/harness/object_cache.h"
#include "generator/tools/harness/toolchain.h"
#include "tests/harness/captured_run.h"

namespace heddle {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* earlier = std::getenv(name)) earlier_ = earlier;
    setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() { earlier_ ? setenv(name_, earlier_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> earlier_;
};

DropInProgram one_file(const std::string& text) { return {.sources = {{"main.c", text}}}; }

class Harness : public testing::Test {
 protected:
  // Two languages, one base name twice, includes of every kind, and names that need quoting.
  DropInProgram tangled_project() const {
    const Path app = project / "my app";
    write_file(app / "local.h", "#pragma once\nenum { local = 1 };\n");
    write_file(app / "sub/it's $a#b:.h", "#include \"../../up.h\"\n#include \"../local.h\"\n");
    write_file(project / "up.h", "enum { up = 20 };\n#include \"found.h\"\n");
    write_file(project / "include/found.h", "enum { found = 300 };\n");
    write_file(app / "found.h", "#error Only files beside it may find this.\n");
    write_file(project / "forced.h", "enum { forced = 4000 };\n");
    const std::string main_text = "#line 1 \"" + (app / "main.c").string() + R"("
#include <math.h>
#include <stdio.h>
#include "local.h"
#include "sub/it's $a#b:.h"
int other(void), third(void);
int main(int count, char** words) {
  printf("%d %s %g %s\n", local + up + found + forced + other() + third(), TEXT, cbrt(4 * count),
         words[1]);
  return 7;
})";
    return {
        .sources = {{app / "main.c", main_text},
                    {project / "lib/main.c", "int other(void) { return 50000; }"},
                    {project / "lib/third.cpp", "extern \"C\" int third() { return *new int(); }",
                     SourceLanguage::Cxx}},
        .compiler_flags = {"-I", project / "include", R"(-DTEXT="it's $HOME \\ #1")", "-std=c11",
                           "-include", project / "forced.h"},
        .headers = {project / "forced.h", app / "local.h", app / "sub/it's $a#b:.h",
                    app / "sub/../../up.h", project / "include/found.h", app / "sub/../local.h"}};
  }

  static constexpr const char* tangled_output = "54321 it's $HOME \\ #1 2 a b\n";

  CapturedRun run(const DropInProgram& program, const RunOptions& options) {
    return capture([&] { return run_program(program, options, log); });
  }

  void export_to_folder(DropInProgram program) {
    program.target = find_target("sm_80");
    EXPECT_EQ(run_program(program, {.export_folder = exported}, log), 0);
  }

  std::string make(const Words& arguments) const {
    return run_tool(Words{"make", "-C", exported} + arguments, "make", scratch.path());
  }

  TemporaryFolder scratch;
  Path project = scratch.path() / "project";
  Path exported = scratch.path() / "exported";
  std::ostringstream log;
};

TEST_F(Harness, RunsAProjectAndCleansUp) {
  const Path temporary = scratch.path() / "temporary files";
  create_directory(temporary);
  const ScopedVariable moved("TMPDIR", temporary);
  const Path stats = scratch.path() / "stats.json";
  const CapturedRun result =
      run(tangled_project(), {.arguments = {"a b"}, .emulate = true, .stats_file = stats});
  EXPECT_EQ(result.out, tangled_output);
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(log.str(), "heddle: running on the emulator\n");
  EXPECT_EQ(read_file(stats), "{}\n");
  EXPECT_TRUE(is_empty(temporary));
  EXPECT_TRUE(exists(project / "my app/local.h"));
}

TEST_F(Harness, ReportsASignalAndLeavesNoOldStatistics) {
  const ScopedVariable no_nvcc("NVCC", scratch.path() / "missing");
  const Path stats = scratch.path() / "stats.json";
  write_file(stats, "{}");
  const auto program = one_file("#include <stdlib.h>\nint main(void) { abort(); }");
  EXPECT_EQ(run(program, {.stats_file = stats}).status, 128 + SIGABRT);
  EXPECT_FALSE(exists(stats));
  EXPECT_THAT(log.str(), AllOf(HasSubstr("on the emulator ("), HasSubstr("without writing")));
}

TEST_F(Harness, ShowsTheCompilersMessage) {
  EXPECT_THAT([&] { run(one_file("#line 9 \"mine.c\"\nint x = nowhere;"), {.emulate = true}); },
              ThrowsMessage<HarnessError>(AllOf(HasSubstr("mine.c:9:"), HasSubstr("nowhere"))));
}

TEST_F(Harness, NamesAMissingCompiler) {
  const ScopedVariable missing("CC", "no-such-compiler");
  EXPECT_THAT([&] { run(one_file(""), {.emulate = true}); },
              ThrowsMessage<HarnessError>(HasSubstr("'no-such-compiler' was not found")));
}

TEST_F(Harness, AnExportDoesNotNameTheOriginals) {
  export_to_folder(tangled_project());
  EXPECT_THAT(read_file(exported / "Makefile"), HasSubstr("ARCH = sm_80\n"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(exported)) {
    EXPECT_FALSE(entry.is_symlink()) << entry.path();
    if (entry.is_directory()) continue;
    EXPECT_THAT(read_file(entry), Not(HasSubstr(project.string()))) << entry.path();
  }
}

TEST_F(Harness, AnExportBuildsWithNvcc) {
  if (!find_compiler(toolchain_for(Platform::Cuda))) GTEST_SKIP() << "nvcc was not found";
  export_to_folder(tangled_project());
  remove_all(project);
  make({});
  const auto built = capture([&] { return run_in_foreground({exported / "program", "a b"}, {}); });
  EXPECT_EQ(built.out, tangled_output);
  EXPECT_THAT(make({"-n"}), Not(HasSubstr("kernels.cu")));
  EXPECT_THAT(make({"-n", "ARCH=sm_90"}), HasSubstr("-arch=sm_90 -O2 -c heddle/kernels.cu"));
}

TEST_F(Harness, AnExportReplacesOnlyAnEarlierExport) {
  write_file(exported / "src/mine.c", "mine");
  export_to_folder(tangled_project());
  write_file(exported / "program", "stale");
  export_to_folder(one_file("new"));
  EXPECT_EQ(read_file(exported / "src/main.c"), "new");
  EXPECT_EQ(read_file(exported / "src/mine.c"), "mine");
  EXPECT_FALSE(exists(exported / "src/up.h"));
  EXPECT_FALSE(exists(exported / "program"));
}

TEST_F(Harness, AnExportStopsAtAFileOfTheUsers) {
  for (const char* name : {"Makefile", "program", "src/main.c"}) {
    remove_all(exported);
    write_file(exported / name, "mine");
    EXPECT_THAT([&] { export_to_folder(one_file("")); },
                ThrowsMessage<HarnessError>(HasSubstr("is in the way")));
    EXPECT_EQ(read_file(exported / name), "mine");
    EXPECT_FALSE(exists(exported / "heddle"));
  }
}

class ObjectCache : public testing::Test {
 protected:
  std::string object_for(const std::string& inputs) {
    const Path fresh = scratch.path() / "fresh.o";
    return read_file(cached_object(
        inputs, fresh, [&] { write_file(fresh, "build " + std::to_string(++builds)); }));
  }

  TemporaryFolder scratch;
  int builds = 0;
};

TEST_F(ObjectCache, BuildsOnceForTheSameInputs) {
  const ScopedVariable cache("XDG_CACHE_HOME", scratch.path() / "cache");
  EXPECT_EQ(object_for("a"), "build 1");
  EXPECT_EQ(object_for("b"), "build 2");
  EXPECT_EQ(object_for("a"), "build 1");
}

TEST_F(ObjectCache, ReplacesADamagedEntry) {
  const ScopedVariable cache("XDG_CACHE_HOME", scratch.path() / "cache");
  object_for("a");
  const Path entry = *std::filesystem::directory_iterator(scratch.path() / "cache/heddle");
  const std::string whole = read_file(entry);
  for (const std::string& damaged :
       {whole.substr(0, whole.size() - 1), std::string(), "x" + whole.substr(1)}) {
    write_file(entry, damaged);
    const std::string next = "build " + std::to_string(builds + 1);
    EXPECT_EQ(object_for("a"), next);
    EXPECT_EQ(object_for("a"), next);
  }
}

TEST_F(ObjectCache, IsOptional) {
  write_file(scratch.path() / "file", "");
  const ScopedVariable cache("XDG_CACHE_HOME", scratch.path() / "file");
  EXPECT_EQ(object_for("a"), "build 1");
  EXPECT_EQ(object_for("a"), "build 2");
}

}  // namespace
}  // namespace heddle
