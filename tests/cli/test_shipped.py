"""The shipped applications: their names, their rescaling, and the generators that go with them."""
import collections
import shutil
from pathlib import Path

import pytest
from harness import PATTERNS, ROOT, a2av, calls_of, csv_file, info, json_file, said, trace_from

LIBRARY = PATTERNS / "applications"
NAMES = ["wrf", "gpaw", "qe", "lammps", "gromacs", "ectrans", "petsc", "openfoam"]
OLMOE = ROOT.parent / "shared/data/public/olmoe-expert-loads.csv"


def simulated(trace, ranks, *flags):
    result = a2av("simulate", trace, "--ranks", ranks, "--ranks-per-node", 16, "-o", "r", "--force", *flags)
    return info("r")["total_s"], result


def test_each_application_ships_in_three_sizes_without_times_or_paths():
    members = {each["name"]: each for each in json_file(LIBRARY / "suite.json")["members"]}
    assert sum(path.stat().st_size for path in PATTERNS.rglob("*.a2av")) < 5e6
    for name in NAMES:
        facts = [info(LIBRARY / size["trace"]) for size in members[name]["sizes"]]
        assert [each["ranks"] for each in facts] in ([16, 64, 128], [16, 64, 256])
        assert [each["identity"] for each in facts] == [size["identity"] for size in members[name]["sizes"]]
        assert all(each["complete"] and not each["hosts"] and each["run_s"] is None for each in facts)
        assert all(each["provenance"] == {"traffic": "point-to-point"} and not each["sites"] for each in facts)


@pytest.mark.parametrize("flags", [["--fabric", "fat-tree:4x4", "--placement", "launched,spread"],
                                   ["--scale-bytes", 3]])
def test_a_rescaled_trace_is_simulated_as_its_file_is(flags):
    """Only the file lists the cells of WRF's MPI_Alltoall."""
    a2av("derive", "wrf-128", "--ranks", 200, "--keep", "per-rank", "-o", "t.a2av")
    for folder, source in (("fitted", ["wrf", "--ranks", 200]), ("read", ["t.a2av"])):
        a2av("simulate", *source, "--ranks-per-node", 30, *flags, "-o", folder)
    tables = [{path.name: path.read_text() for path in Path(folder).glob("*.csv")} for folder in ("fitted", "read")]
    assert tables[0] == tables[1] and "ranks.csv" in tables[0]
    assert json_file("fitted/run.json")["trace"]["identity"] == json_file("read/run.json")["trace"]["identity"]


def test_cases_go_by_their_time_and_name_only_what_was_called():
    text = simulated("wrf", 1024)[1].stdout
    cases = csv_file("r/summary.csv")
    assert {case["form"] for case in cases} == {"MPI_Alltoall", "MPI_Alltoallv", "point-to-point"}
    costliest = max(cases, key=lambda case: int(case["weight"]) * float(case["median_s"]))
    assert text.partition("The costliest cases:")[2].splitlines()[2].split()[:2] == [
        costliest["pattern"], "MPI_Alltoallv"]
    assert "point-to-point and all-to-all" in a2av("info", "wrf").stdout
    for kept, other in (("point-to-point", "all-to-all"), ("all-to-all", "point-to-point")):
        assert other not in a2av("info", "wrf", "--traffic", kept).stdout


def test_a_name_stands_for_the_nearest_size_and_a_file_wins():
    assert [info(name)["ranks"] for name in ("petsc", "PETSc", "petsc-16", "moe", "wrf-160")] == [64, 64, 16, 4, 160]
    for ranks, size in ((2, 16), (31, 16), (32, 64), (160, 256)):
        warning = said(simulated("openfoam", ranks)[1], "warning")[0]
        assert warning.startswith(f"openfoam was captured on {size} ranks, and is fitted to {ranks}")
    Path("wrf").mkdir()
    shutil.copy(trace_from("0,1\n1,0\n"), "petsc")
    assert info("petsc")["ranks"] == 2
    assert "The applications are ectrans, gpaw" in a2av("info", "wfr", status=1).stderr
    a2av("heatmap", "wrf")


def test_the_calls_and_the_phases_can_be_had_apart():
    kinds = ("all-to-all", "point-to-point", "all")
    calls, phases, both = (info("wrf-16", "--traffic", kind) for kind in kinds)
    assert calls["total_bytes"] + phases["total_bytes"] == both["total_bytes"] == info("wrf-16")["total_bytes"]
    assert {form for each in calls["patterns"] for form in each["forms"]} == {"MPI_Alltoallv", "MPI_Alltoall"}
    assert "cells are empty" not in " ".join(both["findings"])
    assert all(form.startswith("point-to-point") for each in phases["patterns"] for form in each["forms"])


