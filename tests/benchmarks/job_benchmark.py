#!/usr/bin/python3
"""The predicted whole run / the real one, between shared memory and two kinds of emulated link. It needs root."""
import json
import re
import statistics
from pathlib import Path

from application_benchmark import APPLICATIONS, NETWORKS, capture_line, capture_on, main, spread
from harness import A2AV, APPS, BUILD, NETLAB, a2av, info, mpirun, run, table

APPLICATIONS["changing"] = [APPS / "jobs", "changing", 10_800_000]


def add_links(share):
    """They need that share of the run to carry a rank's bytes. The first saves up 64 KiB while it is idle."""
    own = info("memory.a2av")
    moved = own["total_bytes"] - own["self_bytes"] + sum(each["bytes"] or 0 for each in own["rest"].values())
    rate = max(1, round(moved / 2 * 8e-6 / (share * own["run_s"])))
    for name, burst in (("saving", "64k"), ("strict", 3200)):
        NETWORKS[name] = ["env", f"NETLAB_BURST={burst}", NETLAB, 2, rate, 1], NETWORKS["netlab"][1]
    return rate


def real_run(network, name):
    """Without capture, which could change it."""
    before, launcher = NETWORKS[network]
    said = run(*before, *launcher, "env", f"LD_PRELOAD={BUILD}/lib/librun_clock.so", *APPLICATIONS[name], timeout=1800)
    return max(map(float, re.findall(r"run_clock (\S+)", said.stderr)))


def error_of(home, there, real, *flags):
    before, launcher = NETWORKS[there]
    run(*before, A2AV, "replay", f"{home}.a2av", "-o", "r", "--force", "--launches", 1, *flags, "--", *launcher)
    return error_in_result(home, "r", real)


def error_in_result(home, result, real):
    """The ratio, whether the range holds the real run, how far the range reaches, and real / captured."""
    job = json.loads(a2av("compare", f"{home}.a2av", result, "--json").stdout)["comparisons"][0]
    assert job["predicted_run_s"], job["prediction"]
    seconds, low, high = (job[f"predicted_run_s{end}"] for end in ("", "_ci_low", "_ci_high"))
    return seconds / real, low <= real <= high, (high - low) / 2 / seconds, real / job["application_run_s"]


def summary(errors):
    ratios, held, reaches, slowdowns = zip(*errors)
    return (f"{spread(ratios)}, {sum(held)} of {len(held)} within {statistics.median(reaches):.0%}, "
            f"real x{statistics.median(slowdowns):.2f}")


def links(name, runs):
    """Real runs and replays take turns."""
    errors = {way: [] for way in (("memory", "saving"), ("memory", "strict"), ("strict", "memory"))}
    rate = None
    for _ in range(runs):
        capture_on("memory", name)
        rate = rate or add_links(0.8)
        capture_on("strict", name)
        for home, there in errors:
            errors[home, there].append(error_of(home, there, real_run(there, name), "--samples", 1))
    return f"{rate} Mbit/s" + "".join(f"\n  {home} to {there}: {summary(each)}" for (home, there),
                                      each in errors.items())


def model(there, name, runs):
    """Calibrated on the two emulated hosts. Real runs there and simulations of a capture here take turns."""
    capture_on("memory", name)
    rate = add_links(0.8)
    before, launcher = NETWORKS[there]
    run(*before, A2AV, "calibrate", "-o", "hosts.yaml", "--force", "--max-time", "8s", "--", *launcher)
    errors = []
    for _ in range(runs):
        capture_on("memory", name)
        a2av("simulate", "memory.a2av", "--platform", "hosts.yaml", "--ranks-per-node", 1, "-o", "s", "--force")
        errors.append(error_in_result("memory", "s", real_run(there, name)))
    return f"{rate} Mbit/s: {summary(errors)}"


def phases(name, _runs):
    """On 16 ranks: the share of the point-to-point bytes that lie in phases."""
    if name == "openfoam":
        parts = Path("system/decomposeParDict")
        parts.write_text(parts.read_text().replace("Subdomains 2", "Subdomains 16").replace("(2 1 1)", "(4 4 1)"))
        run(*APPLICATIONS[name][:2], "decomposePar", "-force")
    run(*capture_line(name, "t.a2av"), *mpirun(16), *APPLICATIONS[name], timeout=1800)
    calls = table("calls", "t.a2av", "--traffic", "point-to-point")
    in_phases = sum(int(call["bytes"]) for call in calls if call["form"] == "point-to-point")
    return (f"{in_phases / sum(int(call['bytes']) for call in calls):.1%}, in {len(calls)} calls "
            f"of {len({call['pattern'] for call in calls})} patterns")


def excerpts(name, runs):
    """The replay gets 6 s, however long the job is."""
    capture_on("memory", name)
    add_links(0.8)
    about = info("memory.a2av")
    text = f"{about['timeline']['share_of_run']:.1%} of {about['run_s']:.0f} s was kept"
    for there in ("memory", "saving"):
        real = real_run(there, name)
        errors = [error_of("memory", there, real, "--max-time", "6s", "--seed", seed) for seed in range(runs)]
        text += f"\n  to {there}: {summary(errors)}"
    return text


if __name__ == "__main__":
    main({"links": links, "model-saving": lambda *each: model("saving", *each),
          "model-strict": lambda *each: model("strict", *each), "phases": phases, "excerpts": excerpts}, __doc__)
