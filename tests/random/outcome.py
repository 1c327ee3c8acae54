"""What running programs of nests showed, read from the output of heddle and of the judge."""

import re
from collections import Counter
from dataclasses import dataclass, field

NEVER_CHANGES_CODE = {"frontend", "check-settings"}
MANY_LAUNCHES = 100  # A call that runs out of time with more is slow, and not stuck.


@dataclass(frozen=True)
class Failure:
    kind: str  # "wrong", "crash", "endless", or "unbuilt" if heddle or a compiler failed.
    call: int
    message: str


@dataclass
class Tally:
    verdicts: Counter[str] = field(default_factory=Counter)  # Calls.
    passes: Counter[str] = field(default_factory=Counter)  # Nests that each changed.
    remarks: Counter[str] = field(default_factory=Counter)  # Nests that got each.
    kernels: Counter[str] = field(default_factory=Counter)  # Nests in which each variant ran.
    compared: int = 0  # Nests with a call that was compared.

    def add(self, other: "Tally") -> None:
        self.verdicts.update(other.verdicts)
        self.passes.update(other.passes)
        self.remarks.update(other.remarks)
        self.kernels.update(other.kernels)
        self.compared += other.compared

    def idle_passes(self) -> list[str]:
        return [name for name, nests in self.passes.items() if nests == 0]

    def count_passes(self, log: str) -> None:
        """A pass fires on a nest if the text that --dump-after prints changes."""
        fired: dict[str, set[str]] = {}
        before = ""
        for dump in re.split(r"(?m)^// after ", log)[1:]:
            name, _, text = dump.partition("\n")
            text = re.sub(r"(?s)\n\n(?!func |kernel |# plan).*", "", text)  # Messages may follow.
            nest = re.search(r"(?m)^func \w*?nest(\d+)", text)
            if nest and name not in NEVER_CHANGES_CODE:
                fired.setdefault(name, set()).update([nest[1]] if text != before else [])
            before = text
        self.passes.update({name: len(nests) for name, nests in fired.items()})

    def count_remarks(self, log: str, source: str) -> None:
        """Many rewrites share one pass, and only their remarks tell them apart."""
        nest_of_line, nest = [], 0
        for line in source.splitlines():
            nest += line.startswith("#pragma heddle")
            nest_of_line.append(nest)
        found = {
            (nest_of_line[int(line) - 1], re.sub(r"'[^']*'(, '[^']*')*|\d+", "_", remark))
            for line, remark in re.findall(r"(?m)^\S*nests\.c:(\d+):\d+: remark: (.*)", log)
            if not remark.startswith(("not ", "no "))
        }
        self.remarks.update(remark for _, remark in found)

    def count_kernels(self, log: str) -> None:
        result = r"(?:_[a-z]|_[a-z]*\d+)?"  # It tells apart the kernels of one label.
        found = set(re.findall(rf"trace: launches \w*?nest(\d+)_(\w+?){result}\n", log))
        self.kernels.update(label for _, label in found)

    def count_verdicts(self, output: str, log: str) -> dict[int, Failure]:
        """Returns the first failure of each nest."""
        failures: dict[int, Failure] = {}
        compared = set()
        _, *pieces = re.split(r"judge: call (\d+) (\d+)\n", log)
        said_in = dict(zip(zip(pieces[::3], pieces[1::3]), pieces[2::3]))
        for nest, call, verdict, rest in re.findall(r"(?m)^(\d+) (\d+) (\w+) ?(.*)", output):
            said = said_in.get((nest, call), "")
            verdict = refined(verdict, said)
            self.verdicts[verdict] += 1
            if verdict in ("same", "wrong"):
                compared.add(nest)
            if verdict in ("wrong", "crash", "endless"):
                message = rest or first_error(said)
                failures.setdefault(int(nest), Failure(verdict, int(call), message))
        self.compared += len(compared)
        return failures

    def report(self, in_full: bool) -> str:
        tables = {"Nests that each pass changed": self.passes}
        tables["Nests that launched each kernel"] = Counter(dict(self.kernels.most_common()))
        if in_full:
            tables["Nests with each remark"] = Counter(dict(self.remarks.most_common()))
        text = "".join(
            f"{title}\n" + "".join(f"{nests:7} {name}\n" for name, nests in table.items())
            for title, table in tables.items()
            if table
        )
        verdicts = (+self.verdicts).most_common()
        return text + "Calls: " + ", ".join(f"{n} {it}" for it, n in verdicts)


def refined(verdict: str, log: str) -> str:
    """Tells apart the calls that neither pass nor fail."""
    if verdict == "endless" and log.count("trace: launches") > MANY_LAUNCHES:
        return "abandoned"
    stays_on_host = verdict == "same" and "runs on the host" in log
    if stays_on_host or (verdict == "crash" and "host cannot run it on device memory" in log):
        return "left to the host"
    return verdict


def first_error(log: str) -> str:
    lines = [it for it in log.splitlines() if "heddle: trace" not in it]
    errors = [it for it in lines if re.search(r"(?i)\berror\b", it)]
    return " ".join(errors[:2] or lines[-1:])[:400]
