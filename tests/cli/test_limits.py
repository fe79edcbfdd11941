"""Input past a limit is refused clearly, with little memory and little processor time to do it in."""
from pathlib import Path

import pytest
from harness import A2AV, ROOT, a2av, need_namespaces, run, said, trace_from


def refusal(*arguments):
    result = run("prlimit", f"--as={400 << 20}", "--cpu=10", A2AV, *arguments, "-o", "out", status=None)
    assert result.returncode in (1, 2) and not Path("out").exists()
    return said(result, "error")[0]


@pytest.mark.parametrize(
    "text",
    [
        "src,dst,bytes\n0,10000000,1\n",
        "%%MatrixMarket matrix coordinate integer general\n20000000 20000000 1\n1 1 1\n",
        "%%MatrixMarket matrix coordinate integer general\n100000 100000 2000000000\n1 1 1\n",
        "src,dst,bytes\n0,1,9e18\n1,0,9e18\n",
    ],
)
def test_ranks_cells_and_bytes(text):
    Path("in").write_text(text)
    assert "limit" in refusal("import", "in")


def test_calls():
    Path("in").mkdir()
    Path("in/send-counters.job0.rank0.txt").write_text("Number of ranks: 1\nCount: 900000000 calls - 0-899999999\n")
    assert "limit" in refusal("import", "in")


def test_generated_cells():
    assert "limit" in refusal("generate", "uniform", "--ranks", 1_000_000)


def test_a_long_line_and_endless_files():
    Path("in").write_text("0," * (34 << 20))
    assert "a line of more than 64 MiB" in refusal("import", "in")
    assert "not UTF-8 text" in refusal("import", "/dev/zero")
    assert "not an a2av trace" in refusal("heatmap", "/dev/zero")


def test_json_nesting():
    Path("r").mkdir()
    Path("r/run.json").write_text("[" * 1_000_000)
    assert "nested" in refusal("report", "r")


@pytest.mark.parametrize(
    "flags",
    [
        ["--hosts", "n[0-99999][0-99999]:1"],
        ["--nodes", 2, "--fabric", "fat-tree:1000x1000,spines=100000"],
        ["--nodes", 2, "--fabric", "torus:1000x1000x1000"],
        ["--nodes", 2, "--fabric", "dragonfly:1x1000000x1"],
        ["--nodes", 2, "--fabric", "topology.conf"],
    ],
)
def test_host_lists_and_fabrics(flags):
    Path("topology.conf").write_text("SwitchName=s Nodes=n[0-999999999999]\n")
    assert "limit" in refusal("place", trace_from("0,1\n1,0\n"), *flags)


def test_a_full_disk_is_an_error_and_leaves_the_old_file():
    need_namespaces()
    Path("disk").mkdir()
    wrf = ROOT / "patterns/wrf-160.a2av"
    script = (
        'mount -t tmpfs -o size=16k none disk && echo old > disk/out && "$@"; echo $? $(ls -A disk) $(cat disk/out)'
    )
    for command in (["report", wrf], ["export", wrf], ["generate", "random", "--ranks", 200]):
        result = run("unshare", "--mount", "sh", "-c", script, "-", A2AV, *command, "--force", "-o", "disk/out")
        assert result.stdout == "1 out old\n" and "No space left" in said(result, "error")[0]
    assert "No space left" in a2av("place", wrf, "--nodes", 4, "-o", "/dev/full", status=1).stderr


def test_the_memory_check_heeds_ulimit():
    assert "`ulimit` leaves this process" in refusal("generate", "uniform", "--ranks", 6000)


def test_a_rescaled_alltoall_is_simulated_without_its_cells():
    """They would take 1 GiB."""
    large = ["simulate", "wrf", "--ranks", 8192, "--ranks-per-node", 128, "--algorithm", "ompi", "-o", "r"]
    assert "Predicted total" in run("prlimit", f"--as={700 << 20}", A2AV, *large).stdout
    assert "limit" in refusal("derive", "wrf-16", "--traffic", "all-to-all", "--ranks", 32_000)
