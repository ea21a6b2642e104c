import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs" / "walkthrough.md").read_text()
COMMANDS = [shlex.split(line) for block in re.findall(r"```sh\n(.*?)```", PAGE, re.S) for line in block.splitlines()]


def test_the_page_leads_from_logs_to_a_reviewed_zone(make_cli, review, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sample_data").symlink_to(ROOT / "sample_data")
    cli = make_cli(Path("domclust-store"))
    for program, *words in COMMANDS:
        if words[:2] == ["label", "review"]:
            terminal = review(cli, *words[2:])
            picked = terminal.wait(r"Picked +(\S+)[\s\S]*calls every 1800 s")[1]
            terminal.press("mbeacon\r", "Saved malicious")
            assert terminal.quit() == 0
        elif program == "domclust":
            cli(*words)
    assert f"{picked},malicious,tls-beacon" in Path("sample_data/truth.csv").read_text()
    assert f"*.{picked} " in Path("domclust.rpz").read_text()
    assert '"beacon"' in Path("report.html").read_text()

    (check,) = [command for command in COMMANDS if command[0] != "domclust"]
    if not shutil.which(check[0]):
        pytest.skip(f"{check[0]} is not installed")
    subprocess.run(check, check=True)
