"""PyTorch's traces: Gloo's from a real run, and NCCL's written here in the layouts of PyTorch's source."""
import gzip
import json
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from expected import in_any_order
from harness import PATTERNS, ROOT, a2av, calls_of, info, table

RUN = ROOT / "tests/pytorch"
GLOO_KINDS = ["execution", "profiler"]
NCCL_KINDS = ["old", "new", "attributes", "profiler"]


def own_calls(rank):
    """As the program counted them: for each call, bytes by peer."""
    calls = json.loads((RUN / f"sent/rank{rank}.json").read_text())
    return [{int(peer): size for peer, size in call.items()} for call in calls]


def assert_is_the_run(trace):
    calls = calls_of(trace)
    assert len(calls) == 30
    for rank in range(4):
        sent = [{peer: cells.get((rank, peer), 0) for peer in members} for _, members, cells in calls
                if rank in members]
        assert sent == own_calls(rank)


def edited_run(kind, edit):
    Path("run").mkdir(exist_ok=True)
    for path in (RUN / kind).iterdir():
        Path("run", path.stem).write_text(edit(gzip.decompress(path.read_bytes()).decode(), path.stem))
    return "run"


def refusal(*sources):
    return a2av("import", *sources, "-o", "t.a2av", status=1).stderr


@pytest.mark.parametrize("kind", GLOO_KINDS)
def test_a_real_run_gives_its_own_matrices(kind):
    a2av("import", RUN / kind, "-o", "t.a2av")
    assert_is_the_run("t.a2av")
    assert all(bool(row["time_s"]) == (kind == "profiler") for row in table("calls"))
    a2av("import", *sorted((RUN / kind).iterdir(), reverse=True), "-o", "listed.a2av")
    assert_is_the_run("listed.a2av")


def test_the_shipped_trace_is_that_run():
    assert_is_the_run(PATTERNS / "moe-4.a2av")


def test_times_are_gloos_own():
    a2av("import", RUN / "profiler", "-o", "t.a2av")
    events = json.loads(gzip.decompress((RUN / "profiler/rank2.json.gz").read_bytes()))["traceEvents"]
    work = sorted((event["ts"], event["dur"]) for event in events if event["name"] == "gloo:all_to_all")
    times = [float(row["exit_s"]) - float(row["enter_s"]) for row in table("timings") if row["rank"] == "2"]
    assert times == pytest.approx([duration / 1e6 for _, duration in work], abs=2e-9)


@pytest.mark.parametrize("kind", GLOO_KINDS)
def test_gloo_without_labels_cannot_tell_equal_parts_of_two_groups_apart(kind):
    said = refusal(edited_run(kind, lambda text, _: text.replace("a2av [", "layer [")))
    assert f"{kind} trace of Gloo cannot tell the groups apart" in said and "record_function" in said


@pytest.mark.parametrize("kind", GLOO_KINDS)
def test_the_number_of_splits_can_tell_the_groups_apart(kind):
    # With two rows, or two splits, a call can only be a pair's.
    a2av("import", edited_run(kind, lambda text, _: re.sub(r"a2av \[\d, \d\]", "pair", text)), "-o", "t.a2av")
    assert_is_the_run("t.a2av")


def test_faulty_recordings_are_refused_with_the_cause():
    files = sorted((RUN / "execution").iterdir())
    assert "there is no file of rank 2" in refusal(*files[:2], files[3])
    assert "are both of rank 1" in refusal(*sorted((RUN / "profiler").iterdir()), RUN / "profiler/rank1.json.gz")
    assert "rank1.json: it is cut off" in refusal(
        edited_run("execution", lambda text, name: text[:-500] if name == "rank1.json" else text))
    assert "Record the same steps on every rank" in refusal(
        edited_run("execution", lambda text, name: text.replace("c10d::alltoall_base_", "x", name == "rank3.json")))
    edited_run("execution", lambda text, _: text)
    for rank in range(4):
        Path(f"run/rank{rank}.json").rename(f"run/process{5000 + rank}.json")
    assert "do not number the ranks" in refusal("run")


