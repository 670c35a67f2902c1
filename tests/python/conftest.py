import sys

import pytest
from harness import ROOT

sys.path.append(str(ROOT / "python/examples"))


@pytest.fixture
def gymnasium():
    return pytest.importorskip("gymnasium", reason="it needs Gymnasium")
