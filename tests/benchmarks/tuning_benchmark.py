#!/usr/bin/python3
"""From capture to confirmation, on real applications. `nothing` and `late` need root."""
import argparse
import json
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from application_benchmark import APPLICATIONS, NETWORKS, add_applications, capture_on, each_application, spread
from awake import cores_awake

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from harness import A2AV, MPIEXEC, NETLAB, PATTERNS, ROOT, a2av, mpirun, run, trace_from, with_exchange  # noqa: E402


def tune(trace, launcher, limit, before=()):
    began = time.monotonic()
    result = run(*before, A2AV, "tune", trace, "-o", "settings", "--force", "--max-time", limit, "--json", "--",
                 *launcher, timeout=900)
    return json.loads(result.stdout), time.monotonic() - began


def interval(figures, value, low, high):
    return "{:.2f} ({:.2f} to {:.2f})".format(*(figures[key] for key in (value, low, high)))


def applications(options):
    for name in each_application(options):
        capture_on("memory", name)
        tuned, seconds = tune("memory.a2av", mpirun(2), "60s")
        print(f"{name}: in {seconds:.0f} s, {tuned['settings'] or 'nothing'}", flush=True)
        if tuned["settings"]:
            command = ["run", "settings", "--confirm", options.confirm, "--json", "--", *mpirun(2), *APPLICATIONS[name]]
            real = json.loads(a2av(*command, timeout=3600).stdout)
            transfer, whole = (interval(real, key, f"{key}_ci_low", f"{key}_ci_high")
                               for key in ("transfer_ratio", "run_ratio"))
            print(f"  transfer: predicted {interval(tuned, 'predicted_ratio', 'ci_low', 'ci_high')}, confirmed "
                  f"{transfer}; run: predicted {tuned['predicted_run_ratio']:.2f}, confirmed {whole}", flush=True)


def nothing(options):
    """One message each way, whose time is that of an emulated link."""
    trace = trace_from("0,1048576\n1048576,0\n")
    before, launcher = NETWORKS["netlab"]
    found = [tune(trace, launcher, options.limit, before)[0]["settings"] for _ in range(10)]
    print(f"{found.count({})} of 10 runs set nothing", *filter(None, found))


def late(_):
    """WRF's matrices on four emulated hosts, with rank 5 50 ms late for each call."""
    Path("messages.csv").write_text(a2av("export", PATTERNS / "wrf-16.a2av", "--table", "messages").stdout)
    program = [sys.executable, ROOT / "tests/apps/late-rank.py", "messages.csv", 5, 0.05]
    seconds = [[float(run(NETLAB, 4, 1000, 4, MPIEXEC, "-np", 16, *preload, *program).stdout)
                for preload in ([], with_exchange("sparse"))] for _ in range(3)]
    own, sparse = zip(*seconds)
    print(f"the other ranks' time: {spread(own)} s, with sparse {spread(sparse)} s; "
          f"ratio {spread([b / a for a, b in seconds])}")


def main():
    benchmarks = {each.__name__: each for each in (applications, nothing, late)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", nargs="+", choices=benchmarks)
    add_applications(parser, ["lammps", "qe", "gpaw", "fft", "ectrans"])
    parser.add_argument("--confirm", type=int, default=5, help="runs of an application with the settings, and without")
    parser.add_argument("--limit", default="60s", help="of each search in `nothing`")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_STACK, 2 * resource.getrlimit(resource.RLIMIT_STACK)[1:])
    for name in options.benchmark:
        with tempfile.TemporaryDirectory() as folder, cores_awake():
            os.chdir(folder)
            benchmarks[name](options)


if __name__ == "__main__":
    main()
