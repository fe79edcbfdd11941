"""The manual's commands, as they are typed there, but for their time limits.

A block marked `shell` needs a cluster, and is not run.
"""
import os
import re
from pathlib import Path

import pytest
from harness import BUILD, MPIEXEC, PATTERNS, ROOT, is_debian_open_mpi, json_file, run, with_few_samples

PATH = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), ROOT / "patterns/README.md", ROOT / "results/README.md"]


@pytest.mark.parametrize("guide", sorted(ROOT.glob("docs/guides/*.md")), ids=lambda path: path.stem)
def test_a_guide_runs_and_ends_with_a_report(guide):
    if "lmp " in guide.read_text() and not is_debian_open_mpi():
        pytest.skip("LAMMPS is linked to Debian's Open MPI")
    script = "\n".join(re.findall(r"```sh\n(.*?)```", guide.read_text(), re.S))
    script = script.replace("a2av replay", "a2av replay --launches 2")
    script = re.sub(r"(LIMIT=|--max-time )\d+\w+", r"\g<1>4min", script)
    path = f"{with_few_samples('mpirun').parent}:{PATH['PATH']}"
    run("bash", "-euo", "pipefail", "-c", script, env={"PATH": path}, timeout=600)
    assert list(Path().glob("*.html"))


def test_the_uses_in_the_readme_run():
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text().split("## Three uses")[1], re.S)
    assert [len(block.splitlines()) for block in blocks] == [1, 3, 2, 3]
    Path("build/demo").mkdir(parents=True)
    Path("build/demo/nest").write_text(f"#!/bin/sh\nexec {BUILD}/apps/nest 5\n")
    Path("build/demo/nest").chmod(0o755)
    script = "".join(blocks).replace("a2av replay", "a2av replay --launches 1")
    run("bash", "-euo", "pipefail", "-c", script, env={"PATH": f"{with_few_samples('mpirun').parent}:{PATH['PATH']}"})
    assert sorted(path.name for path in Path().glob("*.html")) == ["job.html", "sweep.html"]


@pytest.mark.parametrize(
    "name, arguments",
    [
        ("replay-wrf", []),
        ("imbalance-sweep", ["1,1.5", "1KiB..4KiB"]),
        ("compare-platforms", [PATTERNS / "wrf-16.a2av", "results/new", "results/new"]),
    ],
)
def test_a_batch_script_runs_under_mpirun(name, arguments):
    job = {"SLURM_JOB_ID": 7, "SLURM_NTASKS": 2, "LAUNCH": f"{with_few_samples(MPIEXEC)} -np 2"}
    run(ROOT / f"scripts/slurm/{name}.sbatch", *arguments, env={**PATH, **job})
    assert list(Path("results").glob("*/report.html"))
    assert {json_file(path)["ranks"] for path in Path("results").glob("**/run.json")} == {2}


def test_the_nightly_script_keeps_each_night():
    launch = f"{with_few_samples(MPIEXEC)} -np 2"
    for job in (7, 8):
        run(ROOT / "scripts/slurm/nightly.sbatch", "nights", PATTERNS / "wrf-16.a2av",
            env={**PATH, "SLURM_JOB_ID": job, "LAUNCH": launch})
    assert sorted(path.parent.parent.name[-2:] for path in Path("nights").glob("*/1/run.json")) == ["-7", "-8"]
    assert Path("nights/report.html").exists()


def test_the_module_file_finds_an_installation_that_was_moved():
    run("cmake", "--install", BUILD, "--prefix", Path.cwd() / "first")
    Path("first").rename("moved")
    Path("modules/a2av").mkdir(parents=True)
    Path("modules/a2av/1").symlink_to(next(Path("moved/share/a2av/modulefiles/a2av").resolve().iterdir()))
    for folder in ("moved/share/a2av/modulefiles", "modules"):
        script = f'. /usr/share/modules/init/bash; module use "$PWD/{folder}"; module load a2av; command -v a2av'
        assert run("bash", "-c", script).stdout == f"{Path.cwd()}/moved/bin/a2av\n"


def test_the_reference_is_the_help():
    current = run(ROOT / "scripts/reference", env=PATH).stdout
    assert (
        current.split() == (ROOT / "docs/commands.md").read_text().split()
    ), "run scripts/reference > docs/commands.md"


def test_links_lead_somewhere():
    for page in PAGES:
        for target, heading in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page}: {target}"
            if heading:
                titles = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
                assert heading in [
                    re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles
                ], f"{page}: {heading}"


@pytest.mark.parametrize(
    "words, choices",
    [
        ("a2av c", "capture compare calibrate"),
        ("a2av suite s", "score"),
        ("a2av suite run --la", "--launches"),
        ("a2av place --f", "--fabric --format --force"),
        ("a2av-replay --ex", "--exchange --explain"),
        ("a2av info --o", ""),
    ],
)
def test_completion(words, choices):
    script = f'. "$0"; COMP_WORDS=({words}); COMP_CWORD={words.count(" ")}; _a2av; echo "${{COMPREPLY[@]}}"'
    assert run("bash", "-c", script, ROOT / "scripts/completion.bash", env=PATH).stdout.strip() == choices
