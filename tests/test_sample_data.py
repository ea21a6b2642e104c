import gzip
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def contents(folder):
    """Decompressed, as gzip's output differs between builds of zlib."""
    return {
        path.relative_to(folder): gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for path in folder.rglob("*")
        if path.suffix in (".gz", ".log", ".csv")
    }


def test_the_generator_reproduces_the_committed_files(tmp_path):
    subprocess.run([sys.executable, "-m", "sample_data.generator", tmp_path], cwd=ROOT, check=True)
    made = contents(tmp_path)
    assert len(made) == 9
    assert made == contents(ROOT / "sample_data")
