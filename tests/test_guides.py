"""The manual's commands run in order, and print what it shows.

A `console` block holds commands after `$ ` and a `pycon` block statements after `>>> `, each with its
output, in which `…` stands for anything. The `sh` blocks of a guide write its files.
"""

import doctest
import io
import os
import re
import shlex
import shutil
import subprocess
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import pytest

import malmoi
from conftest import ROOT, command, serving

pytestmark = pytest.mark.slow

GUIDES = sorted((ROOT / "docs" / "guides").glob("*.md"))
REFERENCE = [
    ROOT / "docs" / f"{name}.md"
    for name in "analysis classifier completion duplicates files models rewriting search tables text vectors".split()
]

# Above a block whose rows follow the rounding of the vectors. Only its header is compared.
VARIES = "<!-- varies between processors -->\n"
BLOCK = re.compile(rf"({VARIES})?```(sh|console|pycon)\n(.*?)```", re.DOTALL)
ADDRESS = "127.0.0.1:8000"  # of the service in the manual; the test takes a free port
DECIMAL = re.compile(r"(-?\d+\.\d+)")


class Terminal:
    """A reader's shell and Python session, in the current folder."""

    def __init__(self, stack):
        self.stack = stack
        self.names = {}
        self.address = ADDRESS

    def shell(self, line):
        if service := re.fullmatch(r"malmoi serve (\S+) --port 8000", line):
            client = self.stack.enter_context(serving(service[1], Path("service.log")))
            self.address = f"127.0.0.1:{client.base_url.port}"
            return ""
        line = line.replace(ADDRESS, self.address)
        result = subprocess.run(
            ["bash", "-c", f'malmoi() {{ {shlex.join(command())} "$@"; }}\n{line}'],
            env=os.environ | {"no_proxy": "127.0.0.1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        assert result.returncode == 0, f"{line}\n{result.stdout}"
        # The manual leaves out a build's progress, whose lines begin with the time.
        return re.sub(r"(?m)^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d .*\n", "", result.stdout)

    def python(self, statement):
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(statement, "<manual>", "single"), self.names)
        return printed.getvalue()

    def steps(self, language, block):
        """Each command of a block, with the output that is shown and the one that it prints."""
        if language == "sh":
            yield block, "", self.shell(block)
        elif language == "console":
            for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
                yield line, shown, self.shell(line)
        else:
            for example in doctest.DocTestParser().get_examples(block):
                yield example.source, example.want, self.python(example.source)


@pytest.fixture
def terminal(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "corpora", tmp_path / "corpora")
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        yield Terminal(stack)


def comparable(output):
    output = re.sub(r"\d{8}-\d{6}-[0-9a-f]{6}", "BUILD", output)
    output = re.sub(r"related: .*", "related: neighbours by vector", output)
    return " ".join(output.split())


def agrees(shown, printed):
    """The texts are the same, apart from the last digits of their decimals."""
    pieces = DECIMAL.split(comparable(shown))
    pattern = DECIMAL.pattern.join(re.escape(text).replace("…", ".*") for text in pieces[::2])
    match = re.fullmatch(pattern.replace(r"\ .*", ".*"), comparable(printed))
    return match is not None and all(
        float(got) == pytest.approx(float(want), rel=0.01, abs=1.5 * last_place(want))
        for want, got in zip(pieces[1::2], match.groups(), strict=True)
    )


def last_place(decimal):
    return 10 ** -len(decimal.partition(".")[2])


def follow(page, terminal, languages):
    steps = 0
    for varies, language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language not in languages:
            continue
        for line, shown, printed in terminal.steps(language, block):
            expected = shown.partition("\n")[0] + "…" if varies else shown
            assert agrees(expected, printed), f"{line}\nshown:\n{shown}\nprinted:\n{printed}"
            steps += 1
    assert steps


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_a_guide_runs_as_it_reads(page, terminal):
    follow(page, terminal, {"sh", "console", "pycon"})


@pytest.mark.parametrize("page", REFERENCE, ids=lambda page: page.stem)
def test_the_reference_shows_what_the_sample_answers(page, terminal, sample):
    shutil.copytree(sample.path, "out/sample")
    terminal.names.update(malmoi=malmoi, build=sample)
    follow(page, terminal, {"console", "pycon"})
