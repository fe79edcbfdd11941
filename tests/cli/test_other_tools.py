"""Other tools' files: those that import takes, those that it cannot, and the matrix for nccl-tests."""
import gzip
import shlex
import shutil
from pathlib import Path

import pytest
from harness import ROOT, a2av, calls_of, said, trace_from


def refusal(*sources, status=1):
    return a2av("import", *sources, "-o", "t.a2av", status=status).stderr


def test_the_subfolders_that_would_work_are_named():
    shutil.copytree(ROOT / "tests/formats/v1/logs", "runs/first run")
    shutil.copytree(ROOT / "tests/pytorch/profiler", "runs/second")
    Path("runs/notes").mkdir()
    assert [line.strip() for line in refusal("runs").splitlines()[1:]] == ["'runs/first run'", "runs/second"]


@pytest.mark.parametrize("form", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_is_called_one(form):
    archive = Path(shutil.make_archive("saved/logs", form, ROOT / "tests/formats/v1/logs"))
    assert "is an archive" in refusal(archive) and "is an archive" in refusal(archive.parent)


def test_a_compressed_table_and_a_workbook_have_their_own_advice():
    Path("table.csv.gz").write_bytes(gzip.compress(b"1 2\n3 4\n"))
    assert "Unpack it" in refusal("table.csv.gz")
    Path(shutil.make_archive("book", "zip", ROOT / "tests/fabrics")).rename("book.xlsx")
    assert "CSV UTF-8" in refusal("book.xlsx")


def test_several_files_must_be_those_of_one_job():
    a2av("import", *(ROOT / "tests/formats/v1/logs").iterdir(), "-o", "logs.a2av")
    Path("a.csv").write_text("1 2\n3 4\n")
    assert "one by one" in refusal("a.csv", "a.csv", status=2)
    assert "a.csv is not among PyTorch traces" in refusal("a.csv", *(ROOT / "tests/pytorch/profiler").iterdir())
    assert "--traffic does not apply" in refusal("a.csv", "--traffic", "all", status=2)


def test_control_characters_stay_out_of_exported_tables():
    Path("run").mkdir()
    Path("run/send-counters.job1.rank0.txt").write_text(
        "Number of ranks: 1\nDatatype size: 1\nCount: 1 calls - 0\nRank(s) 0: 5\nEND DATA\n")
    Path("run/alltoallv_locations_rank0.md").write_text("Calls: 0\nCOMM_WORLD ranks: 0\nRank 0: a\x1b[2J\u009b\x07é\n")
    a2av("import", "run", "-o", "t.a2av")
    for name in ("ranks", "nodes"):
        assert "a?[2J??é" in a2av("export", "t.a2av", "--table", name).stdout


def test_nccl_tests_gets_a_square_of_multiples_of_16():
    trace_from("call,src,dst,bytes\n0,0,1,8\n1,0,1,4\n1,0,2,32\n1,1,2,100\n1,2,2,16\n")
    result = a2av("export", "t.a2av", "--format", "nccl-tests", "-o", "my matrix")
    assert Path("my matrix").read_text() == "0 16 32\n0 0 112\n0 0 16\n"
    pattern, alignment, command, caveat = said(result, "note")
    assert "pattern 1" in pattern and "2 of 4 messages, and added 24 bytes" in alignment and "GPU" in caveat
    assert shlex.split(command.split(": ", 1)[1]) == [
        "mpirun", "-np", "3", "env", "NCCL_TESTS_ALLTOALLV_MATRIX_FILE=my matrix", "alltoallv_perf", "-b", "160", "-e",
        "160", "-g", "1", "-a", "3"]
    assert a2av("export", "t.a2av", "--format", "nccl-tests", "--pattern", 0).stdout == "0 16 0\n0 0 0\n0 0 0\n"


APS = """| Data Transfers per Rank-to-Rank Communication for all Ranks
|-------------------------------------------------------------
| Rank --> Rank    Time(sec)    Time(%)    Volume(MB)    Volume(%)    Transfers
|-------------------------------------------------------------
  0000 --> 0001         1.00      50.00          3.00        75.00           10
  0001 --> 0000         1.00      50.00          1.00        25.00           10
|=============================================================
| TOTAL                 2.00     100.00          4.00       100.00           20
"""
METIS = "% a ring\n4 4 001\n2 10 4 40\n1 10 3 20\n2 20 4 30\n3 30 1 40\n"
HTSIM = "Nodes 3\nConnections 2\n0->1 id 1 start 0 size 500\n2->0 id 2 start 0 size 700\n"
NINE = {(src, dst): 30 * src + 10 * dst + 10 for src in range(3) for dst in range(3)}
RING = {(0, 1): 10, (1, 2): 20, (2, 3): 30, (3, 0): 40}


@pytest.mark.parametrize("text, cells", [
    ("[[10, 20, 30], [40, 50, 60], [70, 80, 90]]", NINE),
    ("[[10 20 30]\n [40 50 60]\n [70 80 90]]\n", NINE),
    ("tensor([[10., 20.,\n         30.],\n        [40., 50., 60.],\n        [70., 80., 90.]], device='cuda:0')", NINE),
    (APS, {(0, 1): 3_000_000, (1, 0): 1_000_000}),
    (METIS, {**RING, **{(dst, src): size for (src, dst), size in RING.items()}}),
    (HTSIM, {(0, 1): 500, (2, 0): 700}),
], ids=["python", "numpy", "torch", "aps", "metis", "htsim"])
def test_a_sum_of_traffic_becomes_one_call(text, cells):
    assert [call[2] for call in calls_of(trace_from(text))] == [cells]


@pytest.mark.parametrize("name, content, words", [
    ("m.txt", b"[[1, 2], [3, 4]", ["cut off"]),
    ("m.txt", b"[[1 2 ... 3]\n ...\n [4 5 ... 6]]", ["shortened", "savetxt"]),
    ("flows.cm", HTSIM.replace("Connections 2", "Connections 3").encode(), ["announces 3"]),
    ("traces.otf2", b"\x03\x42OTF2\0\2", ["OTF2", "total bytes", "a2av capture"]),
    ("dumpi-0000.bin", b"\xff\xaa\xddDUMPI\0\1", ["DUMPI", "binary", "a2av capture"]),
    ("chakra.0.et", b"\x07\n\x050.0.4\0", ["Chakra", "one size", "ExecutionTraceObserver"]),
    ("nccl_trace_rank_0", b"\x80\x02}(X\0entries]X\0record_idX\0profiling_name",
     ["flight recorder", "splits", "Observer"]),
    ("osu.txt", b"# OSU MPI All-to-Allv Latency Test v7.2\n# Size Avg\n1 2\n2 3\n", ["OSU", "no matrix", "generate"]),
    ("imb.txt", b"# Benchmarking Alltoallv\n#bytes #repetitions\n0 10\n1 10\n", ["Intel's", "no matrix", "generate"]),
])
def test_a_file_without_matrices_is_named_with_what_to_do(name, content, words):
    Path("folder").mkdir()
    Path("folder", name).write_bytes(content)
    for source in [f"folder/{name}", *(["folder"] if len(words) == 3 else [])]:
        message = refusal(source)
        assert all(word in message for word in words), message
