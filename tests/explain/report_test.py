"""Checks the text and the JSON of `heddle explain`, and that they agree with `heddle gen`."""

import functools
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HEDDLE = os.path.abspath(os.environ["HEDDLE"])
PROJECT = Path(__file__).resolve().parents[2]
SAMPLES = PROJECT / "samples"
VERDICTS = PROJECT / "tests/explain/programs/verdicts.c"


def heddle(*arguments, cwd=None):
    return subprocess.run([HEDDLE, *arguments], capture_output=True, text=True, errors="replace",
                          cwd=cwd)


def output(*arguments, cwd=None):
    result = heddle(*arguments, cwd=cwd)
    if result.returncode != 0:
        raise AssertionError(result.stderr)
    return result.stdout


@functools.cache
def report(*arguments):
    return json.loads(output("explain", "--json", *arguments))


def kernels(*arguments):
    return {it["name"]: it for one in report(*arguments)["launchers"] for it in one["kernels"]}


def in_brief(loop):
    words = [loop["verdict"], loop["run_by"]]
    words += [f"{it['into']}:{'atomic' * it['atomic']}{it['operation']}"
              for it in loop["reductions"]]
    words += ["drop-in"] * loop["needs_drop_in"]
    words += [f"if:{loop['if_selected']}"] * bool(loop["if_selected"])
    return " ".join(words)


def loops_of(function, *options):
    return [it for it in report(VERDICTS, *options)["loops"] if it["function"] == function]


def text_at(location):
    line = Path(location["file"]).read_text().splitlines()[location["line"] - 1]
    return line[location["column"] - 1:]


def field_names(value):
    if isinstance(value, dict):
        return set(value) | field_names(list(value.values()))
    return set().union(*map(field_names, value)) if isinstance(value, list) else set()


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name


class Verdicts(InFolder):
    def test_are_as_written_beside_the_loops(self):
        for source in (VERDICTS, VERDICTS.with_suffix(".cpp")):
            lines = enumerate(source.read_text().splitlines(), 1)
            expected = {(number, verdict) for number, line in lines if "// => " in line
                        for verdict in line.split("// => ")[1].split("; ")}
            found = {(it["location"]["line"], in_brief(it)) for it in report(source)["loops"]}
            self.assertEqual(found, expected, source.name)

    def test_agree_with_gen(self):
        result = heddle("gen", VERDICTS)
        warned = re.findall(r":(\d+):\d+: warning: this loop runs on one thread", result.stderr)
        self.assertEqual([it["location"]["line"] for it in report(VERDICTS)["loops"]
                          if it["run_by"] == "one_thread"], list(map(int, warned)))
        public = [it for it in report(VERDICTS)["launchers"] if it["route"] == "public"]
        defined = re.findall(r"__global__ void\s+(?:__launch_bounds__\(.*\)\s+)?(\w+)\(",
                             result.stdout)
        instances = dict(re.findall(r"constexpr auto (\w+) = (\w+)<", result.stdout))
        self.assertCountEqual([it["name"] for one in public for it in one["kernels"]],
                              {*defined, *instances} - {*instances.values()})

    def test_locate_both_accesses_of_a_dependence(self):
        write, read, fate = loops_of("recurrence")[0]["notes"]
        self.assertIn("leaves it on the host", fate["message"])
        self.assertIn("may write a cell of 'x'", write["message"])
        self.assertRegex(text_at(write["location"]), r"^x\[i\] =")
        self.assertRegex(text_at(read["location"]), r"^x\[i - 2\]")

    def test_say_why_a_loop_is_uncounted_or_on_the_host(self):
        self.assertEqual(text_at(loops_of("search")[0]["notes"][1]["location"]), "return i;")
        for loop in loops_of("logged")[::2]:
            self.assertIn("[host-only-code]", loop["notes"][0]["message"])
            self.assertRegex(text_at(loop["notes"][0]["location"]), "^printf")

    def test_tell_apart_the_loops_of_one_macro(self):
        self.assertEqual([it["counter"] for it in loops_of("needless")[2:]], ["r", "c"])

    def test_follow_the_options(self):
        strict, = report(SAMPLES / "dot.c", "--strict-fp")["loops"]
        self.assertEqual(in_brief(strict), "serial one_thread")
        self.assertEqual([bool(it["location"]) for it in strict["notes"]], [True, True, False])
        self.assertEqual(kernels(SAMPLES / "saxpy.c", "--assume-no-overlap").keys(),
                         {"saxpy_kernel"})

    def test_follow_the_target(self):
        for function, expected in {
            "rows": ["parallel threads", "reduction lanes top:max", "parallel lanes"],
            "running": ["serial one_thread"],
            "bins": ["reduction threads counts:+"],
        }.items():
            self.assertEqual(list(map(in_brief, loops_of(function, "--target", "cpu"))), expected)
        self.assertEqual(loops_of("reordered", "--target", "cpu")[2]["run_by"], "tiles")

    def test_cover_marked_blocks_refusals_and_headers(self):
        self.write("zero.h", "static void zero(int n, int* x) {\n  while (n--) x[n] = 0;\n}\n"
                             "static void idle(int n, int* x) { while (n--) x[n] = 1; }\n")
        source = self.write("marked.c", """#include "zero.h"
            void outside(int);
            void f(int n, int* x) {
              for (int i = 0; i < n; i++) x[i] = i;
              #pragma heddle name(block)
              { zero(n, x); }
            }
            #pragma heddle
            void g(int n) { for (int i = 0; i < n; i++) outside(i); }""")
        self.assertEqual(heddle("gen", source).returncode, 1)
        self.assertEqual([(it["function"], in_brief(it)) for it in report(source)["loops"]],
                         [("f", "host host if:parallel"), ("g", "host host"),
                          ("zero", "parallel threads")])
        self.assertEqual([it["code"] for it in report(source)["messages"]], ["unknown-call"])


