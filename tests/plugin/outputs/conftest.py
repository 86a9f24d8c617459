import pytest

from support.faults import windows  # noqa: F401


@pytest.fixture(autouse=True)
def _as_on_windows(windows):  # noqa: F811
    pass
