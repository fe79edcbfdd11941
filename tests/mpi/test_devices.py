"""Buffers on a GPU, with stand-ins for the drivers."""
from pathlib import Path

import pytest
from harness import APPS, a2av, capture, info, mpirun, replay, said, table

DRIVERS = {"CUDA": APPS / "gpu/libcuda.so.1", "HIP": APPS / "gpu/libamdhip64.so.5"}


@pytest.mark.parametrize("name", DRIVERS)
def test_device_memory_is_recorded_and_left_alone(name):
    capture(2, APPS / "on_gpu", DRIVERS[name], "device")
    assert info()["complete"] and len(table("calls")) == 100
    assert f"on a GPU ({name})" in a2av("info", "t.a2av").stdout


@pytest.mark.parametrize("name", DRIVERS)
def test_host_memory_beside_a_driver_is_host_memory(name):
    capture(2, APPS / "on_gpu", DRIVERS[name], "host")
    assert "GPU" not in a2av("info", "t.a2av").stdout


def test_nothing_is_concluded_from_host_memory():
    capture(2, APPS / "on_gpu", DRIVERS["CUDA"], "device")
    assert any("on a GPU" in warning for warning in said(replay(2, "t.a2av", "--samples", 1, "-o", "r"), "warning"))
    for source in ("t.a2av", "r"):
        a2av("report", source, "-o", "page.html", "--force")
        assert "on a GPU" in Path("page.html").read_text()
    assert "on a GPU" in a2av("compare", "r", "r", "--application", "t.a2av", status=None).stdout
    assert "on a GPU" in a2av("tune", "t.a2av", "-o", "s", "--", *mpirun(2)).stdout
    assert "export" not in Path("s").read_text()
