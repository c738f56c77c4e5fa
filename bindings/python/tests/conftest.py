import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def sample():
    return ROOT / "samples/smtp.txt"


@pytest.fixture(scope="session")
def sessions(sample):
    return [line.split() for line in sample.read_text().splitlines()]


@pytest.fixture(scope="session")
def command():
    """Runs the posigram command, and gives its exit status."""
    return lambda *arguments: subprocess.call([ROOT / "target/debug/posigram", *arguments])


@pytest.fixture
def graphviz():
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
