import pytest

from domclust.errors import DomclustError
from domclust.outputs.files import replacing


def test_the_file_changes_at_once_and_keeps_its_mode_and_link(tmp_path):
    target, link = tmp_path / "zone", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    with replacing(link) as file:
        file.write(b"new")
        file.flush()
        assert target.read_text() == "old"
    assert (target.read_text(), target.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o640, True)


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "zone"
    target.write_text("old")
    with pytest.raises(DomclustError, match="No space"), replacing(target) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
