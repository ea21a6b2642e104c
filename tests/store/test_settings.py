import pytest

from domclust.errors import DomclustError
from domclust.store.settings import Settings, load_settings


@pytest.fixture
def load(tmp_path):
    def load(text):
        (path := tmp_path / "settings.toml").write_text(text, newline="")
        return load_settings(path)

    return load


def test_no_file_gives_the_defaults(tmp_path):
    assert load_settings(tmp_path / "settings.toml") == Settings()


def test_the_environment_overrides_the_file(load, monkeypatch):
    monkeypatch.setenv("DOMCLUST_DAYS", "3")
    monkeypatch.setenv("DOMCLUST_IGNORE_CLIENTS", "10.0.0.1, 10.0.0.2,")
    settings = load('\ufeffdays = 7\r\nseed = 5\r\nwait = 60\r\nignore_domains = "own.example"\r\n')
    assert settings == Settings(
        days=3, seed=5, wait=60.0, ignore_domains=("own.example",), ignore_clients=("10.0.0.1", "10.0.0.2")
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dayz = 7", "unknown key 'dayz'"),
        ("[train]\ndays = 7", "unknown key 'train'"),
        ("loss = cpc", "not valid TOML"),
        ("days = 1.5", "days must be a number like 30"),
        ("days = 0", "days must be from 1"),
        ("min_confidence = 90", "must be from 0 to 1"),
        ("wait = nan", "wait must be from 0"),
    ],
)
def test_a_wrong_setting_is_named(load, text, cause):
    with pytest.raises(DomclustError, match=cause):
        load(text)
