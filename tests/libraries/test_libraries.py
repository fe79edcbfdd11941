"""This build under other MPI libraries of its family, which scripts/install-mpi-libraries brings."""
import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from expected import FORMS, call, in_any_order
from harness import (A2AV, APPS, NETLAB, PATTERNS, REPLAY, ROOT, a2av, calls_of, info, is_open_mpi, json_file,
                     need_namespaces, run, said, table, trace_from, with_exchange)
from mpi.test_exchange_preload import MEANS


@dataclass
class Library:
    prefix: Path
    launcher: list
    env: dict

    def mpirun(self, ranks):
        return [*self.launcher, "-np", ranks]

    def capture(self, ranks, *command, flags=()):
        result = a2av("capture", "-o", "t.a2av", "--strict", *flags, "--", *self.mpirun(ranks), *command, env=self.env)
        assert not said(result, "warning")
        return result

    def compile(self, source, standard_abi=False):
        flags = ["-DMPI_ABI", "-lmpi_abi"] if standard_abi else ["-lmpi"]
        headers = ROOT / "build/mpi/mpich5" if self.prefix.name == "intel" else self.prefix
        run("g++", "-std=c++20", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", f"-I{ROOT}", f"-I{headers}/include",
            ROOT / f"tests/apps/{source}.cpp", "-o", source, f"-L{self.prefix}/lib", *flags,
            "-Wl,--allow-shlib-undefined")
        return f"./{source}"


def library(name):
    prefix = ROOT / "build/mpi" / name
    if (name == "openmpi5") != is_open_mpi():
        pytest.skip("it is of the other family")
    if not (prefix / "installed").exists():
        pytest.skip("run scripts/install-mpi-libraries")
    # Debian gives MPICH's library another name.
    Path("alias").mkdir()
    Path("alias/libmpich.so.12").symlink_to(prefix / "lib/libmpi.so")
    env = {"LD_LIBRARY_PATH": f"{Path.cwd()}/alias:{prefix}/lib", "I_MPI_FABRICS": "shm", "I_MPI_ROOT": prefix,
           "OMPI_MCA_btl": "self,sm", "OMPI_MCA_mpi_yield_when_idle": 1, "FI_PROVIDER": "tcp"}
    return Library(prefix, [prefix / "bin/mpiexec", *(["--oversubscribe"] if is_open_mpi() else [])], env)


ALL = ["openmpi5", "mpich5", "mvapich", "intel"]


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("scenario", ["communicators", "nonblocking", "family"])
def test_capture(name, scenario):
    assert library(name).capture(4, APPS / "forms", scenario, flags=["--collectives"]).stdout == "done\n"
    assert calls_of() == FORMS[scenario]


@pytest.mark.parametrize("name, calls_itself", zip(ALL, ["Open MPI v5", "MPICH Version: 5", "MVAPICH", "Intel"]))
def test_replay_and_doctor(name, calls_itself):
    mpi = library(name)
    flags = ["--rescale", "--samples", 2, "--exchange", "alltoallv,sparse,neighbor", "-o", "r"]
    result = run(*mpi.mpirun(2), REPLAY, PATTERNS / "wrf-16.a2av", *flags, env=mpi.env)
    assert "every received byte of every pattern was right" in result.stdout
    assert calls_itself in json_file("r/run.json")["mpi"]["library"]
    assert json.loads(run(A2AV, "doctor", "--json", "--", *mpi.mpirun(2), env=mpi.env).stdout)["ok"]


@pytest.mark.parametrize("name", ALL)
def test_the_preloaded_exchange(name):
    mpi = library(name)
    for exchange in ("sparse", "ialltoallv"):
        result = run(*mpi.mpirun(4), *with_exchange(exchange), APPS / "substituted", "means", env=mpi.env)
        assert result.stdout == MEANS[exchange]


UCX = {"OMPI_MCA_pml": "ucx", "OMPI_MCA_pml_ucx_tls": "any", "OMPI_MCA_pml_ucx_devices": "any"}


@pytest.mark.parametrize("name, env, its_own", [
    ("openmpi5", {}, "OMPI_MCA_btl_sm_eager_limit"),
    ("openmpi5", UCX, "UCX_RNDV_THRESH"),
    ("mpich5", {}, "MPIR_CVAR_CH4_CMA_ENABLE"),
    ("mvapich", {}, "MPIR_CVAR_ALLTOALLV_INTRA_ALGORITHM"),
    ("intel", {}, "I_MPI_SHM_EAGER_THRESHOLD"),
])
@pytest.mark.timed
def test_each_candidate_of_tune_takes_effect(name, env, its_own):
    mpi = library(name)
    trace = trace_from("0,20000\n100000,0\n")
    result = a2av("tune", trace, "-o", "s", "--max-time", "14s", "--json", "--", *mpi.mpirun(2), env={**mpi.env, **env},
                  status=None)
    candidates = json.loads(result.stdout)["candidates"]
    assert result.returncode in (0, 4) and any(its_own in each["settings"] for each in candidates)
    assert any(each["read_back"] for each in candidates)
    assert [each for each in candidates if each["failure"]] == [] and "vader" not in result.stdout
    assert ("_btl_" in result.stdout, "UCX_" in result.stdout) == (name == "openmpi5" and not env, bool(env))


