"""The neighbourhood collectives are counted, recorded on request, and replayed as what they were."""
from collections import Counter

import pytest
from expected import WORLD, call, elements
from harness import APPS, REPLAY, a2av, calls_of, capture, info, launcher_version, replay, said


def both_ways(*pairs):
    return [*pairs, *((dst, src) for src, dst in pairs)]


GRID = both_ways((0, 1), (0, 2), (1, 3), (2, 3))
EDGES = {
    "grid": GRID,
    "ring": both_ways((0, 1), (1, 2), (2, 3), (3, 0)),
    "torus": GRID * 2,
    "star": both_ways((0, 1), (0, 2), (0, 3)),
    "directed": [(0, 2), (0, 1), (1, 1), (2, 1)],
    "repeated": [(0, 1), (0, 3), (0, 1), (1, 2), (2, 0)],
}


def expected(topology, uniform="alltoall", replayed=False):
    # MPICH 4.0 gets MPI_Neighbor_alltoallw wrong on a directed graph, except in its large-count form.
    large = " 4.0." in launcher_version() and (replayed or topology in ("directed", "repeated"))

    def cells(tag, count=elements):
        sizes = {pair: 4 * times * count(*pair, tag) for pair, times in Counter(EDGES[topology]).items()}
        return {pair: size for pair, size in sizes.items() if size}

    calls = [
        (form.format(name) + "_c" * (large and name == "alltoallw"), WORLD, matrix)
        for name, matrix in (("alltoallv", cells(0)), ("alltoallw", cells(1)), (uniform, cells(2, lambda *_: 3)))
        for form in ("MPI_Neighbor_{}", "MPI_Ineighbor_{}", "MPI_Neighbor_{}_init")
    ]
    return calls + [("MPI_Ineighbor_alltoallv", WORLD, cells(tag)) for tag in (3, 4)] + [call(5)]


@pytest.mark.parametrize("topology", EDGES)
def test_capture_replay_and_capture_again(topology):
    result = capture(4, APPS / "neighbors", topology, flags=["--collectives"])
    assert result.stdout == "done\n"
    assert calls_of() == expected(topology)
    merged = ["repeated neighbour" in warning for warning in said(result, "warning")]
    assert merged == ([True] if topology in ("torus", "repeated") else [])

    # One checking pass and one timed pass.
    flags = ["--mode", "trace", "--samples", 1, "--sync", "barrier", "-o", "result"]
    result = capture(4, REPLAY, "t.a2av", *flags, flags=["--collectives"], output="again.a2av")
    assert "every received byte of every pattern was right" in result.stdout
    assert ("MPI_Neighbor_alltoallv stands in" in result.stdout + result.stderr) == (topology == "repeated")
    assert "packed" not in result.stdout + result.stderr
    uniform = "alltoallv" if topology == "repeated" else "alltoall"
    assert calls_of("again.a2av") == expected(topology, uniform, replayed=True) * 4


def test_they_are_only_counted_by_default():
    assert capture(4, APPS / "neighbors", "grid").stdout == "done\n"
    assert calls_of() == [call(5)]
    counted = {row["function"]: row["calls"] for row in info()["other_collectives"]}
    assert counted == Counter(form for form, _, _ in expected("grid")[:-1])


def test_variants_and_other_exchanges_move_the_same_bytes():
    capture(4, APPS / "neighbors", "directed", flags=["--collectives"])
    result = replay(4, "t.a2av", "--samples", 1, "--exchange", "alltoallv,ialltoallv,sparse,neighbor")
    assert "every received byte of every pattern was right" in result.stdout
    a2av("derive", "t.a2av", "--scale-bytes", 100, "-o", "larger.a2av")
    for ranks, flags in ((3, ["--ranks", 3]), (4, ["--imbalance", 1.5])):
        a2av("derive", "larger.a2av", *flags, "-o", "variant.a2av", "--force")
        assert "every received byte" in replay(ranks, "variant.a2av", "--samples", 1).stdout