class AgreesWithRun(InFolder):
    def test_where_run_leaves_a_launchers_loop_on_the_host(self):
        source = self.write("a.c", """#include <errno.h>
            #include <math.h>
            void follow(int n, int* at, float* y) {
              for (int i = 0; i < n; i++) at[i] += 1, y[at[i]] += 1; }
            void in_parts(int n, int* at, float* y, const float* x) {
              for (int i = 0; i < n; i++) at[i] = at[i] / 2;
              for (int i = 0; i < n; i++) y[i] = x[at[i]]; }
            void roots(int n, double* x) { for (int i = 0; i < n; i++) x[i] = sqrt(x[i]); }
            int main(void) {
              int at[2] = {0, 0}; float x[2] = {0}, y[2] = {0}; double z[2] = {1, 1};
              follow(2, at, y), in_parts(2, at, y, x), errno = 0, roots(2, z);
              return errno == EDOM; }""")
        found = {it["function"]: (it["verdict"], it["in_launcher"] is not None)
                 for it in report(source)["loops"]}
        self.assertEqual(found, {"follow": ("host", True), "in_parts": ("parallel", False),
                                 "roots": ("host", True)})
        output("run", source, "--emulate", "--stats", self.folder / "stats")
        stats = json.loads((self.folder / "stats").read_text())
        self.assertEqual([name for name, it in stats.items() if it["launches"]], ["in_parts"])

    def test_where_a_guard_fails(self):
        source = self.write("a.c", """void rows(int m, int n, int ld, float* x) {
            for (int i = 0; i < m; i++)
              for (int j = 0; j < n; j++) x[i * ld + j] = x[i * ld + j] * x[i * ld + j] + i; }""")
        self.assertIn("ld", report(source)["loops"][0]["one_thread_if"][0])
        for pitch, verdict in ("ld=n", "parallel threads"), ("ld=1", "serial one_thread"):
            loops = report(source, "--arg=m=9", "--arg=n=9", "--arg", pitch)["loops"]
            self.assertEqual(in_brief(loops[0]), verdict)

    def test_the_summary_ranks_by_work_and_names_a_line(self):
        source = self.write("a.c", """#pragma heddle
            void once(int n, int* x) { for (int i = 0; i < n; i++) x[i] = 2 * x[i] * x[i] + i; }
            #pragma heddle
            void often(int n, int* x) { for (int i = 1; i < n; i++)
              x[i] = x[i - 1] * x[i - 1]; }
            #pragma heddle
            void wide(int* x) { for (int i = 0; i < 3; i++) x[i] *= 1.1L; }
            void all(int n, int* x) { for (int t = 0; t < 50; t++) often(n, x); }""")
        self.assertEqual([(it["function"], it["run_by"]) for it in report(source)["summary"]],
                         [("often", "one_thread"), ("once", "threads"), ("all", "host"),
                          ("wide", "host")])
        self.assertRegex(output("explain", source),
                         r"need --partial here.\nThe line to change first is .*a.c:5\n")
        self.assertEqual(heddle("explain", source, "--require-parallel").returncode, 1)