def test_of_both_kinds_in_one_folder_the_one_that_can_give_the_matrix_is_taken():
    edited_run("profiler", lambda text, _: text.replace("Concrete Inputs", "Other"))
    assert "has no split sizes" in refusal("run")
    for path in (RUN / "execution").iterdir():
        shutil.copy(path, f"run/step7_{path.name}")
    a2av("import", "run", "-o", "t.a2av")
    assert_is_the_run("t.a2av")


def rows(src, dst):
    return (3 * src + dst) % 5


def nccl_entries(kind, rank, group, number, name):
    """One call of rows of 8 half-precision numbers."""
    splits = [rows(rank, peer) for peer in group], [rows(peer, rank) for peer in group]
    elements = [8 * sum(each) for each in splits]
    tensors = [[1, 2, 0, count, 2, "cuda:0"] for count in elements]
    position, stride = group.index(rank), group[1] - group[0]
    lists = [str(each) if len(each) <= 30 or kind != "profiler" else str(each[:30])[:-1] + ", ...]" for each in splits]
    if kind == "profiler":
        args = {"External id": number, "Collective name": "all_to_allv", "dtype": "Half", "Rank": position,
                "In msg nelems": elements[0], "Out msg nelems": elements[1], "In split size": lists[0],
                "Out split size": lists[1], "Group size": len(group), "Process Group Name": name,
                "Process Group Ranks": str(group)}
        return [{"cat": "cpu_op", "name": "c10d::alltoall_base_", "tid": 1, "ts": 100 * number, "dur": 9, "args": {}},
                {"cat": "cpu_op", "name": "record_param_comms", "tid": 1, "ts": 100 * number, "dur": 5, "args": args},
                {"cat": "kernel", "name": "ncclDevKernel_SendRecv", "tid": 7, "ts": 9e3, "dur": 20 + rank,
                 "args": args}]
    node = {"name": "record_param_comms", "id": number}
    if kind == "old":
        return [{**node, "rf_id": 1, "inputs": [tensors[0], number, 9400 + rank, position, "all_to_allv", *splits],
                 "outputs": [tensors[1]]}]
    if kind == "new":
        inputs = [tensors[0], [number, False], [name, "experts"], position, "all_to_allv", *splits, group[0], stride,
                  len(group)]
        return [{**node, "inputs": {"values": inputs}, "outputs": {"values": [tensors[1]]}, "attrs": []}]
    values = {"collective_name": "all_to_allv", "dtype": "Half", "in_msg_nelems": elements[0], "pg_name": name,
              "out_msg_nelems": elements[1], "in_split_size": lists[0], "out_split_size": lists[1],
              "global_rank_start": group[0], "global_rank_stride": stride, "pg_size": len(group)}
    return [{**node, "inputs": {"values": []}, "attrs": [{"name": key, "value": values[key]} for key in values]}]


def nccl_groups(kind, ranks):
    """The old schema has nothing that gives a group's members."""
    world = list(range(ranks))
    return [world] + ([] if kind == "old" else [world[::2], world[1::2]])


def nccl_files(kind, ranks=4):
    files = {}
    for rank in range(ranks):
        entries = [entry for number, group in enumerate(nccl_groups(kind, ranks)) if rank in group
                   for entry in nccl_entries(kind, rank, group, number + 1, str(number))]
        trace = ({"distributedInfo": {"rank": rank, "world_size": ranks}, "traceEvents": entries}
                 if kind == "profiler" else {"schema": "1", "nodes": entries})
        # Only these attributes leave the rank to the file's name.
        files[f"job9_{rank if kind == 'attributes' else 7777 - rank}.json"] = json.dumps(trace)
    return files


def folder_of(files):
    Path("run").mkdir(exist_ok=True)
    for name, text in files.items():
        Path("run", name).write_text(text)
    return "run"


