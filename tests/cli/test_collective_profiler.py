"""collective_profiler's folders: small ones written here, and real ones where A2AV_PUBLIC_DATA names them."""
import os
from pathlib import Path

import pytest
from harness import a2av, calls_of, info, replay, table

HEAD = "FORMAT_VERSION: 9\n\n"


def block(ranks, size, calls, rows):
    count = sum(
        1 if "-" not in part else int(part.split("-")[1]) - int(part.split("-")[0]) + 1 for part in calls.split(", ")
    )
    return (
        f"# Raw counters\n\nNumber of ranks: {ranks}\nDatatype size: {size}\nAlltoallv calls 0-99\n"
        f"Count: {count} calls - {calls}\n\n\nBEGINNING DATA\n{rows}END DATA\n"
    )


def location(calls, ranks, *hosts):
    lines = "".join(f"\tRank {i}: {host}\n" for i, host in enumerate(hosts))
    return f"{HEAD}Communicator ID: 0\nCalls: {calls}\nCOMM_WORLD ranks: {ranks}\nPIDs: 1-2\nHostnames:\n{lines}"


FILES = {
    "send-counters.job1.rank0.txt": block(2, 4, "0, 2", "Rank(s) 0-1: 0 1 \n")
    + block(4, 8, "1", "Rank(s) 0, 2-3: 1 0 0 0 \nRank(s) 1: 0 0 0 5 \n"),
    "send-counters.job1.rank3.txt": block(2, 1, "0, 2", "Rank(s) 0: 0 9 \nRank(s) 1: 0 0 \n"),
    "recv-counters.job1.rank3.txt": "",
    "alltoallv_locations_comm0_rank0.md": location("0, 2", "0, 2", "=a", "b"),
    "alltoallv_locations_comm1_rank0.md": location("1", "0-3", "=a", "=a", "b", "b"),
    "alltoallv_locations_comm0_rank3.md": location("0, 2", "3, 1", "b", "=a"),
    "alltoallv_execution_times.rank0_comm0_job7.md": HEAD + "# Call 0\n0.002\n0.005\n\n# Call 2\n0.004\n0.00",
    "alltoallv_late_arrival_times.rank0_comm0_job8.md": HEAD + "# Call 0\n0.0001\n0.0031\n\n",
    "alltoallv_backtrace_rank0_trace0.md": HEAD + "stack trace for ./app pid=1\n\n# Trace\n\n"
    "/lib/liballtoallv_backtrace.so(MPI_Alltoallv+0x7d) [0x10]\n./app(solve+0x1f) [0x400]\n./app() [0x41a]\n\n"
    "# Context 0\n\nCommunicator: 0\nCommunicator rank: 0\nCOMM_WORLD rank: 0\nCalls: 1-2\n",
}

ALLTOALL_FILES = {
    **{f"{side}-counters.job1.rank4.txt": block(3, 8, "0-1", "Rank(s) 0-2: 5 \n").replace("Alltoallv", "Alltoall")
       for side in ("send", "recv")},
    "alltoall_locations_comm0_rank4.md": location("0-1", "4, 0, 2", "a", "a", "b"),
    "alltoall_execution_times.rank4_comm0_job7.md": HEAD + "# Call 0\n0.002\n0.003\n0.001\n",
}


def imported(files, status=0):
    Path("in").mkdir()
    for name, text in files.items():
        Path("in", name).write_text(text)
    return a2av("import", "in", "-o", "t.a2av", status=status).stderr


def test_a_whole_folder():
    notes = imported(FILES)
    low, high = ([0, 2], {(0, 2): 4, (2, 2): 4}), ([3, 1], {(3, 1): 9})
    assert [call[1:] for call in calls_of()] == [
        low,
        high,
        ([0, 1, 2, 3], {(0, 0): 8, (2, 0): 8, (3, 0): 8, (1, 3): 40}),
        low,
        high,
    ]
    assert "4 of the 5 calls have no execution times" in notes
    assert [(row["rank"], float(row["enter_s"]), float(row["exit_s"])) for row in table("timings")] == [
        ("0", 0.003, 0.005),
        ("2", 0, 0.005),
    ]
    about = info()
    assert about["hosts"] == ["=a", "b"] and about["late_ranks"][0]["rank"] == 0 and about["transfer_s"] is None
    assert [row["site"] for row in table("calls")] == ["", "", *["solve (app) < app+0x41a"] * 2, ""]
    assert [row["host"] for row in table("ranks")] == ["'=a", "'=a", "b", "b"]