def test_the_component_that_takes_the_call_is_recorded():
    mpi = library("openmpi5")
    launch = [*mpi.mpirun(2), REPLAY, trace_from("0,64\n64,0\n"), "--samples", 1, "--force", "-o", "r"]
    with_ucc = {**UCX, "OMPI_MCA_coll_ucc_enable": 1, "OMPI_MCA_coll_ucc_priority": 100}
    for env, component, transport in [({}, "tuned", "ob1"), ({"OMPI_MCA_coll": "^tuned"}, "basic", "ob1"),
                                      (with_ucc, "ucc", "ucx")]:
        run(*launch, env={**mpi.env, **env})
        about = json_file("r/run.json")["mpi"]
        assert (about["alltoallv_component"], about["transport"]) == (component, transport)
    assert "ucc takes the call" in run(*launch, "--exchange", "ompi-linear", env={**mpi.env, **with_ucc},
                                       status=1).stderr


@pytest.mark.parametrize("name, variable, form", [("openmpi5", "A2AV_RANKFILE", "openmpi"),
                                                  ("mpich5", "HYDRA_HOST_FILE", "slurm"),
                                                  ("intel", "A2AV_MACHINEFILE", "slurm")])
def test_a_placement_in_the_settings_places_the_ranks(name, variable, form):
    need_namespaces()
    mpi = library(name)
    trace = trace_from("src,dst,bytes\n0,3,4096\n1,2,4096\n")
    a2av("place", trace, "--hosts", "node0:2,node1:2", "--format", form, "-o", "hosts")
    Path("settings").write_text(f"export {variable}={Path.cwd()}/hosts\n")
    intel = ("export I_MPI_HYDRA_BOOTSTRAP=rsh I_MPI_HYDRA_BOOTSTRAP_EXEC=$HYDRA_LAUNCHER_EXEC I_MPI_FABRICS=ofi; "
             'exec "$@"')
    exported = ["-x", "LD_LIBRARY_PATH"] if is_open_mpi() else []
    run(NETLAB, 2, 1000, 2, "sh", "-c", intel, "-", A2AV, "run", "settings", "--", *mpi.mpirun(4), *exported, REPLAY,
        trace, "--samples", 1, "-o", "r", env=mpi.env, timeout=60)
    hosts = [process["host"] for process in json_file("r/run.json")["binding"]]
    assert hosts[0] == hosts[3] != hosts[1] == hosts[2]


@pytest.mark.parametrize("name", ALL)
def test_a_rank_without_the_preload_is_named(name):
    mpi = library(name)
    hide = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 1 ] && unset LD_PRELOAD; exec "$@"'
    result = a2av("capture", "-o", "t.a2av", "--", *mpi.mpirun(2), "sh", "-c", hide, "-", APPS / "mishaps", "calls", 1,
                  env=mpi.env, timeout=30)
    assert result.stdout == "done\n" and "lacks the preload" in result.stderr and "rank 1 left no log" in result.stderr


@pytest.mark.parametrize("name", ["openmpi5", "mpich5"])
def test_mpi4py_4(name):
    mpi = library(name)
    assert mpi.capture(4, mpi.prefix / "bin/python", ROOT / "tests/apps/with_mpi4py.py").stdout == "done\n"
    wide = "" if is_open_mpi() else "_c"
    assert calls_of() == [call(0, form=f"MPI_Alltoallv{wide}"), call(1, form=f"MPI_Ialltoallv{wide}")]


@pytest.mark.parametrize("name", ["openmpi5", "mpich5"])
def test_sessions(name):
    mpi = library(name)
    program = mpi.compile("sessions")
    for scenario in ("overlapping", "in_turn", "before_init", "after_init"):
        mpi.capture(2, program, scenario, flags=["--force"])
        second = [0, 1] if "init" in scenario else [1, 0]
        assert calls_of() == [call(0, [1, 0]), call(1, second), call(2, [1, 0])], scenario
        assert info()["complete"]


def test_a_call_ends_when_get_status_finds_it_complete():
    mpi = library("mpich5")
    mpi.capture(2, mpi.compile("sessions"), "statuses")
    assert calls_of() == [call(tag, [0, 1], "MPI_Ialltoallv") for tag in range(3)]
    assert max(float(row["exit_s"]) - float(row["enter_s"]) for row in table("timings")) < 0.4  # the Wait is 0.5 s on


