"""heddle_add_library and heddle_add_golden_test, for the CPU so that the programs can run."""

import unittest

from workspace import Workspace

FILL = """
#include <value.h>
void fill(int n, int* a) { for (int i = 0; i < n; i++) a[i] = VALUE; }
"""
MAIN = """
#include <stdio.h>
#include "loops.cpp.h"
int main(void) { int a[3]; return fill_cpu(3, a) + !printf("%d", a[2]); }
"""
PROGRAM = """
add_executable(app main.c)
target_link_libraries(app PRIVATE loops)
"""


class Project(Workspace):
    def setUp(self):
        super().setUp()
        self.install()
        self.write("fill.c", FILL)
        self.write("main.c", MAIN)
        self.write("my include/value.h", "#define VALUE 1\n")

    def project(self, text, languages="C"):
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.24)\n"
                   f"project(app LANGUAGES {languages})\nfind_package(heddle REQUIRED)\n{text}\n")


class Rebuilds(Project):
    def check_with(self, generator, languages):
        def work():
            printed = self.build("--parallel", "2")
            return [step for step, sign in (("gen", "Generating the kernels"), ("link", "Linking"))
                    if sign in printed]

        self.project(f"""
            heddle_add_library(loops SOURCES fill.c TARGET cpu)
            target_include_directories(loops PRIVATE "my include")
            target_compile_definitions(loops PRIVATE N=${{N}}) {PROGRAM}""", languages)
        self.configure("-DN=3", generator=generator)
        self.assertEqual(work(), ["gen", "link"])
        self.assertEqual(work(), [])

        self.write("my include/value.h", "// A comment.\n#define VALUE 1\n")
        self.assertEqual(work(), ["gen"])
        self.assertEqual(work(), [])

        self.write("my include/more.h", "#define VALUE (2 * N)\n")
        self.write("my include/value.h", '#include "more.h"\n')
        self.assertEqual(work(), ["gen", "link"])
        self.assertEqual(self.execute("build/app"), "6")

        self.configure("-DN=3", generator=generator)
        self.assertEqual(work(), [])
        self.configure("-DN=4", generator=generator)
        self.assertEqual(work(), ["gen", "link"])
        self.assertEqual(self.execute("build/app"), "8")

        (self.folder / "my include/more.h").unlink()
        self.write("my include/value.h", "#define VALUE (2 * N)\n")
        self.assertEqual(work(), ["gen"])
        self.assertEqual(work(), [])

        next((self.folder / "build").rglob("loops.cpp.h")).unlink()
        self.assertIn("gen", work())
        self.assertEqual(work(), [])

    def test_under_make(self):
        self.check_with("Unix Makefiles", "C")

    def test_under_ninja(self):
        self.check_with("Ninja", "C CXX")

    def test_after_a_change_of_tuning(self):
        self.require("nvcc")
        self.project("""
            heddle_add_library(loops SOURCES fill.c TUNING loops.tuning)
            target_include_directories(loops PRIVATE "my include")""")
        self.configure()
        for threads in (64, 512):
            self.write("loops.tuning", f"heddle tuning 1\nfill sm_90 threads={threads}\n")
            self.build("--target", "loops_generate")
            self.assertIn(f"__launch_bounds__({threads})",
                          self.read("build/loops.heddle/emitted/loops.cu"))

    def test_parallel_runs_leave_whole_files(self):
        self.execute("sh", "-c", """for value in 1 2 3 4 5 6 7 8; do
              heddle gen fill.c -o a.cu --depfile a.d -- -I 'my include' -Dint=long || echo failed &
            done > failures; wait""")
        self.assertEqual(self.read("failures"), "")
        self.execute("heddle", "gen", "fill.c", "-o", "a.cu", "--check", "--", "-Imy include",
                     "-Dint=long")
        self.assertEqual(sorted(file.name for file in self.folder.glob("a.*")),
                         ["a.cu", "a.cu.h", "a.d"])