@pytest.mark.parametrize("name", ["qe", "lammps", "petsc", "openfoam"])
def test_sixteen_ranks_stretched_take_about_as_long_as_the_real_ones(name):
    assert 0.8 < simulated(f"{name}-16", 64)[0] / simulated(name, 64)[0] < 1.25


@pytest.mark.parametrize("old, new", [(16, 64), (16, 256), (256, 64)])
def test_a_halo_becomes_the_halo_that_was_captured_on_those_ranks(old, new):
    a2av("derive", f"openfoam-{old}", "--ranks", new, "--keep", "per-rank", "-o", "t.a2av")
    usual = [collections.Counter((form, *sorted(cells.items())) for form, _, cells in calls_of(trace)).most_common(1)
             for trace in ("t.a2av", f"openfoam-{new}")]
    assert usual[0] == usual[1]
    assert info()["total_bytes"] == pytest.approx(info(f"openfoam-{new}")["total_bytes"], rel=0.01)
    assert {each["bytes"] for each in info()["patterns"] if each["forms"] == ["MPI_Alltoall"]} == {4 * new * new}


def test_a_kit_takes_all_sizes_of_a_shipped_application():
    for _ in range(2):
        a2av("suite", "create", "-o", "kit", "wrf:3", "--force")
    member = json_file("kit/suite.json")["members"][0]
    assert [size["trace"] for size in member["sizes"]] == ["wrf,16.a2av", "wrf,64.a2av", "wrf,128.a2av"]
    assert (member["weight"], member["keep"]) == (3, "per-rank")
    a2av("suite", "create", "-o", "kit", "standard-1", "--force")
    assert not list(Path("kit").glob("*,*")) and len(json_file("kit/suite.json")["members"]) == 11


def received(cells, ranks):
    total = sum(cells.values())
    return [sum(size for (_, dst), size in cells.items() if dst == rank) / total for rank in range(ranks)]


def experts(ranks, *flags):
    """Each rank's share of each call that sends tokens out."""
    a2av("generate", "experts", "--ranks", ranks, "-o", "t.a2av", "--force", *flags)
    return [received(cells, ranks) for _, _, cells in calls_of()[::2]]


def test_experts_are_as_uneven_as_real_ones():
    assert 3 < 64 * max(experts(64, "--top-k", 8)[0]) < 4.5


@pytest.mark.parametrize("text", [
    "expert,tokens\n0,700\n1,100\n3,200\n",
    "Layer 3\n\nTokens;Expert\n200;4\n700;1\n\n100;2\n1000;Total\n",
    "layer,expert,tokens\n5,0,700\n,1,100\n,3,200\n",
    "expert\tload\n0\t0.7\n1\t0.1\n2\t0\n3\t0.2\n",
])
def test_experts_follow_a_table_of_loads(text):
    Path("loads.csv").write_text(text)
    assert experts(4, "--loads", "loads.csv", "--tokens", 9999) == [pytest.approx([0.7, 0.1, 0, 0.2], abs=0.01)]


@pytest.mark.parametrize("text, cause", [("expert,tokens\n0,1\n0,2\n", "expert 0 is there twice"),
                                         ("layer,expert,tokens\n0,0,1\n0,1,1\nO,2,1\n", "a single row"),
                                         ("expert,tokens\n0,0\n", "without tokens"), ("expert,x\n0,1\n", "no column")])
def test_a_bad_table_of_loads_is_refused(text, cause):
    Path("loads.csv").write_text(text)
    assert cause in a2av("generate", "experts", "--ranks", 2, "--loads", "loads.csv", "-o", "t.a2av", status=1).stderr


def test_the_published_loads_give_a_call_for_each_layer_and_text():
    if not OLMOE.exists():
        pytest.skip("needs the published loads")
    calls = experts(8, "--loads", OLMOE, "--tokens", 20000)
    first = [int(line.split(",")[-1]) for line in OLMOE.read_text().splitlines()[1:9]]
    assert len(calls) == 39 and calls[0] == pytest.approx([each / sum(first) for each in first], abs=0.003)


def test_the_hot_expert_moves_from_call_to_call():
    hottest = [shares.index(max(shares)) for shares in experts(8, "--moving-hot", 9, "--skew", 1)]
    assert hottest == [(hottest[0] + call) % 8 for call in range(9)]