class Kernels(unittest.TestCase):
    def test_have_their_conditions_in_the_users_names(self):
        found = kernels(SAMPLES / "transpose.c")
        self.assertEqual({name: (it["guard"], it["when"]) for name, it in found.items()}, {
            "transpose_narrow": (["in does not overlap out"],
                                 ["rows > 0", "cols > 0", "rows < 128 or cols < 48"]),
            "transpose_kernel": (["in does not overlap out"], ["rows >= 128", "cols >= 48"]),
            "transpose_in_order": (["in overlaps out"], [])})
        self.assertIn("for each t in [0, times)", kernels(VERDICTS)["steps_kernel"]["when"])

    def test_have_their_launch_and_their_figures(self):
        found = kernels(SAMPLES / "transpose.c")
        tiled = found["transpose_kernel"]
        self.assertEqual((tiled["grid"], tiled["block"]), ("r_blocks * c_blocks", "512"))
        self.assertIn({"name": "c_blocks", "value": "ceil(cols / 32)"}, tiled["where"])
        self.assertEqual(tiled["shared_bytes"], 128 * 33 * 4)
        self.assertEqual([(it["action"], it["array"], it["width"], it["least_sectors"])
                          for it in tiled["global_accesses"]],
                         [("load", "in", 4, 4), ("store", "out", 4, 4)])
        self.assertEqual([(it["conflict_degree"], it["lane_offsets"][1] - it["lane_offsets"][0])
                          for it in tiled["shared_accesses"]], [(1, 4), (1, 33 * 4)])
        narrow = found["transpose_narrow"]["shared_accesses"]
        self.assertEqual([it["conflict_degree"] for it in narrow], [None, None])

    def test_show_their_plans(self):
        found = kernels(SAMPLES / "saxpy.c", "--threads=64", "--vector-bytes=8")
        self.assertEqual(found["saxpy_kernel"]["plan"], {
            "loops": [{"counter": "i", "tile": 128, "warps": 1, "lanes": 64, "registers": 2}],
            "arrays": [{"array": it, "route": "registers", "width": 8} for it in "yx"],
            "stages": 1})
        self.assertIsNone(found["saxpy_in_order"]["plan"])
        self.assertIn("plan      loop 'i': 256 at a time, over 64 threads x 4 registers",
                      output("explain", SAMPLES / "saxpy.c", "--threads=64"))

    def test_have_only_their_own_rewrites(self):
        def having(words, applied):
            return {name.removeprefix("sgemm_")
                    for name, kernel in kernels(SAMPLES / "sgemm.c").items()
                    for it in kernel["rewrites"]
                    if words in it["message"] and it["applied"] == applied}

        self.assertEqual(having("pipelined", True), {"kernel", "part", "small_tiles"})
        self.assertEqual(having("cut into parts", True), {"untiled_part", "combine"})
        self.assertEqual(having("the body has a loop", False), {"untiled_part", "untiled"})

    def test_say_why_nests_stay_apart(self):
        self.assertEqual([name for name, kernel in kernels(VERDICTS).items()
                          if any("not fused" in it["message"] for it in kernel["rewrites"])
                          and name.startswith("steps")],
                         ["steps_kernel_x"])

    def test_use_the_facts_of_the_target(self):
        hip = kernels(SAMPLES / "saxpy.c", "--target", "hip")["saxpy_kernel"]
        self.assertEqual(hip["when"], ["n > 0"])
        store = hip["global_accesses"][-1]
        self.assertEqual((store["lanes"], store["least_sectors"]), (64, 32))

    def test_on_the_cpu_have_workgroups_and_no_warps(self):
        kernel = kernels(SAMPLES / "saxpy.c", "--target", "cpu")["saxpy_kernel"]
        self.assertRegex(kernel["grid"], r"^workgroups that share \[0, n\) in multiples of \d+$")
        self.assertEqual(kernel["global_accesses"], [])


