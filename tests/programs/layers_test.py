"""The source's folders are layers: includes run one way, and each folder stays small."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each layer, with those directly below it. A layer also holds its folders that are not named here.
BELOW = {
    "ir": [],
    "target": ["ir"],
    "support": ["target"],
    "frontend": ["support"],
    "analysis/integers": ["support"],
    "analysis": ["analysis/integers"],
    "analysis/lanes": ["analysis"],
    "normalize": ["analysis"],
    "normalize/restore": ["normalize"],
    "parallelize/nests": ["normalize/restore"],
    "parallelize/guards": ["parallelize/nests"],
    "parallelize/reductions": ["parallelize/guards"],
    "parallelize/dots": ["parallelize/reductions"],
    "parallelize": ["parallelize/dots"],
    "gpu/plan": ["parallelize", "analysis/lanes"],
    "gpu/tile": ["gpu/plan"],
    "gpu/reduce": ["gpu/tile"],
    "gpu/resident": ["gpu/reduce"],
    "gpu/lower": ["gpu/resident"],
    "gpu/finish": ["gpu/lower"],
    "emit": ["analysis"],
    "cpu": ["parallelize"],
    "footprint": ["normalize"],
    "tools/options": ["frontend"],
    "tools/output": ["frontend", "emit"],
    "tools/harness": ["support"],
    "tools/compile": ["tools/options", "tools/output", "tools/harness", "gpu/finish", "cpu",
                      "footprint"],
    "tools/explain": ["tools/compile"],
    "tools/trial": ["tools/compile"],
    "tools/cli": ["tools/explain", "tools/trial"],
}
MOST_SOURCES = 26


def layer_of(file):
    folder = Path(file.removeprefix("generator/"))
    return next(str(it) for it in folder.parents if str(it) in BELOW)


def reach(layer):
    return {layer}.union(*map(reach, BELOW[layer]))


def sources():
    return [str(file.relative_to(ROOT)) for top in ("ir", "generator")
            for file in (ROOT / top).rglob("*") if file.suffix in (".h", ".cpp")]


class Layers(unittest.TestCase):
    def test_includes_run_down(self):
        includes = [(file, header) for file in sources() for header in re.findall(
            r'^#include "((?:ir|generator)/.*)"', (ROOT / file).read_text(), re.MULTILINE)]
        self.assertTrue(includes)
        self.assertEqual([], [(file, header) for file, header in includes
                              if layer_of(header) not in reach(layer_of(file))])

    def test_folders_are_small(self):
        for folder in {Path(file).parent for file in sources()}:
            with self.subTest(folder):
                self.assertLessEqual(len(list((ROOT / folder).glob("*.cpp"))), MOST_SOURCES)


if __name__ == "__main__":
    unittest.main()