def test_members_are_assumed_without_locations():
    rows = "Rank(s) 0-1: 1 1 \n"
    notes = imported({f"send-counters.job0.rank{lead}.txt": block(2, 1, "0", rows) for lead in (0, 2)})
    assert [members for _, members, _ in calls_of()] == [[0, 1], [2, 3]] and "assumed ranks 2-3" in notes


def test_one_file_per_call():
    text = "Send datatype size: 4\nRecv datatype size: 2\nComm size: 2\n\n"
    text += "Send counts\n0 {} \n0 0 \n\n\nRecv counts\n0 0 \n{} 0 \n"
    notes = imported(
        {f"counts.rank0_call{call}.md": text.format(count, 2 * count) for call, count in ((10, 3), (2, 1))}
    )
    assert [cells for _, _, cells in calls_of()] == [{(0, 1): 4}, {(0, 1): 12}] and "do not match" not in notes


def test_cut_off_counters_are_refused():
    name = "send-counters.job1.rank0.txt"
    assert f"{name}, line 22: the file is cut off" in imported({name: FILES[name][:-9]}, status=1)


def public(name):
    folder = Path(os.environ.get("A2AV_PUBLIC_DATA", "/nonexistent"), name)
    if not folder.exists():
        pytest.skip("A2AV_PUBLIC_DATA does not name a folder of other people's captures")
    a2av("import", folder, "-o", "t.a2av")
    return info()


def figures(pattern):
    return (
        pattern["weight"],
        pattern["bytes"],
        pattern["messages"],
        pattern["senders"],
        pattern["receivers"],
        round(pattern["send_imbalance"], 2),
        round(pattern["recv_imbalance"], 2),
        float(f"{pattern['median_s'] * 1e3:.3g}"),
    )


def test_real_wrf():
    about = public("wrf-160")
    assert list(map(figures, about["patterns"])) == [
        (361, 1971477200, 459, 96, 160, 2.53, 1.18, 75.7),
        (361, 1430729168, 459, 160, 96, 1.18, 2.53, 59.7),
        (121, 578085200, 273, 24, 160, 8.92, 1.39, 51.5),
        (121, 419524688, 273, 160, 24, 1.39, 8.92, 41.8),
    ]
    assert (about["total_bytes"], about["calls"]) == (1348907295296, 964)
    assert round(about["off_node_bytes"] / about["total_bytes"], 3) == 0.325
    assert Path("t.a2av").stat().st_size <= 800000 and len(table("timings")) == 964 * 160
    a2av("sweep", "t.a2av", "--imbalance", "1,2,4,8", "-o", "sweep.a2av")
    assert "was right" in replay(4, "t.a2av", "--rescale", "--scale-bytes", 0.01, "--samples", 1).stdout


def test_real_gpaw_is_two_diagonal_blocks():
    about = public("gpaw-2x80")
    assert [figures(pattern) for pattern in about["patterns"] if about["groups"][pattern["group"]] == "0-79"] == [
        (200, 30366720, 6400, 80, 80, 1, 1, 1.70),
        (150, 30366720, 6400, 80, 80, 1, 1, 4.07),
        (40, 22015872, 4640, 80, 58, 1, 1.38, 1.62),
        (30, 22015872, 4640, 58, 80, 1.38, 1, 24.9),
    ]
    rows = [line.split(",") for line in a2av("export", "t.a2av", "--table", "sum").stdout.splitlines()]
    assert about["total_bytes"] == 24338926080
    assert all((rows[i][j] != "0") == (i // 80 == j // 80) for i in range(160) for j in range(160))


@pytest.mark.parametrize(
    "name, ranks, calls",
    [("wrf-160-rankfile", 160, 964), ("per-call", 160, 2), ("two-communicators", 4, 5), ("ucc-4.ptini", 4, 2)],
)
def test_other_real_files(name, ranks, calls):
    about = public(name)
    assert (about["ranks"], about["calls"]) == (ranks, calls)


def test_a_folder_of_mpi_alltoall():
    Path("all").mkdir()
    for name, text in ALLTOALL_FILES.items():
        Path("all", name).write_text(text)
    a2av("import", "all", "-o", "t.a2av")
    ranks = [4, 0, 2]
    assert calls_of() == [("MPI_Alltoall", ranks, {(src, dst): 40 for src in ranks for dst in ranks})] * 2
    assert [row["time_s"] for row in table("calls")] == ["0.003", ""]

    Path("all/send-counters.job1.rank4.txt").write_text(block(3, 8, "0-1", "Rank(s) 0-2: 5 \n"))
    assert "the row has 1 count, not 3" in a2av("import", "all", "-o", "u.a2av", status=1).stderr
