"""Keeps docs/commands.md true. To write it again: python tests/cli/test_reference.py"""

import inspect
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from domclust.cli.main import app

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
ROOT = typer.main.get_command(app)
COMMON = {"store", "as_json", "quiet"}
INTRODUCTION = """\
# Commands

This page is made from the help texts by `python tests/cli/test_reference.py`.

Every command takes `--store DIR` (else `$DOMCLUST_STORE`, else `./domclust-store`), `--json` for JSON Lines, and
`--quiet`. Results go to stdout and notes to stderr. The exit status is 0 on success, 1 on failure, 2 on wrong usage,
and 75 when the store is busy. `domclust --install-completion` sets up Tab completion in bash, zsh, fish or PowerShell.
"""


def commands(group=ROOT, path="domclust"):
    for name, command in getattr(group, "commands", {}).items():
        if not command.hidden:
            if not hasattr(command, "commands") or command.invoke_without_command:
                yield f"{path} {name}", command
            yield from commands(command, f"{path} {name}")


def section(path, command):
    context = command.context_class(command, info_name=path)
    text, _, example = inspect.cleandoc(command.help).partition("Example:")
    records = [each.get_help_record(context) for each in command.params if each.name not in COMMON]
    rows = [f"| `{name}` | {' '.join(meaning.split())} |" for name, meaning in (escaped(r) for r in records if r)]
    usage = " ".join([path, *command.collect_usage_pieces(context)])
    table = ["| Argument or option | Meaning |", "|---|---|", *rows, ""] if rows else []
    return "\n".join(
        [f"## {path}\n", f"{text.strip()}\n", f"    {usage}\n", *table, f"Example: `{' '.join(example.split())}`\n"]
    )


def escaped(cells):
    return [cell.replace("|", r"\|") for cell in cells]


def reference():
    return "\n".join([INTRODUCTION, *(section(*each) for each in commands())])


def test_the_reference_is_current():
    assert PAGE.read_text() == reference(), "run: python tests/cli/test_reference.py"


@pytest.mark.parametrize(("path", "command"), list(commands()), ids=[path for path, _ in commands()])
def test_help_ends_with_an_example_that_uses_real_options(path, command):
    example = " ".join(command.help.partition("Example:")[2].split())
    assert path in example
    words = shlex.split(example[example.index(path) :])
    words = words[: words.index("|")] if "|" in words else words
    known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("domclust label un", ["undo", "unset"]),
        ("domclust label set m", ["malicious"]),
        ("domclust label set malicious a.test --category ra", ["ransomware", "rat"]),
        ("domclust export s", ["squid", "stix", "suricata"]),
    ],
)
def test_the_shell_completes(cli, monkeypatch, line, offered):
    cli("label", "import", "-", stdin="a.test,malicious,rat\nb.test,malicious,ra$(x)\n")
    monkeypatch.setenv("DOMCLUST_STORE", str(cli.store))
    asked = {"_DOMCLUST_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    done = subprocess.run(
        [sys.executable, "-m", "domclust"], env=os.environ | asked, capture_output=True, text=True, check=True
    )
    assert sorted(done.stdout.split()) == offered


if __name__ == "__main__":
    PAGE.write_text(reference())
