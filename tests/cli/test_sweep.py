"""What a sweep concludes, on simulated platforms and on measured results whose times are known."""
import re

import pytest
from cli.test_report_content import Report, column
from edits import copy_with_times
from harness import a2av, info, replay


def sweep_with(name, seconds):
    """Three launches, in which a point takes `seconds(bytes, imbalance)`."""
    points = [(size, imbalance) for size in (1024, 4096, 65536, 262144) for imbalance in (1, 1.5)]
    a2av("sweep", "hotspot", "--ranks", 2, "--bytes", "1KiB,4KiB,64KiB,256KiB", "--imbalance", "1,1.5", "-o", "s.a2av",
         "--force")
    replay(2, "s.a2av", "--samples", 7, "-o", "measured", "--force")
    for launch, noise in enumerate((0.99, 1, 1.01), 1):
        copy_with_times("measured", f"{name}/{launch}", [seconds(*point) * noise ** point[1] for point in points])
    return name


def test_a_sweep_ends_with_what_imbalance_costs_and_where():
    limited = sweep_with("limited", lambda size, imbalance: max(1e-5, size * imbalance * 1e-9))
    conclusion = "Imbalance 1.5 takes 1.5 times as long from 64.0 KiB, and costs next to nothing up to 4.00 KiB."
    assert conclusion in a2av("info", limited).stdout.splitlines()
    report = Report("s.a2av", limited)
    assert report.opening == conclusion and "Measure it" not in report.answer
    assert report.picture["title"] == "Slowdown against imbalance"
    assert column(report.picture, "slowdown") == pytest.approx([1, 1, 1, 1, 1, 1.5, 1, 1.5, 1, 1.5], rel=0.001)
    assert column(report.picture, "curve")[-1] == "bound"

    free = sweep_with("free", lambda size, _: size * 1e-9)
    assert Report(free).opening == "Imbalance 1.5 costs next to nothing up to 256 KiB."
    for sides in ((free, limited), (limited, free)):
        verdict = "limited suffers more from imbalance 1.5: on average over the sizes, it takes 1.22 times as long"
        assert Report(*sides).opening.startswith(verdict) and verdict in a2av("compare", *sides).stdout
    assert Report(limited, sweep_with("twin", lambda size, imbalance: max(2e-5, size * imbalance * 2e-9))
                  ).opening.startswith("Both suffer alike")


def test_the_usual_sweep_needs_only_its_ranks_and_every_curve_is_drawn():
    a2av("sweep", "hotspot", "--ranks", 16, "-o", "s.a2av")
    assert len(info("s.a2av")["patterns"]) == 11 * 4
    printed = a2av("simulate", "s.a2av", "--ranks-per-node", 1, "-o", "r").stdout.splitlines()
    assert re.match(r"In the model, imbalance 8 takes .* times as long from", printed[-2])
    picture = Report("r").picture
    assert len(set(column(picture, "curve"))) == 11 + 1 and "logarithmic" not in picture["drawings"][-1]["svg"]
