"""With liba2av_exchange.so, a program gets the same bytes and return codes as without. Each checks its own buffers."""
import os
import sys

import pytest
from expected import FORMS, call, in_any_order
from harness import (APPS, EXCHANGE_LIBRARY, ROOT, calls_of, capture, is_debian_open_mpi, is_open_mpi, mpirun, run,
                     said, with_exchange)

SUBSTITUTED = APPS / "substituted"
MEANS = {
    "alltoallv": "0 isends, 0 at once, 0 ialltoallvs\ndone\n",
    "sparse": "5 isends, 3 at once, 0 ialltoallvs\ndone\n",
    "pairwise": "5 isends, 1 at once, 0 ialltoallvs\ndone\n",
    "window-2": "5 isends, 2 at once, 0 ialltoallvs\ndone\n",
    "ialltoallv": "0 isends, 0 at once, 2 ialltoallvs\ndone\n",
}
each_exchange = pytest.mark.parametrize("exchange", ["sparse", "window-2", "pairwise", "ialltoallv"])
ON_RANK_1 = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 1 ] && %s; exec "$@"'


def output_with(exchange, *command, ranks=4):
    result = run(*mpirun(ranks), *with_exchange(exchange), *command)
    assert not said(result, "warning") and os.listdir() == []
    return result.stdout


@pytest.mark.parametrize("exchange", [*MEANS, "Sparse"])
def test_the_call_is_carried_out_as_asked(exchange):
    assert output_with(exchange, SUBSTITUTED, "means") == MEANS[exchange.lower()]


@each_exchange
@pytest.mark.parametrize("scenario", FORMS)
def test_every_form(exchange, scenario):
    if scenario == "large_count" and is_open_mpi():
        pytest.skip("Open MPI has no large-count forms")
    assert output_with(exchange, APPS / "forms", scenario) == "done\n"


@each_exchange
def test_fortran_and_python(exchange):
    python = [[sys.executable, ROOT / "tests/apps/with_mpi4py.py"]] if is_debian_open_mpi() else []
    for command in [[APPS / "mpif_h"], [APPS / "use_mpi"], [APPS / "use_mpi_f08"], *python]:
        assert output_with(exchange, *command) == "done\n"


@each_exchange
def test_the_applications_messages_attributes_and_communicators_are_its_own(exchange):
    scenarios = ["wildcard", "empty_datatype", "many_communicators", "attributes"]
    assert output_with(exchange, SUBSTITUTED, *scenarios, ranks=2) == "done\n"


@each_exchange
def test_mistakes_are_reported_as_by_the_library(exchange):
    plain = run(*mpirun(2), SUBSTITUTED, "mistakes").stdout
    assert "handled 5" in plain and output_with(exchange, SUBSTITUTED, "mistakes", ranks=2) == plain
    for way in ("throw", "longjmp"):
        assert output_with(exchange, APPS / "escapes", way, "call", ranks=2) == "done\n"


@pytest.mark.parametrize("change, reason", [
    ("unset LD_PRELOAD", "rank 1 lacks liba2av_exchange.so"),
    ("export A2AV_EXCHANGE_DIR=/dev/null/folder", "rank 1 lacks liba2av_exchange.so, or does not share"),
    ("export A2AV_EXCHANGE=pairwise", "the ranks differ"),
    ("unset A2AV_EXCHANGE", "the ranks differ"),
])
def test_all_ranks_decide_alike(change, reason):
    result = run(*mpirun(4), *with_exchange("sparse"), "sh", "-c", ON_RANK_1 % change, "-", SUBSTITUTED, "means")
    assert result.stdout == MEANS["alltoallv"]
    assert [reason in warning for warning in said(result, "warning")] == [True]


def test_an_exchange_that_needs_the_others_counts_is_declined():
    result = run(*mpirun(4), *with_exchange("bruck"), SUBSTITUTED, "means")
    assert result.stdout == MEANS["alltoallv"] and "'bruck', and not sparse" in result.stderr


@each_exchange
def test_capture_sees_the_applications_calls_and_not_the_exchanges(exchange):
    assert capture(4, *with_exchange(exchange), SUBSTITUTED, "means").stdout == MEANS[exchange]
    assert calls_of() == [call(0), call(2)]
    for scenario in ("communicators", "threads"):
        capture(4, *with_exchange(exchange), APPS / "forms", scenario, flags=["--force"])
        assert in_any_order(calls_of()) == in_any_order(FORMS[scenario])


def test_another_tool_before_it_sees_the_calls():
    preload = f"LD_PRELOAD={APPS}/libother_tool.so:{EXCHANGE_LIBRARY}"
    result = run(*mpirun(4), "env", preload, "A2AV_EXCHANGE=sparse", SUBSTITUTED, "means")
    assert result.stdout == MEANS["sparse"].replace("done", "the other tool saw 2 calls\ndone")


@pytest.mark.parametrize("program", ["probing", "libprobing_module.so"])
def test_a_program_finds_only_the_functions_that_its_mpi_has(program):
    command = [*([APPS / "load_locally"] if program.endswith(".so") else []), APPS / program, "MPI_Alltoallv_c",
               "PMPI_Alltoallv_c", "MPI_Alltoallv"]
    plain = run(*mpirun(2), *command).stdout
    assert output_with("sparse", *command, ranks=2) == plain
    assert capture(2, *with_exchange("sparse"), *command).stdout == plain
