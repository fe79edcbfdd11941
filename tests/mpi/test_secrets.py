"""A secret in the environment or on a launch line reaches no output."""
import json
import shutil
from pathlib import Path

from harness import APPS, MPIEXEC, PATTERNS, REPLAY, ROOT, a2av, info, is_open_mpi, json_file, run, with_few_samples

SECRET = "hf_Zq8swordfish41"
ENVIRONMENT = {name: SECRET for name in ("HF_TOKEN", "FI_OPX_AUTH_KEY", "UCX_OF_OUR_SITE", "I_MPI_SITE", "MPICH_NOTE")}


def launcher(ranks, program=MPIEXEC):
    passed = ["-x", f"TOKEN={SECRET}", "--mca", "site_note", SECRET] if is_open_mpi() else ["-genv", "TOKEN", SECRET]
    return ["env", f"OTHER={SECRET}", program, *passed, "-np", ranks]


def test_no_command_writes_it():
    quick = with_few_samples(MPIEXEC)
    application = [APPS / "hazards", "halos", 1000, f"--token={SECRET}", "--password", SECRET, f"-p{SECRET}"]
    commands = [
        ["capture", "-o", "t.a2av", "--keep-logs", "--", *launcher(2), *application],
        ["import", "t.a2av.logs", "-o", "again.a2av"],
        ["doctor", "--", *launcher(2)],
        ["replay", "t.a2av", "--samples", 2, "--launches", 2, "-o", "nights/1", "--", *launcher(2)],
        ["replay", "t.a2av", "--samples", 2, "--launches", 2, "-o", "nights/1", "--", *launcher(2), "-x", "MORE"],
        ["suite", "create", "-o", "kit", "one=t.a2av"],
        ["suite", "run", "kit", "-o", "suite", "--ranks", 2, "--launches", 1, "--", *launcher("{ranks}", quick)],
        ["suite", "score", "suite", "suite"],
        ["tune", "t.a2av", "-o", "settings", "--max-time", "12s", "--", *launcher(2)],
        ["run", "settings", "--confirm", 1, "--", *launcher(2), *application],
        ["calibrate", "-o", "platform", "--", *launcher(2, quick)],
        ["generate", "uniform", "--ranks", 2, "-o", "g.a2av"],
        ["derive", "t.a2av", "--transpose", "-o", "d.a2av"],
        ["sweep", "t.a2av", "--scale-bytes", "1,2", "-o", "s.a2av"],
        ["simulate", "t.a2av", "-o", "simulated"],
        ["place", "t.a2av", "--ranks-per-node", 1],
        ["heatmap", "t.a2av"],
        ["compare", "nights/1", "simulated", "--application", "t.a2av"],
        ["trend", "nights"],
        ["export", "nights/1/1", "--format", "gbench"],
        *(["info", source, *form] for source in ("t.a2av", "nights/1", "suite") for form in ([], ["--json"])),
        ["report", "t.a2av", "nights/1", "suite", "settings", "-o", "page.html"]]
    listed = {line.split()[0] for line in a2av("--help").stdout.splitlines() if line.startswith("  ")}
    assert {command[0] for command in commands} >= listed & {path.stem for path in (ROOT / "tools/cli").iterdir()}
    for command in commands:
        result = a2av(*command, env=ENVIRONMENT, status=None)
        assert SECRET not in result.stdout + result.stderr, command
        assert result.returncode in (0, 4) or command[-1] == "MORE", result.stderr
    run(*launcher(2), REPLAY, "t.a2av", "--samples", 1, "--values", "values", "-o", "one", env=ENVIRONMENT)
    for path in Path().rglob("*"):
        assert not path.is_file() or SECRET.encode() not in path.read_bytes(), path
    assert info()["provenance"]["command"].startswith(f"{APPS}/hazards halos 1000 --token=hidden:")


def test_a_tuning_setting_is_kept_and_any_other_is_seen_to_differ():
    for name, key in (("a", SECRET), ("b", SECRET + "2")):
        run(*launcher(2), REPLAY, PATTERNS / "fft-2.a2av", "--samples", 1, "-o", name,
            env={"FI_OPX_AUTH_KEY": key, "UCX_RNDV_THRESH": 8192})
    assert json_file("a/run.json")["mpi"]["tuning"]["UCX_RNDV_THRESH"] == "8192"

    def differences(*sides):
        return [each["what"] for each in json.loads(a2av("compare", *sides,
                                                         "--json").stdout)["comparisons"][0]["differences"]]

    assert "FI_OPX_AUTH_KEY" in differences("a", "b")
    shutil.copytree("a", "earlier")
    earlier = json_file("earlier/run.json")
    earlier["mpi"]["tuning"]["FI_OPX_AUTH_KEY"] = SECRET
    Path("earlier/run.json").write_text(json.dumps(earlier))
    assert not differences("a", "earlier") and SECRET not in a2av("info", "earlier").stdout
