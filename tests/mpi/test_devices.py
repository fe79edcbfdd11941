"""Buffers on a GPU, with stand-ins for the drivers and for an MPI library that knows them."""
import json
import os
from pathlib import Path

import pytest
from harness import (APPS, PATTERNS, REPLAY, a2av, capture, info, is_open_mpi, json_file, mpirun, run, said, table,
                     trace_from)

DRIVERS = {"CUDA": APPS / "gpu/libcuda.so.1", "HIP": APPS / "gpu/libamdhip64.so.5",
           "Level Zero": APPS / "gpu/libze_loader.so.1"}
AWARE = APPS / "libgpu_aware_mpi.so"


def captured(*parts, driver="CUDA", **env):
    preload = f"{AWARE} {os.environ.get('LD_PRELOAD', '')}".strip()
    capture(2, APPS / "on_gpu", *parts, env={"DRIVER": DRIVERS[driver], "LD_PRELOAD": preload, **env})


def on_gpus(ranks, gpus=2, aware=True, **env):
    """A launcher. The driver comes in only behind it, where no library has looked for one yet."""
    preload = f"{AWARE if aware else ''} {os.environ.get('LD_PRELOAD', '')}".strip()
    settings = {"DRIVER": DRIVERS["CUDA"], "LD_LIBRARY_PATH": APPS / "gpu", "GPUS": gpus, "LD_PRELOAD": preload, **env}
    return [*mpirun(ranks), "env", *(f"{name}={value}" for name, value in settings.items())]


def replayed(launcher, trace, *flags, status=0):
    return run(*launcher, REPLAY, trace, "--samples", 2, "-o", "r", "--force", *flags, status=status)


def given_device_memory(result):
    return {line.split()[-1] for line in result.stdout.splitlines() if line.startswith("on the device: ")}


@pytest.mark.parametrize("part", ["calls", "halos", "broadcast"])
@pytest.mark.parametrize("driver", DRIVERS)
def test_device_memory_is_noticed_in_any_call_and_left_alone(driver, part):
    captured(part, driver=driver)
    assert info()["complete"] and info()["provenance"]["device"] == driver
    assert sum(row["on_device"] == "true" for row in table("calls")) == (50 if part == "calls" else 0)
    functions = {"calls": set(), "halos": {"point-to-point"}, "broadcast": {"MPI_Bcast"}}[part]
    assert {row["function"] for row in table("rest") if row["on_device"] == "true"} == functions


def test_managed_memory_that_has_the_hosts_type():
    captured("calls", driver="HIP", MANAGED=1)
    assert info()["provenance"]["device"] == "HIP"


@pytest.mark.parametrize("driver", DRIVERS)
def test_host_memory_beside_a_driver_is_host_memory(driver):
    captured(driver=driver)
    assert "device" not in info()["provenance"]


@pytest.mark.parametrize("parts, functions", [
    (["calls"], {"MPI_Alltoallv"}), (["halos"], {"MPI_Isend", "MPI_Irecv"}),
    (["calls", "broadcast"], {"MPI_Alltoallv", "MPI_Bcast"})])
def test_by_default_each_buffer_lies_where_the_applications_did(parts, functions):
    captured(*parts)
    result = replayed(on_gpus(2), "t.a2av", "--mode", "trace")
    assert given_device_memory(result) - {"MPI_Sendrecv"} == functions
    assert "memory cuda (Stand-in 0)" in result.stdout and "every received byte" in result.stdout
    assert not [warning for warning in said(result, "warning") if "GPU" in warning]
    assert json_file("r/run.json")["memory"] == "cuda"
    job = json.loads(a2av("compare", "r", "r", "--application", "t.a2av", "--json").stdout)["comparisons"][0]
    assert job["predicted_run_s"] > 0.15


@pytest.mark.parametrize("buffers", ["rewritten", "reused", "fresh"])
def test_every_exchange_moves_the_right_bytes(buffers):
    exchanges = "alltoallv,ialltoallv,sparse,pairwise,window-2,neighbor,bruck,node,two-level"
    exchanges += ",ompi-linear,ompi-pairwise" if is_open_mpi() else ""
    a2av("generate", "random", "--ranks", 4, "--bytes", "20KiB", "-o", "t.a2av")
    result = replayed(on_gpus(4, gpus=4), "t.a2av", "--memory", "CUDA", "--exchange", exchanges, "--buffers", buffers)
    assert {"MPI_Alltoallv", "MPI_Ialltoallv", "MPI_Isend", "MPI_Neighbor_alltoallv"} <= given_device_memory(result)
    assert json_file("r/run.json")["payload_checked"] and "share a GPU" not in result.stderr


