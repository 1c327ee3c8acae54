"""The tour in the docs names every pass in order, and quotes what each really gives."""

import re
import unittest

from workspace import HEDDLE, ROOT, Workspace


class Tour(Workspace):
    def test_follows_the_pipeline(self):
        page = (ROOT / "docs/tour.md").read_text()
        self.write("product.c", re.search(r"(?s)```c\n(.*?)```", page)[1])
        said = self.execute(HEDDLE, "gen", "product.c", "-o", "out.cu", "--dump-after", "all")
        dumps = dict(it.split("\n", 1) for it in re.split(r"(?m)^// after ", said)[1:])
        texts = ["", *dumps.values()]
        changes = [(name, old != new) for name, old, new in zip(dumps, texts, texts[1:])]

        told = []
        for line in page.partition("\n## ")[2].splitlines():
            if line.startswith(("### ", "- ")):
                names = re.findall("`(.*?)`", line.partition(":")[0])
                told += [(name, line.startswith("#")) for name in names]
            elif line.startswith("    "):
                self.assertIn(line.strip(), dumps[told[-1][0]])
        self.assertEqual(told, changes)


if __name__ == "__main__":
    unittest.main(verbosity=2)
