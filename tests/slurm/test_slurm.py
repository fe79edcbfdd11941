"""Capture and replay under a real Slurm of two nodes."""
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
from expected import call
from harness import (A2AV, APPS, BUILD, EXCHANGE_LIBRARY, PATTERNS, ROOT, a2av, calls_of, info, is_open_mpi,
                     json_file, need_namespaces, run, trace_from, with_few_samples)

PATH = f"{BUILD}/bin:{os.environ['PATH']}:/usr/sbin"
MISHAPS = APPS / "mishaps"
FIVE_CALLS = [call(tag, [0, 1]) for tag in range(5)]


@pytest.fixture(autouse=True)
def slurm():
    need_namespaces()
    if shutil.which("slurmctld", path=f"{os.environ['PATH']}:/usr/sbin") is None:
        pytest.skip("needs Slurm")


def mpi_plugin():
    return "pmix" if is_open_mpi() else "pmi2"


def in_slurm(*command, env=None, **options):
    path = {"PATH": PATH, "SLURM_MPI_TYPE": mpi_plugin()}
    return run(ROOT / "tests/slurm/slurmlab", 2, 2, *command, env={**path, **(env or {})}, **options)


def run_batch_job(*arguments):
    wait = 'sbatch "$@" && while [ -n "$(squeue -h)" ]; do sleep 0.2; done'
    in_slurm("sh", "-c", wait, "-", *arguments, env={"PATH": f"{with_few_samples('srun').parent}:{PATH}"})


def srun(*flags):
    return ["srun", "-N", 2, "-n", 2, *flags]


def capture_under(*command, **options):
    return in_slurm(A2AV, "capture", "-o", "t.a2av", "--", *command, **options)


def with_mpi_settings(*command):
    """What slurmlab tells Open MPI, for ranks that are exported nothing."""
    settings = ["pml=ob1", "btl=self,tcp", "btl_tcp_if_include=lo", "mpi_yield_when_idle=1",
                "pmix_base_async_modex=1"]
    return ["/usr/bin/env", *(f"OMPI_MCA_{setting}" for setting in settings), *command]


@pytest.mark.parametrize("flags, env", [([], {}), (["--export=NONE"], {}), ([], {"SRUN_EXPORT_ENV": "NONE"})])
def test_capture(flags, env):
    result = capture_under(*srun(*flags), *with_mpi_settings(MISHAPS, "calls", 5), env=env)
    assert result.stdout == "done\n" and "a2av: warning" not in result.stderr
    assert calls_of() == FIVE_CALLS and info()["hosts"] == ["n1", "n2"]


@pytest.mark.parametrize("flags", [[], ["--export=NONE"]])
def test_run_applies_settings(flags):
    Path("settings").write_text(f"export A2AV_EXCHANGE=ialltoallv LD_PRELOAD={EXCHANGE_LIBRARY}\n")
    result = in_slurm(A2AV, "run", "settings", "--", *srun(*flags), *with_mpi_settings(APPS / "substituted", "means"))
    assert "2 ialltoallvs" in result.stdout and "a2av: warning" not in result.stderr


def test_a_preload_that_is_exported_beside_all_is_kept():
    result = capture_under(*srun(f"--export=ALL,LD_PRELOAD={APPS}/libother_tool.so"), MISHAPS, "calls", 5)
    assert "the other tool saw 5 calls" in result.stdout
    assert calls_of() == FIVE_CALLS


@pytest.mark.parametrize(
    "line, kept",
    [
        ("srun -N 2 -n2 --unbuffered --export={} {}", True),
        ("srun -N 2 --job-name test -n 2 --export {} {}", True),
        ("SRUN_EXPORT_ENV={} srun -N 2 -n 2 {}", True),
        ("srun -N 2 -n 2 --unbuffered {1} --export={0}", False),
    ],
)
def test_so_is_one_that_a_script_exports(line, kept):
    script = line.format(f"ALL,LD_PRELOAD={APPS}/libother_tool.so", f"sh -c 'exec {MISHAPS} calls 5'")
    assert ("the other tool saw 5 calls" in capture_under("sh", "-c", script).stdout) == kept
    assert calls_of() == FIVE_CALLS


def test_every_program_of_a_heterogeneous_step_is_captured():
    if mpi_plugin() == "pmi2":
        pytest.skip("Slurm's pmi2 cannot start this step, with or without a2av")
    program = ["-N", 1, "-n", 1, "--export=NONE", *with_mpi_settings(MISHAPS, "calls", 5)]
    # One time in twenty, with or without a2av, Slurm 22.05's srun hangs in its PMIx plug-in after such a step.
    script = """
        (until grep -qs done out && [ -z "$(squeue -hs)" ]; do sleep 0.2; done
         sleep 2; kill -KILL $(pidof srun)) &
        "$@" >out"""
    capture = [A2AV, "capture", "-o", "t.a2av", "--", "salloc", "-N", 2, "srun", *program, ":", *program]
    result = in_slurm("sh", "-c", script, "-", *capture, timeout=40, status=None)
    assert Path("out").read_text() == "done\n" and info()["complete"]
    assert "a2av: warning" not in result.stderr
    assert calls_of() == FIVE_CALLS


