import stat
import threading

import pytest

from domclust.errors import DomclustError, StoreBusyError
from domclust.store.store import Store, transaction


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(DomclustError, match="holds other files"):
        Store(tmp_path, create=True)
    assert list(tmp_path.iterdir()) == [tmp_path / "notes.txt"]


@pytest.mark.parametrize(("prepared", "folders", "files"), [(0o755, 0o700, 0o600), (0o2775, 0o2770, 0o660)])
def test_only_the_owner_or_a_prepared_group_has_access(tmp_path, prepared, folders, files):
    tmp_path.chmod(prepared)
    store = Store(tmp_path, create=True)
    with store.writing(), store.staging() as staging:
        (staging / "part").touch()
        store.publish(staging / "part", "bags/day/part")
    assert {(path.is_dir(), mode(path)) for path in (tmp_path, *tmp_path.rglob("*"))} == {
        (True, folders),
        (False, files),
    }


def test_a_second_writer_is_refused_or_waits(tmp_path):
    holding, release = threading.Event(), threading.Event()

    def hold():
        with Store(tmp_path).writing():
            holding.set()
            release.wait()

    store = Store(tmp_path, create=True)
    threading.Thread(target=hold, daemon=True).start()
    holding.wait()
    with pytest.raises(StoreBusyError), store.writing():
        pass
    threading.Timer(0.1, release.set).start()
    with store.writing(wait=60):
        assert release.is_set()


def test_a_failed_transaction_keeps_nothing_of_those_inside_it(tmp_path):
    store = Store(tmp_path, create=True)
    with pytest.raises(ZeroDivisionError), transaction(store.catalog):
        with transaction(store.catalog):
            store.put("half", 1)
        store.put("other half", 1 / 0)
    assert store.get("half") is None


def test_a_damaged_catalog_is_named(tmp_path):
    (tmp_path / "catalog.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(DomclustError, match=r"catalog\.sqlite is damaged"):
        Store(tmp_path)