def test_derived_datatypes_and_explain():
    result = replayed(on_gpus(2), PATTERNS / "fft-2.a2av", "--memory", "cuda", "--explain")
    assert {"MPI_Alltoallw", "MPI_Isend"} <= given_device_memory(result) and json_file("r/run.json")["payload_checked"]


@pytest.mark.parametrize("scenario", ["threads", "in_place", "persistent", "nonblocking"])
def test_forms(scenario):
    capture(4, APPS / "forms", scenario)
    replayed(on_gpus(4), "t.a2av", "--memory", "cuda", "--mode", "trace")
    assert json_file("r/run.json")["payload_checked"]


def test_a_wrong_byte_on_the_device_is_found():
    result = replayed(on_gpus(2, CORRUPT=1), trace_from("0,900\n900,0\n"), "--memory", "cuda", status=1)
    assert "wrong payload" in said(result, "error")[0]


def test_ranks_that_share_a_gpu_are_named():
    a2av("generate", "uniform", "--ranks", 3, "-o", "t.a2av")
    assert "up to 2 ranks share a GPU" in replayed(on_gpus(3, gpus=2), "t.a2av", "--memory", "cuda").stderr


@pytest.mark.parametrize("launcher, cause", [
    ({"aware": False}, "not CUDA-aware"), ({"UNAWARE_IN": "MPI_Sendrecv"}, "not CUDA-aware"),
    ({"gpus": 0}, "no CUDA-capable device")])
def test_what_is_missing_is_said_once(launcher, cause):
    result = replayed(on_gpus(2, **launcher), trace_from("1,1\n1,1\n"), "--memory", "cuda", status=1)
    [error] = said(result, "error")
    assert cause in error and "--memory host" in error and not Path("r").exists()


def test_a_library_that_fails_in_one_call_gets_a_message_too():
    result = replayed(on_gpus(2, UNAWARE_IN="MPI_Alltoallv"), trace_from("9,9\n9,9\n"), "--memory", "cuda", status=1)
    assert "not CUDA-aware" in said(result, "error")[0] and "egmentation" not in result.stderr


def test_a_trace_that_does_not_fit_the_gpu():
    result = replayed(on_gpus(2), trace_from("0,1100000000\n0,0\n"), "--memory", "cuda", status=1)
    assert "does not fit on a GPU" in said(result, "error")[0]


def test_a_variant_can_have_its_memory():
    a2av("derive", trace_from("5,6\n7,8\n"), "--memory", "cuda", "-o", "gpu.a2av")
    assert info("gpu.a2av")["identity"] == info()["identity"]
    assert "MPI_Alltoallv" in given_device_memory(replayed(on_gpus(2), "gpu.a2av"))
    run(*mpirun(2), REPLAY, "t.a2av", "--samples", 2, "-o", "host")
    differences = json.loads(a2av("compare", "host", "r", "--json").stdout)["comparisons"][0]["differences"]
    assert {"what": "--memory", "baseline": "host", "other": "cuda"} in differences


@pytest.mark.parametrize("driver, flags", [("CUDA", ["--memory", "host"]), ("HIP", []), ("Level Zero", [])])
def test_nothing_is_concluded_from_host_memory(driver, flags):
    captured("halos", driver=driver)
    assert any("on a GPU" in warning for warning in said(replayed(mpirun(2), "t.a2av", *flags), "warning"))
    for source in ("t.a2av", "r"):
        a2av("report", source, "-o", "page.html", "--force")
        assert "on a GPU" in Path("page.html").read_text()
    assert "no figure for the whole run" in a2av("compare", "r", "r", "--application", "t.a2av").stdout
    assert any("on a GPU" in warning for warning in said(a2av("simulate", "t.a2av", "-o", "s"), "warning"))
    assert "predicted" not in a2av("info", "t.a2av").stdout
    if not flags:
        assert "on a GPU" in a2av("tune", "t.a2av", "-o", "settings", "--", *mpirun(2)).stdout
        assert "export" not in Path("settings").read_text()