@pytest.mark.parametrize("kind, ranks", [*((kind, 4) for kind in NCCL_KINDS), ("attributes", 32)])
def test_nccl(kind, ranks):
    a2av("import", folder_of(nccl_files(kind, ranks)), "-o", "t.a2av")
    assert in_any_order(calls_of()) == in_any_order(
        ("MPI_Alltoallv", group, {(src, dst): 16 * rows(src, dst) for src in group for dst in group if rows(src, dst)})
        for group in nccl_groups(kind, ranks))
    if kind == "profiler":
        assert [float(row["time_s"]) for row in table("calls")] == [23e-6, 22e-6, 23e-6]


def test_lists_that_the_profiler_cut_are_refused():
    said = refusal(folder_of(nccl_files("profiler", 32)))
    assert "lists of over 30" in said and "ExecutionTraceObserver" in said


def profiled_pair(event):
    files = {f"rank{rank}.json": json.dumps({
        "distributedInfo": {"backend": "gloo", "rank": rank, "world_size": 2,
                            "pg_config": [{"pg_name": "0", "pg_size": 2, "ranks": [0, 1]}]},
        "traceEvents": [{"ph": "X", "pid": 1, "tid": 1, "ts": 100, "dur": 9, **event}]}) for rank in (0, 1)}
    return folder_of(files)


def test_blank_splits_in_a_small_job_are_equal_parts():
    arguments = {"Concrete Inputs": ["", "", "", "", "", "-1"], "Input type": ["float", "float", "", "", "", "Scalar"],
                 "Input Dims": [[8], [8], [], [], [], []]}
    a2av("import", profiled_pair({"cat": "cpu_op", "name": "c10d::alltoall_base_", "args": arguments}), "-o", "t.a2av")
    assert [cells for _, _, cells in calls_of()] == [{(src, dst): 16 for src in (0, 1) for dst in (0, 1)}]


def test_an_annotation_alone_is_a_call_without_splits():
    event = {"cat": "user_annotation", "name": "nccl:all_to_all",
             "args": {"Input Dims": [[8]], "Input type": ["float"]}}
    assert "has an all-to-all call, but its splits were not recorded" in refusal(profiled_pair(event))


def test_senders_are_checked_against_receivers():
    files = nccl_files("old")
    files["job9_7777.json"] = files["job9_7777.json"].replace("[0, 1, 2, 3]", "[0, 2, 1, 3]")
    assert "rank 0 sent 32 bytes to rank 1, but rank 1 received 16 bytes" in refusal(folder_of(files))
    a2av("import", "run", "--trust-senders", "-o", "t.a2av")
    assert calls_of()[0][2][0, 1] == 32


def test_a_value_that_is_not_json_does_no_harm_in_another_node():
    other = '"nodes": [{"name": "aten::fill_ \\"}]", "inputs": [-inf]}, '
    files = {name: text.replace('"nodes": [', other) for name, text in nccl_files("new").items()}
    a2av("import", folder_of(files), "-o", "t.a2av")
    assert info()["calls"] == 3


@pytest.mark.skipif("A2AV_PUBLIC_DATA" not in os.environ, reason="A2AV_PUBLIC_DATA is not set")
def test_metas_dlrm():
    for archive in Path(os.environ["A2AV_PUBLIC_DATA"], "dlrm").iterdir():
        with tarfile.open(archive) as files:
            files.extractall()
    assert "has no split sizes" in refusal("dlrm_kineto")
    a2av("import", "dlrm_pytorch_et", "-o", "t.a2av")
    matrices = [cells for _, _, cells in calls_of()]
    assert [sum(cells.values()) for cells in matrices] == [196608, 1536, 12288, 108544, 196608]
    assert all([matrices[3][src, dst] for dst in range(8)] == [384, 896, 1152, 6656, 2368, 384, 768, 960]
               for src in range(8))