@pytest.mark.parametrize("name", ["mpich5", "intel"])
def test_the_standard_abi(name):
    mpi = library(name)
    program = mpi.compile("forms", standard_abi=True)
    for scenario in ("in_place", "communicators", "inter", "nonblocking", "threads", "persistent", "large_count",
                     "family"):
        assert mpi.capture(4, program, scenario, flags=["--collectives", "--force"]).stdout == "done\n"
        assert in_any_order(calls_of()) == in_any_order(FORMS[scenario]), scenario
    for scenario in ("datatypes", "communicators", "large_count"):
        result = run(*mpi.mpirun(4), *with_exchange("sparse"), program, scenario, env=mpi.env)
        assert result.stdout == "done\n" and not said(result, "warning")


def test_our_declarations_of_the_standard_abi_are_the_librarys():
    theirs = library("mpich5").prefix / "include"
    ours = ROOT / "core/preload/standard_abi"
    text = (ours / "mpi.h").read_text()
    prints = "".join(f'printf("{name} %ld\\n", (long){name});' for name in re.findall(r"#define (\w+)", text))
    # A function that is declared twice, differently, does not compile.
    declarations = text[text.index("extern"):]
    Path("main.cpp").write_text(f'#include <mpi.h>\n#include <stdio.h>\n{declarations}int main() {{ {prints} }}')
    outputs = []
    for folder in (ours, theirs):
        run("g++", "-DMPI_ABI", f"-I{folder}", "main.cpp")
        outputs.append(run("./a.out").stdout)
    assert outputs[0] == outputs[1] and "MPI_COMM_WORLD 257" in outputs[0]


def test_each_function_of_the_rest_has_the_librarys_arguments():
    Path("list.h").write_text(f'#include "{ROOT}/capture/wrappers/rest_functions.hpp"\n'
                              "#define ROW(name, count, shape) name: count: shape;\nA2AV_REST_FUNCTIONS(ROW)")
    rows = re.findall(r"(MPI_\w+): (\d+): ([^;]*);", run("cpp", "-P", "list.h").stdout)
    include = library("mpich5").prefix / "include"
    header = run("cpp", "-P", f"-I{include}", include / "mpi.h").stdout
    assert len(rows) > 230
    for name, count, shape in rows:
        arguments = re.search(rf"int {name}\(([^)]*)\)", header)[1].split(",")
        assert len([each for each in arguments if each != "void"]) == int(count), name
        places = {}
        shape = re.sub(r"(standard|buffered|synchronous)_send", "sends(1, 3, 5)", shape)
        if found := re.search(r"sends\((\d+), (\d+), (\d+)", shape):
            places = {found[1]: "count", int(found[1]) + 1: "MPI_Datatype", found[2]: "dest", int(found[2]) + 1: "tag",
                      found[3]: "MPI_Comm"}
        if found := re.search(r"among\(\w+, (\d+)", shape):
            places = {found[1]: "MPI_Comm", **({int(found[1]) - 1: "root"} if "rooted" in shape else {})}
        if found := re.search(r"block\((\d+)\)|blocks\((\d+), (\d+)", shape):
            places |= {found[1] or found[2]: "count" if found[1] else "counts[]",
                       found[3] or int(found[1]) + 1: "MPI_Datatype"}
        if found := re.search(r"receiving\((\d+)(?:, (\d+))?", shape.replace("probes_for(", "receiving(0")):
            places |= {found[1]: "source", int(found[1]) + 1: "tag", int(found[1]) + 2: "MPI_Comm", -1: "MPI_Status"}
            if found[2]:
                places |= {found[2]: "buf", int(found[2]) + 1: "count", int(found[2]) + 2: "MPI_Datatype"}
        for word, place in re.findall(r"(polling|of_message)\((\d+)", shape):
            places[place] = "flag" if word == "polling" else "MPI_Message"
        if re.search("started|persistent|partitioned", shape):
            places[-1] = "MPI_Request"
        assert all(word in arguments[int(place)] for place, word in places.items()), name


def test_intels_benchmark_has_the_counts_that_it_states():
    mpi = library("intel")
    result = mpi.capture(2, mpi.prefix / "bin/IMB-MPI1", "Alltoallv", "-msglog", "6:8", "-iter", 10)
    stated = re.findall(r"^ +(\d+) +10 ", result.stdout, re.M)
    assert stated == ["0", "64", "128", "256"]
    sizes = [set(cells.values()) for _, _, cells in calls_of() if len(cells) == 4]
    assert set().union(*sizes) == {64, 128, 256}
    assert all(sizes.count({size}) >= 10 for size in (64, 128, 256))
