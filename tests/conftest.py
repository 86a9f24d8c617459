import gc
import os

import pytest
from qgis.core import QgsMapLayer, QgsProject
from qgis.PyQt import sip

from scripts.headless import ROOT, find_processing, import_checkout

os.environ["PROJ_NETWORK"] = "OFF"
import_checkout()


def pytest_configure():
    # pytest-qgis has started QGIS by now, and test modules are yet to be imported.
    find_processing()


@pytest.fixture(scope="session")
def plugin(qgis_app, qgis_processing):
    from processing.gui import Postprocessing

    import map_agreement

    # As in any QGIS without a window, and in place of the stand-in that pytest-qgis puts there.
    Postprocessing.iface = None
    loaded = map_agreement.classFactory(None)
    loaded.initProcessing()
    yield loaded
    loaded.unload()
    # QGIS keeps the frames of a failed run for good, and a layer that outlives QGIS crashes Python.
    for layer in [each for each in gc.get_objects() if issubclass(type(each), QgsMapLayer)]:
        if not sip.isdeleted(layer) and sip.ispyowned(layer):
            sip.delete(layer)


@pytest.fixture
def run(plugin):
    """Runs a tool through `processing.run`. The results have the log under "log"."""
    from support.running import run_tool

    yield run_tool
    QgsProject.instance().clear()


@pytest.fixture(scope="session")
def data():
    """Public maps with published answers, which are kept beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("the public test maps are not in ../shared/data")
    return folder


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def importable(tmp_path_factory):
    """A folder from which other processes can import `map_agreement`."""
    folder = tmp_path_factory.mktemp("path")
    (folder / "map_agreement").symlink_to(ROOT, target_is_directory=True)
    return folder


@pytest.fixture(scope="session")
def dask(importable):
    """An executor with two worker processes on this computer."""
    from distributed import Client, LocalCluster

    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(importable)
        cluster = LocalCluster(n_workers=2, threads_per_worker=1, **local)
    with cluster, Client(cluster) as client:
        yield client.get_executor()
