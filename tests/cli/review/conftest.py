import pytest

from benchmarks.views.terminal import Terminal


@pytest.fixture
def review():
    """Starts `label review` on a `Cli`'s store, and waits for the first screen."""
    started = []

    def start(cli, *options, **size):
        started.append(terminal := Terminal(cli.command("label", "review", *options), **size))
        terminal.wait("q quit")
        return terminal

    yield start
    for terminal in started:
        terminal.child.close(force=True)
