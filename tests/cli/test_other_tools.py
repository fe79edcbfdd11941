"""What import says about things that it cannot take, and the matrix for nccl-tests."""
import gzip
import shlex
import shutil
from pathlib import Path

import pytest
from harness import ROOT, a2av, said, trace_from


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