def test_a_rank_without_the_preload_is_named():
    hide = '[ "$SLURM_PROCID" = 1 ] && unset LD_PRELOAD; exec "$@"'
    result = capture_under(*srun(), "sh", "-c", hide, "-", MISHAPS, "calls", 5, timeout=40)
    assert result.stdout == "done\n" and "rank 1 left no log" in result.stderr


@pytest.mark.parametrize("warning", [[], ["--signal=B:TERM@120"]], ids=["at the limit", "warned before it"])
def test_a_job_that_runs_out_of_time(warning):
    """Slurm looks at time limits twice a minute."""
    if not is_open_mpi():
        pytest.skip("it is slow, and the same for every library")
    capture = shlex.join(map(str, [A2AV, "capture", "-o", "t.a2av", "--", "srun", MISHAPS, "stall"]))
    Path("job.sh").write_text(f"#!/bin/sh\nexec {capture}\n")
    script = f"""
        job=$(sbatch --parsable -N 2 -n 2 -t 10 {' '.join(warning)} -o out job.sh)
        until grep -qs stalled out; do sleep 0.2; done
        scontrol update job=$job {'TimeLimit=2' if warning else 'EndTime=now+1'}
        while [ -n "$(squeue -h)" ]; do sleep 0.2; done"""
    in_slurm("sh", "-ec", script)
    assert ("TIME LIMIT" in Path("out").read_text()) != bool(warning)
    assert calls_of() == FIVE_CALLS and not info()["complete"]


@pytest.mark.parametrize("name, arguments", [
    ("replay-wrf", [PATTERNS / "wrf-16.a2av"]),
    ("imbalance-sweep", ["1,1.5", "1KiB..4KiB"]),
    ("compare-platforms", [PATTERNS / "wrf-16.a2av", "results/new", "results/new"]),
])
def test_a_batch_script(name, arguments):
    script = ROOT / f"scripts/slurm/{name}.sbatch"
    run_batch_job("--nodes=2", "--ntasks-per-node=1", script, *arguments)
    assert list(Path("results").glob("*/report.html")), next(Path().glob("slurm-*.out")).read_text()
    assert {tuple(json_file(path)["hosts"]) for path in Path("results").glob("**/run.json")} == {("n1", "n2")}


def test_a_placement_file_places_the_ranks():
    trace = trace_from("src,dst,bytes\n0,3,4096\n3,0,4096\n1,2,4096\n2,1,4096\n")
    a2av("place", trace, "--hosts", "n1:2,n2:2", "--format", "slurm", "-o", "hosts")
    Path("settings").write_text(f"export SLURM_HOSTFILE={Path.cwd()}/hosts SLURM_DISTRIBUTION=arbitrary\n")
    launch = ["srun", "-N", 2, "-n", 4, "--ntasks-per-node=2", "sh", "-c", "echo $SLURM_PROCID $(hostname)"]
    lines = in_slurm(A2AV, "run", "settings", "--", *launch).stdout.splitlines()
    hosts = [line.split()[1] for line in sorted(lines)]
    assert hosts == Path("hosts").read_text().split()
    assert hosts[0] == hosts[3] != hosts[1] == hosts[2]


def test_doctor():
    assert json.loads(in_slurm(A2AV, "doctor", "--json", "--", *srun()).stdout)["ok"]
    assert f"srun needs --mpi={mpi_plugin()}" in in_slurm(A2AV, "doctor", "--", *srun("--mpi=none"), status=1).stdout


def test_a_kit_runs_from_its_own_batch_script():
    members = [f"a={PATTERNS}/gpaw-4.a2av", f"b={PATTERNS}/qe-4.a2av"]
    a2av("suite", "create", "-o", "kit", *members, "--ranks", "1,2", "--ranks-per-node", 1, "--launches", 1)
    run_batch_job("kit/run.sbatch", "kit", "r")
    assert Path("r/report.html").exists(), next(Path().glob("slurm-*.out")).read_text()
    assert [(about["hosts"], about["job"]) for about in map(json_file, ["r/a/1/1/run.json", "r/b/2/1/run.json"])] == [
        (["n1"], "1"), (["n1", "n2"], "1")]
    a2av("suite", "score", "r", "r", "--suite", "kit")
