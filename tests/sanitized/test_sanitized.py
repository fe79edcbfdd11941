"""The preload, the hooks and the replay's runner, in a build with A2AV_SANITIZE_MPI. A finding ends the rank."""
import pytest
from expected import FORMS, call, in_any_order
from harness import APPS, CAPTURE_LIBRARY, REPLAY, a2av, calls_of, mpirun, run, with_exchange

SANITIZERS = {
    "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",  # MPI leaks, and the recorder lives until the end
    # Open MPI is not instrumented, so its own copying and locking look like races.
    "TSAN_OPTIONS": "halt_on_error=1:ignore_interceptors_accesses=1:detect_deadlocks=0",
}


def captured(ranks, *command):
    """Only the ranks get the preload, since a sanitizer cannot start in the launcher."""
    settings = [f"LD_PRELOAD={CAPTURE_LIBRARY}", "A2AV_OUTPUT=logs", "A2AV_COLLECTIVES=1", "A2AV_SYNC_CLOCKS=1"]
    result = run(*mpirun(ranks), "env", *settings, *command, env=SANITIZERS)
    a2av("import", "logs", "-o", "t.a2av")
    return result


def test_the_build_is_instrumented():
    for binary in (CAPTURE_LIBRARY, CAPTURE_LIBRARY.parent / "a2av/liba2av_recorder_openmpi.so", REPLAY):
        assert any(name in run("nm", "-Du", binary).stdout for name in ("__asan_report", "__tsan_read"))


@pytest.mark.parametrize("scenario", [name for name in FORMS if name != "large_count"])
def test_capture_then_replay(scenario):
    captured(4, APPS / "forms", scenario)
    assert in_any_order(calls_of()) == in_any_order(FORMS[scenario])
    result = run(*mpirun(4), REPLAY, "t.a2av", "--mode", "trace", "--samples", 2, "--buffers", "rewritten",
                 env=SANITIZERS)
    assert "every received byte of every pattern was right" in result.stdout


def test_every_exchange():
    captured(4, APPS / "forms", "communicators")
    exchanges = "alltoallv,ialltoallv,sparse,pairwise,bruck,node,two-level,neighbor,ompi-linear"
    result = run(*mpirun(4), REPLAY, "t.a2av", "--samples", 1, "--exchange", exchanges, "--buffers", "reused,fresh",
                 env=SANITIZERS)
    assert "every received byte of every pattern was right" in result.stdout


@pytest.mark.parametrize("way", ["throw", "longjmp"])
def test_leaving_a_call(way):
    captured(2, APPS / "escapes", way, "call")
    assert calls_of() == [call(tag, [0, 1]) for tag in range(13)]


def test_symbols_that_are_bound_in_a_module():
    result = captured(2, APPS / "load_locally", APPS / "libprobing_module.so", "MPI_Wait", "MPI_Alltoallv_c")
    assert result.stdout == "weak 0 0 0, dlsym 10\n"


@pytest.mark.parametrize("exchange", ["sparse", "pairwise"])
@pytest.mark.parametrize("scenario", ["datatypes", "communicators", "threads"])
def test_the_preloaded_exchange(exchange, scenario):
    assert run(*mpirun(4), *with_exchange(exchange), APPS / "forms", scenario, env=SANITIZERS).stdout == "done\n"