class Libraries(Project):
    def test_flags_come_from_everywhere(self):
        self.write("my include/value.h", """
            #if __STDC_VERSION__ != 199901L || !defined __STRICT_ANSI__ || defined ONLY_CXX
            #error
            #endif
            enum { size = sizeof TEXT };
            #define VALUE (FOLDER + LINKED + ONLY_C + OPTION + OWN + GLOBAL + CONFIG + size)\n""")
        self.project(f"""
            add_compile_definitions(FOLDER=1)
            add_library(settings INTERFACE)
            target_include_directories(settings INTERFACE "my include")
            target_compile_definitions(settings INTERFACE LINKED=2 [[TEXT="a \\"b'"]])
            heddle_add_library(loops SOURCES fill.c TARGET cpu)
            target_link_libraries(loops PRIVATE settings)
            target_compile_definitions(loops PRIVATE $<$<COMPILE_LANGUAGE:C>:ONLY_C=4>
              $<$<COMPILE_LANGUAGE:CXX>:ONLY_CXX> CONFIG=$<IF:$<CONFIG:Debug>,100,200>)
            target_compile_options(loops PRIVATE "SHELL:-D OPTION=8" -fno-tree-pre)
            set_target_properties(loops PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
            set_source_files_properties(fill.c PROPERTIES COMPILE_DEFINITIONS OWN=16)
            string(APPEND CMAKE_C_FLAGS " -DGLOBAL=32") {PROGRAM}""", "C CXX")
        self.configure(generator="Ninja Multi-Config")
        for config, value in (("Debug", "169"), ("Release", "269")):
            self.build("--config", config)
            self.assertEqual(self.execute(f"build/{config}/app"), value)

    def test_drop_in_selects_among_several_sources(self):
        self.write("one/value.h", "#define VALUE OWN\n")
        self.write("one/fill.c", FILL.replace("<value.h>", '"value.h"'))
        self.write("two/fill.c", "void add(int* a) { for (int i = 0; i < 3; i++) a[i] += 5; }")
        self.write("main.c", """
            #include <stdio.h>
            void fill(int, int*), add(int*);
            int main(void) { int a[3]; fill(3, a); add(a); return !printf("%d", a[2]); }""")
        self.project(f"""
            heddle_add_library(loops SOURCES one/fill.c two/fill.c TARGET cpu DROP_IN
                               FUNCTIONS fill OPTIONS --strict-fp)
            set_source_files_properties(one/fill.c PROPERTIES COMPILE_DEFINITIONS OWN=7)
            {PROGRAM}""")
        self.configure(generator="Unix Makefiles")
        self.build()
        self.assertEqual(self.execute("build/app"), "12")
        symbols = self.execute("nm", "build/app")
        self.assertIn("heddle_fill_", symbols)
        self.assertNotIn("heddle_add_", symbols)

    def test_a_source_means_what_it_does_in_a_plain_library(self):
        self.write("system/order.h", "#define ORDER 1\n")
        self.write("imported/order.h", "#define ORDER 3\n")
        self.write("plain/order.h", "#define ORDER 2\n")
        self.write("early.h", "#define EARLY 9\n")
        self.write("fill.c", """
            #include <order.h>
            #ifndef EARLY
            #define EARLY 0
            #endif
            #ifndef N
            #define N 0
            #endif
            #ifdef __clang__
            #define BY 5
            #else
            #define BY 6
            #endif
            void fill(int n, int* a) {
              for (int i = 0; i < n; i++)
                a[i] = ORDER * 10000 + EARLY * 1000 + N * 100 + BY * 10 + sizeof TEXT;
            }""")
        self.write("calls.c", MAIN.replace('#include "loops.cpp.h"', "void fill(int, int*);")
                   .replace("fill_cpu(3, a) +", "fill(3, a),"))
        self.project(f"""
            add_definitions("-Wall -DN=4")
            add_library(other INTERFACE IMPORTED)
            target_include_directories(other INTERFACE imported)
            heddle_add_library(loops SOURCES fill.c TARGET cpu)
            heddle_add_library(dropped SOURCES fill.c TARGET cpu DROP_IN)
            add_library(plain fill.c)
            foreach(library loops dropped plain)
              target_include_directories(${{library}} SYSTEM PRIVATE system)
              target_include_directories(${{library}} PRIVATE plain)
              target_link_libraries(${{library}} PRIVATE other)
              target_precompile_headers(${{library}} PRIVATE early.h)
              target_compile_definitions(${{library}} PRIVATE [[TEXT="$\\t"]])
            endforeach()
            foreach(library dropped plain)
              add_executable(with_${{library}} calls.c)
              target_link_libraries(with_${{library}} ${{library}})
            endforeach() {PROGRAM}""", "C CXX")
        self.configure()
        self.build("--parallel", "2")
        expected = self.execute("build/with_plain")
        self.assertRegex(expected, "^294[56]3$")
        self.assertEqual(self.execute("build/with_dropped"), expected)
        self.assertEqual(self.execute("build/app"), expected)

    def test_a_source_in_a_language_that_is_not_enabled(self):
        self.write("fill.cpp", FILL.replace("VALUE", "VALUE + OWN + __cplusplus / 100"))
        self.project(f"""
            heddle_add_library(loops SOURCES fill.cpp TARGET cpu)
            target_include_directories(loops PRIVATE "my include")
            target_compile_definitions(loops PRIVATE OWN=10000)
            set_target_properties(loops PROPERTIES CXX_STANDARD 20) {PROGRAM}""")
        self.configure()
        self.build()
        self.assertEqual(self.execute("build/app"), "12021")

    def test_golden_files(self):
        self.project("""
            enable_testing()
            heddle_add_golden_test(of_sources SOURCES fill.c OUTPUT golden/fill.hip ARCH gfx90a
                                   FLAGS "-Imy include")
            heddle_add_library(loops SOURCES fill.c TARGET cpu DROP_IN)
            target_include_directories(loops PRIVATE "my include")
            heddle_add_golden_test(of_library LIBRARY loops OUTPUT golden/loops.cpp
                                   HELPERS golden/heddle_helpers.h)""")
        self.configure()
        ctest = ("ctest", "--test-dir", "build", "--output-on-failure")
        self.build("--target", "heddle_refresh_golden")
        self.assertEqual(self.execute(*ctest).count(" Passed "), 2)
        self.assertIn("hipStream_t", self.read("golden/fill.hip.h"))
        self.assertEqual(self.read("golden/loops.cpp"),
                         self.read("build/loops.heddle/emitted/loops.cpp"))

        self.write("my include/value.h", "#define VALUE 77\n")
        printed = self.execute(*ctest, fails=True)
        self.assertIn("2 tests failed out of 2", printed)
        self.assertRegex(printed, r"(?s)--- golden/fill.hip\n.*\n\+[^\n]*(77|VALUE)")
        self.build("--target", "heddle_refresh_golden")
        self.execute(*ctest)

    def test_mistakes_are_named(self):
        for call, message in (
                ("library(a SOURCE fill.c)", "does not know 'SOURCE;fill.c'"),
                ("library(a TARGET cpu)", "needs SOURCES"),
                ("library(a SOURCES fill.c TARGET metal)", "not 'metal'"),
                ("golden_test(a SOURCES fill.c)", "needs OUTPUT"),
                ("golden_test(a LIBRARY b OUTPUT a.cu)", "takes LIBRARY")):
            self.project(f"heddle_add_{call}", "NONE")
            self.assertIn(message, " ".join(self.configure(fails=True).split()))


if __name__ == "__main__":
    unittest.main(verbosity=2)
