"""The command line: help, exit statuses, outputs, and what each command prints."""
import os
import pty
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import A2AV, PATTERNS, REPLAY, a2av, calls_of, environment, info, run, said, table, trace_from

WRF = PATTERNS / "wrf-160.a2av"
COMMANDS = [
    "capture",
    "import",
    "export",
    "info",
    "heatmap",
    "generate",
    "derive",
    "sweep",
    "compare",
    "place",
    "calibrate",
    "replay",
    "simulate",
    "report",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_wrong_usage_exits_2(command):
    assert f"Example:\n  a2av {command} " in a2av(command, "--help").stdout
    assert f"  {command} " in a2av("--help").stdout
    for arguments in ([], ["--nonsense"]):
        result = a2av(command, *arguments, status=2)
        assert result.stdout == "" and len(said(result, "error")) == 1


def test_the_replays_help_needs_no_launcher():
    assert "Example:" in run(REPLAY, "--help").stdout


def test_an_output_is_replaced_only_with_force():
    Path("out").write_text("precious")
    for command in (
        ["export", WRF],
        ["heatmap", WRF],
        ["derive", WRF, "--transpose"],
        ["generate", "zipf", "--ranks", 2],
    ):
        assert "--force" in a2av(*command, "-o", "out", status=1).stderr
    assert "--force" in a2av("capture", "-o", "out", "--", "touch", "ran", status=1).stderr
    assert Path("out").read_text() == "precious" and os.listdir() == ["out"]
    a2av("export", WRF, "-o", "out", "--force")
    assert Path("out").read_text().startswith("call,src,dst,bytes\n")


def test_bad_input_leaves_no_output():
    Path("bad.csv").write_bytes(b"\xef\xbb\xbfsrc,dst,bytes\r\n0,1,5\r\n1,0,-5\r\n")
    assert "bad.csv, line 3: bytes: '-5' is negative" in a2av("import", "bad.csv", "-o", "t.a2av", status=1).stderr
    assert os.listdir() == ["bad.csv"]


def test_import_says_what_it_assumes_and_gives_the_same_bytes_twice():
    Path("in.csv").write_text("src,dst,bytes\n0,2,5\n")
    assert "one communicator of 3 ranks" in a2av("import", "in.csv", "-o", "a.a2av").stderr
    a2av("import", "in.csv", "-o", "b.a2av")
    assert Path("a.a2av").read_bytes() == Path("b.a2av").read_bytes()
    assert calls_of(trace_from("src,dst,count\n0,2,5\n", "--ranks", 4, "--element-size", 8)) == [
        ("MPI_Alltoallv", [0, 1, 2, 3], {(0, 2): 40})
    ]


@pytest.mark.parametrize(
    "name, ranks, total", [("wrf-16", 16, 95510016), ("wrf-64", 64, 95510016), ("wrf-160", 160, 176870400)]
)
def test_the_shipped_wrf_traces(name, ranks, total):
    about = info(PATTERNS / f"{name}.a2av")
    assert (about["ranks"], about["calls"], about["total_bytes"], about["complete"]) == (ranks, 28, total, True)
    assert [pattern["weight"] for pattern in about["patterns"]] == [10, 10, 4, 4]


def test_info_fits_a_screen_and_sorts():
    trace_from(
        "call,src,dst,bytes\n0,0,1,10\n1,0,1,10\n2,0,1,10\n3,0,0,50\n3,0,1,10\n3,0,2,10\n3,0,3,10\n4,1,0,45\n5,1,0,45\n"
    )
    assert [
        [pattern["id"] for pattern in info("t.a2av", "--sort", by)["patterns"]]
        for by in ("heaviest", "weight", "bytes")
    ] == [[2, 1, 0], [0, 2, 1], [1, 2, 0]]
    text = a2av("info", "t.a2av").stdout
    assert "one-to-many" in text and "times the mean" not in text and len(text.splitlines()) <= 24
    a2av("derive", "t.a2av", "--scale-bytes", 1000, "-o", "large.a2av")
    assert "the busiest rank sends 4.0 times the mean" in a2av("info", "large.a2av").stdout
    assert "1 rank sends to 4" in a2av("info", "t.a2av", "--pattern", 1).stdout
    about = info("t.a2av", "--ranks-per-node", 2)
    assert (about["self_bytes"], about["on_node_bytes"], about["off_node_bytes"]) == (50, 130, 20)


def test_the_dense_tables():
    trace_from("call,src,dst,bytes\n0,0,1,10\n1,1,1,3\n2,0,1,10\n")
    assert a2av("export", "t.a2av", "--table", "sum").stdout == "0,20\n0,3\n"
    assert a2av("export", "t.a2av", "--table", "matrix", "--pattern", 0).stdout == "0,10\n0,0\n"
    assert [(row["host"], row["bytes_received"]) for row in table("nodes", "t.a2av", "--ranks-per-node", 1)] == [
        ("node0", "0"),
        ("node1", "23"),
    ]
    a2av("export", "t.a2av", "--table", "matrix", status=2)
    a2av("export", "t.a2av", "--table", "timings", status=1)


def on_terminal(*arguments, env):
    main, other = pty.openpty()
    with subprocess.Popen([A2AV, *arguments], stdout=other, env=environment({"TERM": "xterm", "NO_COLOR": "", **env})):
        os.close(other)
        output = b""
        with pytest.raises(OSError):  # which is how a terminal says that the program has closed it
            while True:
                output += os.read(main, 65536)
    return output.decode()


def test_the_terminal_heat_map_has_colour_only_where_it_is_wanted():
    trace_from("0,1\n5000,2000000\n")
    plain = a2av("heatmap", "t.a2av", "--scale", "decades").stdout
    assert "\x1b" not in plain and re.search(r"^0  \. :: ", plain, re.M) and re.search(r"^1  ..@@", plain, re.M)
    assert "@@ > 1,000,000" in plain
    assert "4,097 - 65,536" in a2av("heatmap", "t.a2av", "--bins", "4k,64k,1M").stdout
    assert "\x1b[48;5;" in on_terminal("heatmap", "t.a2av", env={"COLORTERM": ""})
    assert "\x1b" not in on_terminal("heatmap", "t.a2av", env={"NO_COLOR": "1"})


def test_the_svg_heat_map_is_binned_and_its_title_stays_text():
    trace_from("src,dst,bytes\n0,0,1\n99999,50000,7000000\n")
    title = '<script>&"\udcff'
    a2av("heatmap", "t.a2av", "--title", title, "-o", "map.svg")
    svg = ElementTree.parse("map.svg").getroot()
    texts = [each.text for each in svg.findall(".//{*}text")]
    assert '<script>&"\ufffd' in texts and "Sender rank" in texts and any("391 x 391" in text for text in texts)
    assert [each.get("d") for each in svg.findall(".//{*}g/{*}g/{*}path")] == ["M0 0h1v1h-1z", "M127 255h1v1h-1z"]


def test_generate_gives_what_is_asked_or_the_range():
    a2av("generate", "hotspot", "--ranks", 64, "--bytes", "64KiB", "--imbalance", 4, "--side", "recv", "-o", "t.a2av")
    pattern = info()["patterns"][0]
    assert (pattern["bytes"], pattern["messages"]) == (64 * 64 * 65536, 4096)
    assert (pattern["recv_imbalance"], pattern["send_imbalance"]) == pytest.approx((4, 1), rel=0.001)
    assert "from 1 to 8" in a2av("generate", "hotspot", "--ranks", 8, "--imbalance", 100, "-o", "x", status=2).stderr
    assert "does not apply" in a2av("generate", "uniform", "--ranks", 8, "--hot", 2, "-o", "x", status=2).stderr
    assert "past the limit" in a2av("generate", "uniform", "--ranks", 10**6, "-o", "x", status=1).stderr
    assert "node-unbalanced" in a2av("generate", "--list").stdout


def test_derive():
    a2av("derive", WRF, "--balanced", "-o", "t.a2av")
    for pattern, original in zip(info()["patterns"], info(WRF)["patterns"]):
        assert (pattern["bytes"], pattern["origin"], pattern["senders"]) == (original["bytes"], original["id"], 160)
        assert pattern["messages"] == pytest.approx(original["messages"], rel=0.1)
    assert "kept 2 of 4 patterns: 71.4% of the bytes" in a2av("derive", WRF, "--top", 2, "-o", "top.a2av").stderr
    assert info("top.a2av")["calls"] == 20
    a2av("derive", WRF, "--ranks", 40, "--keep", "per-rank", "-o", "small.a2av")
    assert (info("small.a2av")["total_bytes"], info("small.a2av")["grid"]) == (176870400 // 4, [5, 8])
    assert "not 160" in a2av("derive", WRF, "--grid", "8x8:4x4", "-o", "x", status=2).stderr


def test_a_sweep_over_a_real_trace():
    a2av("sweep", WRF, "--imbalance", "1,2,4,8", "-o", "t.a2av")
    about = info()
    assert (about["calls"], about["total_bytes"], len(about["patterns"])) == (4 * 28, 4 * 176870400, 16)
    for pattern in about["patterns"]:
        assert pattern["send_imbalance"] == pytest.approx(pattern["parameters"]["imbalance"], rel=0.01)