class Costs(unittest.TestCase):
    def launched(self, name, *arguments, options=()):
        found = kernels(SAMPLES / f"{name}.c", *options, *(f"--arg={it}" for it in arguments))
        return {it["name"].removeprefix(name + "_"): it["prediction"]
                for it in found.values() if it["launches"] != 0}

    def test_arguments_choose_the_kernels(self):
        self.assertEqual(list(self.launched("transpose", "rows=3", "cols=1e6")), ["narrow"])
        self.assertEqual(list(self.launched("transpose", "rows=5000", "cols=rows")), ["kernel"])
        self.assertEqual(self.launched("transpose", "rows=0", "cols=9"), {})
        self.assertEqual(list(self.launched("sgemm", "m=32", "n=32", "k=1e6")), ["part", "combine"])
        self.assertIn("A call for n=1000 launches\n    saxpy_kernel: ",
                      output("explain", SAMPLES / "saxpy.c", "--arg", "n=1000"))

    def test_limits_follow_the_work(self):
        self.assertEqual(self.launched("saxpy", "n=1e8")["kernel"]["limit"], "memory")
        self.assertEqual(self.launched("saxpy", "n=100")["kernel"]["limit"], "launch")
        small, large = (self.launched("sgemm", f"m={it}", "n=m", "k=m")["kernel"]
                        for it in (4096, 8192))
        self.assertEqual(large["limit"], "instructions")
        self.assertAlmostEqual(large["seconds"] / small["seconds"], 8, delta=0.5)

    def test_each_variant_is_predicted_at_sizes_that_reach_it(self):
        for name, kernel in kernels(SAMPLES / "transpose.c").items():
            self.assertIsNone(kernel["launches"])
            if not name.endswith("in_order"):
                sizes = (f"{it['name']}={it['value']}" for it in kernel["prediction"]["sizes"])
                self.assertIn(name.removeprefix("transpose_"), self.launched("transpose", *sizes))

    def test_name_the_plans_that_lost(self):
        kernel = kernels(SAMPLES / "blend.c")["blend_kernel"]
        rivals = {it["planner"]: it["slowdown"] for it in kernel["rivals"]}
        self.assertEqual(kernel["planner"], "vectors")
        self.assertGreater(rivals["elements"], 2)
        forced = kernels(SAMPLES / "blend.c", "--plan=elements")["blend_kernel"]
        self.assertEqual(forced["planner"], "elements")

    def test_refuse_arguments_that_mean_nothing(self):
        for argument, why in (("size=4", "choose from a, n"), ("n=n+1", "circle"),
                              ("n=k", "needs '--arg k=N'"), ("n=1/0", "divides by zero"),
                              ("n=1e12", "cannot hold"), ("n=2^3", "neither a number")):
            result = heddle("explain", SAMPLES / "saxpy.c", "--arg", argument)
            self.assertEqual(result.returncode, 2, argument)
            self.assertIn(why, result.stderr)


class Command(InFolder):
    def test_prints_a_verdict_at_each_place(self):
        text = output("explain", "sgemm.c", cwd=SAMPLES)
        self.assertIn("\nsgemm.c:5:7: loop 'p' in sgemm: reduction of 'sum' by +\n", text)
        self.assertIn("load b[p * n + j]\n                4 bytes; 4 to 5 sectors\n", text)

    def test_documents_every_field_of_its_json(self):
        self.assertEqual(report(VERDICTS)["version"], 1)
        documented = set(re.findall(r"`(\w+)`", (PROJECT / "docs/explain.md").read_text()))
        self.assertEqual(field_names(report(VERDICTS)) - documented, set())

    def test_takes_a_file_with_no_loop_but_not_one_that_is_broken(self):
        self.assertEqual(report(self.write("empty.c", ""))["loops"], [])
        self.assertIn("There are none.", output("explain", self.write("flat.c", "int x;")))
        broken = self.write("broken.c", "void f( {")
        result = heddle("explain", broken, "--html", self.folder / "out")
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("[invalid-source]", result.stderr)
        self.assertFalse((self.folder / "out").exists())

    def test_writes_the_same_page_in_any_folder(self):
        self.write("transpose.c", (SAMPLES / "transpose.c").read_text())
        for _ in range(2):
            said = output("explain", "transpose.c", "--html", "page", cwd=self.folder)
            self.assertEqual(said, "")
        self.assertEqual((self.folder / "page").read_text(),
                         output("explain", "transpose.c", "--html", "-", cwd=SAMPLES))

    def test_never_replaces_the_users_file(self):
        source = self.write("f.c", "int x;")
        for path in (self.write("index.html", "<!DOCTYPE html><p>Mine"), source):
            before = path.read_text()
            result = heddle("explain", source, "--html", path)
            self.assertEqual((result.returncode, path.read_text()), (1, before))
            self.assertIn("[cannot-write]", result.stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
