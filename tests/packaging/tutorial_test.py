"""Follows docs/tutorial.md, and tries the rules for Make and Ninja in docs/build.md."""

import re
import unittest

from workspace import ROOT, SAMPLES, Workspace

FENCE = r"```(\w+)\n(.*?)```"


def pattern_of(shown):
    """'...' stands for any lines, or for the rest of one."""
    lines = (re.escape(line).replace(r"\.\.\.", ".*") + "\n" for line in shown.splitlines())
    return "".join(r"(?:.*\n)*" if line == ".*\n" else line for line in lines)


class Tutorial(Workspace):
    def setUp(self):
        super().setUp()
        self.install()

    def test_commands_print_what_is_shown(self):
        page = (ROOT / "docs/tutorial.md").read_text()
        commands = 0
        for prose, kind, text in re.findall(f"(.*?){FENCE}", page, re.DOTALL):
            if kind != "console":
                self.write(re.search(r"as `(\S+)`:\s*$", prose).group(1), text)
                continue
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                self.assertRegex(self.execute("sh", "-c", command), rf"\A{pattern_of(shown)}\Z")
                commands += 1
        self.assertEqual(commands, page.count("\n$ "))

    def test_rules_run_once_for_each_change(self):
        rules = dict(re.findall(FENCE, (ROOT / "docs/build.md").read_text(), re.DOTALL))
        self.write("build.ninja", rules["ninja"])
        self.write("Makefile", rules["make"])
        # The library's headers are reached by paths with links and '..' in them.
        self.write("blur.c", "#include <omp.h>\n#include <a b#1$.h>\n"
                   + (SAMPLES / "softmax.c").read_text())
        for tool in (["ninja", "-v"], ["make", "blur.cu"]):
            for comment in ("One", "Two"):
                self.write("include/a b#1$.h", f"// {comment}\n")
                self.assertIn("heddle gen", self.execute(*tool))
                self.assertNotIn("heddle gen", self.execute(*tool))


if __name__ == "__main__":
    unittest.main(verbosity=2)
