"""Uses the page of `heddle explain --html` in headless Chromium."""

import os
import shutil
import unittest

from browser import Browser
from report_test import SAMPLES, VERDICTS, InFolder, output

BACKGROUND = "getComputedStyle(document.body).backgroundColor"


class Page(InFolder):
    @classmethod
    def setUpClass(cls):
        program = shutil.which("chromium")
        if not program and os.environ.get("HEDDLE_REQUIRE_CUDA_TOOLS"):
            raise AssertionError("chromium is not installed")
        if not program:
            raise unittest.SkipTest("chromium is not installed")
        cls.browser = Browser(program)
        cls.addClassCleanup(cls.browser.close)

    def open(self, *arguments, scheme="light"):
        self.page = self.folder / "page.html"
        output("explain", *arguments, "--html", self.page)
        self.browser.open(self.page, scheme)
        return self.browser

    def tearDown(self):
        self.assertEqual(self.browser.heard("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.heard("Log.entryAdded"), [])
        requests = self.browser.heard("Network.requestWillBeSent")
        self.assertEqual([it["request"]["url"] for it in requests], [self.page.as_uri()])

    def texts(self, selector):
        return [it.strip() for it in self.browser.each(f"{selector} .text")]

    def marks(self):
        return self.browser.each("svg .lane", "[Number(it.dataset.lane), Number(it.dataset.bank)]")

    def test_shows_the_code_that_gen_writes_beside_the_verdicts(self):
        page = self.open(SAMPLES / "sgemm.c")
        self.assertEqual(page.each("#code .text"), output("gen", SAMPLES / "sgemm.c").splitlines())
        self.assertEqual(page.each("#source .chip", "[it.closest('.line').id, it.textContent]"),
                         [["source-2", "parallel"], ["source-3", "parallel"],
                          ["source-5", "reduction of 'sum' by +"]])
        source, code = page.each("#source, #code", "it.getBoundingClientRect().toJSON()")
        self.assertLessEqual(source["right"], code["left"])
        page.click("#source-6")
        self.assertTrue(any("fmaf(" in it for it in self.texts("#code .linked.in-kernel")))

    def test_links_both_ways_by_mouse(self):
        page = self.open(SAMPLES / "transpose.c")
        page.point_at("#source-4")
        self.assertRegex("\n".join(self.texts("#code .hover")), r"in_tile\[.*\bin\[")
        self.assertNotIn("__syncthreads();", self.texts("#code .hover"))
        line = page.each("#code .line", "it.textContent.includes('copy_async(&in_tile')")
        page.click(f"#code-{line.index(True) + 1}")
        self.assertEqual(page.each("#source .linked", "it.id"), ["source-4"])
        self.assertEqual(page.each("#kernels [aria-selected=true]"), ["kernel"])

    def test_works_by_keyboard(self):
        page = self.open(SAMPLES / "transpose.c")
        page.press("Tab", "Tab", "Home", "ArrowDown", "ArrowDown", "ArrowDown")
        self.assertEqual(page.each(".chosen", "it.id"), ["source-4"])
        page.press("ArrowRight", "n")
        self.assertEqual(page.value("document.activeElement.id"), "code")
        self.assertRegex(self.texts("#code .chosen")[0], r"in_tile\[.*\bin\[r \* cols \+ c\]")
        page.press("ArrowLeft")
        self.assertEqual(page.each(".chosen", "it.id"), ["source-4"])
        page.press("]")
        self.assertEqual(page.each("#details strong"), ["transpose_in_order"])

    def test_pictures_each_shared_access(self):
        page = self.open(SAMPLES / "transpose.c")
        page.click(".shared .access:last-child")
        # Rows of 33 floats put each lane of a column one bank further on.
        self.assertEqual(self.marks(), [[lane, lane] for lane in range(32)])
        self.assertIn("= in_tile[", self.texts("#code .chosen")[0])

    def test_pictures_a_conflict(self):
        page = self.open(SAMPLES / "transpose.c")
        page.value("""document.querySelector("figure").replaceChildren(bankPicture({
            width: 4, lane_offsets: [0, 128, 256, 4, 4, null], phases: [[0, 1, 2, 3, 4, 5]],
        }, report.target))""")
        self.assertEqual(page.each("svg .lane", "it.getAttribute('class')"),
                         ["lane waits"] * 3 + ["lane shares"] * 2)
        self.assertEqual(page.each("svg text.waits"), ["3 turns"])

    def test_pictures_the_targets_wave(self):
        self.open(SAMPLES / "transpose.c", "--target", "hip")
        self.assertEqual(sorted(lane for lane, _ in self.marks()), list(range(64)))

    def test_shows_the_cpus_code(self):
        arguments = (SAMPLES / "saxpy.c", "--target", "cpu")
        page = self.open(*arguments)
        self.assertEqual(page.each("#code .text"), output("gen", *arguments).splitlines())
        self.assertTrue(any("y[i] += a * x[i];" in it for it in self.texts("#code .in-kernel")))

    def test_follows_a_reason_and_changes_launcher(self):
        page = self.open(VERDICTS)
        page.click(".why.serial .place")
        self.assertIn("y[r * n + c] =", self.texts("#source .chosen")[0])
        self.assertRegex(page.each("#launchers :checked")[0], "^columns_gpu")

    def test_is_light_or_dark(self):
        page = self.open(self.write("flat.c", "int x;\n"), scheme="dark")
        self.assertEqual(page.each("#tally"), ["no loops"])
        self.assertEqual(page.value(BACKGROUND), "rgb(21, 24, 30)")
        page.click("#theme")
        self.assertEqual(page.value(BACKGROUND), "rgb(255, 255, 255)")

    def test_keeps_the_users_text_as_text(self):
        lines = ["// </script><script>window.ran = 1</script><!--<script>/*SCRIPT*/&amp;\u2028é",
                 'const char* s = "</SCRIPT ><img src=x onerror=\'window.ran = 1\'>";',
                 "void f(int n, int* x) { for (int i = 0; i < n; i++) x[i] = 0; }"]
        source = self.folder / "<b>&\".c"
        source.write_bytes("\r\n".join(lines).encode() + b"\r\n// \xff\r\n")
        page = self.open(source)
        self.assertEqual(page.each("#source .text"), [*lines, "// \ufffd"])
        self.assertEqual(page.each("#title"), [str(source)])
        self.assertIsNone(page.value("window.ran"))
        self.assertEqual(page.each("script, img, b", "it.tagName"), ["SCRIPT", "SCRIPT"])


if __name__ == "__main__":
    unittest.main(verbosity=2)
