"""A short seeded run of each target. A2AV_FUZZ_SECONDS makes it a long one."""
import gzip
import json
import os
import re
from pathlib import Path

import pytest
from cli.test_collective_profiler import ALLTOALL_FILES, FILES
from cli.test_fabric_files import PORTS, RING, SHOWN_BLOCKS, TORUS, YAML
from cli.test_other_tools import APS, HTSIM, METIS
from cli.test_pytorch import NCCL_KINDS, nccl_files
from harness import BUILD, PATTERNS, ROOT, run

STORED = ROOT / "tests/formats/v1"
SUITE = ROOT / "results/suite-emulated-1000mbit"
FABRICS = ROOT / "tests/fabrics"


def bundle(files):
    return b"".join(f"\n@@@ {name}\n".encode() + encoded(content) for name, content in files.items())


def encoded(content):
    return (
        content.read_bytes() if isinstance(content, Path) else content.encode() if isinstance(content, str) else content
    )


def folder(path):
    return bundle({file.name: file for file in sorted(path.iterdir())})


def one_call_counts():
    head = "Send datatype size: 4\nRecv datatype size: 2\nComm size: 2\n\n"
    return {"counts.rank0_call1.md": head + "Send counts\n0 1 \n0 0 \n\n\nRecv counts\n0 0 \n2 0 \n"}


def first_gloo_calls(kind, key):
    """Only the entries that matter, so that mutations hit them."""
    files = {}
    for path in sorted((ROOT / "tests/pytorch" / kind).iterdir()):
        trace = json.loads(gzip.decompress(path.read_bytes()))
        entries = [entry for entry in trace[key] if re.search("all_?to_?all|process_group|a2av", entry["name"])]
        files[path.stem] = json.dumps({**trace, key: sorted(entries, key=lambda entry: entry.get("ts", 0))[:7]})
    return files


MONITORED = (
    "# POINT TO POINT\nE\t{0}\t{1}\t8 bytes\t1 msgs sent\t0,1\n# COLLECTIVES\nC\t{0}\t{1}\t64 bytes\t2 msgs sent\n"
    "D\tMPI_COMM_WORLD\tprocs: 0,1\nA2A\t{0}\t64 bytes\t2 msgs sent\n"
)

SEEDS = {
    "trace": [STORED / "trace.a2av", STORED / "timeline/trace.a2av", PATTERNS / "wrf-16.a2av"],
    "rank-logs": [folder(STORED / "logs"), folder(STORED / "timeline/logs")],
    "text": [
        "call,src,dst,bytes\n0,0,1,5\n1,1,0,1e3\n",
        'A title\n;r0;r1;total\nr0;0;"1,5e1";15\nr1;2;0;2\n',
        APS,
        HTSIM,
        METIS,
        "[[1, 2], [3, 4]]",
        "0 1\n2 3\n\n4 5\n6 7\n",
        "%%MatrixMarket matrix coordinate integer symmetric\n% note\n3 3 2\n2 1 7\n3 3 1\n",
        "%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n",
        "[collective]\ntype = alltoallv\ndatatype = int32\ncounts = [\n{0, 1},\n{2, 3}\n]\n",
    ],
    "members": [
        bundle({"messages.csv": "call,src,dst,bytes\n0,2,1,5\n1,0,0,1\n", "members.csv": "call,rank\n0,2\n0,1\n1,0\n"})
    ],
    "profiler": [bundle(FILES), bundle(ALLTOALL_FILES), bundle(one_call_counts())],
    "pytorch": [
        *(bundle(nccl_files(kind)) for kind in NCCL_KINDS),
        bundle({name: gzip.compress(text.encode(), mtime=0) for name, text in nccl_files("old").items()}),
        bundle(first_gloo_calls("execution", "nodes")),
        bundle(first_gloo_calls("profiler", "traceEvents")),
    ],
    "monitoring": [bundle({f"run.{rank}.prof": MONITORED.format(rank, 1 - rank) for rank in (0, 1)})],
    "result": [folder(STORED / "explained"), folder(STORED / "simulated"), folder(SUITE / "links/2")],
    "fabric": [
        FABRICS / "topology.conf",
        *(encoded(FABRICS / name) + bundle({"": FABRICS / "names.txt"}) for name in ("ibnetdiscover.txt", "gm.map")),
        PORTS,
        SHOWN_BLOCKS,
        YAML,
        RING,
        TORUS,
        "BlockName=b Nodes=n[1-3]\nBlockSizes=2",
        "fat-tree:2x2x2,spines=1,cores=2,rate=1GB/s,latency=1us",
        "torus:2x3",
        "dragonfly:3x2x1",
    ],
    "hosts": ["a slots=2 max_slots=4\nn[01-03]:2 # note\n", "host;slots\nr[1-2]b[0,5]c[1-2];3\nTotal;3\n"],
    "placement": [
        "rank 0=a slot=0:1\nrank 1=+n1 slot=1\nrank 2=a slot=0\nrank 3=b slot=0\n",
        "a*2,b\nb",
        "3,0-2",
        "rank,host\n0,a\n1,a\n2,b\n3,b",
    ],
    "settings": ["# ranks: 2\nexport A='x y' C=\"${B:+$B:}z\"; D=~/a\\ b # why\nexport B\n"],
    "suite": [PATTERNS / "suite.json", PATTERNS / "applications/suite.json", SUITE / "suite-run.json"],
    "platform": ["algorithm: mpich\nlink rate: 1 Gbit/s\ncall_time: 2us\nalternatives:\n  - {copy_rate: 2}\n"],
    "loads": ["layer;expert;tokens\n0;1;7\n0;2;1e3\n1;1;0\n1;3;5\n", "expert,load\n0,0.25\n1,0.75\n"],
    "values": ["01KiB..1MB,3", "11..4,0.5", "21e3", "350ms", "45%", "5100Gbit/s", "60-3,8", "71e9"],
}


@pytest.mark.parametrize("target", SEEDS)
def test_no_input_does_harm(target):
    Path("corpus").mkdir()
    found = sorted((ROOT / "tests/fuzz/found").glob(f"{target}-*"))
    for number, seed in enumerate(SEEDS[target] + found):
        Path("corpus", str(number)).write_bytes(encoded(seed))
    seconds = int(os.environ.get("A2AV_FUZZ_SECONDS", 0))
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", "-runs=200"]
    flags = [*length, "-timeout=60", "-rss_limit_mb=6000", "-close_fd_mask=2"]
    result = run(BUILD / "tests/fuzzer", *flags, "corpus", env={"A2AV_FUZZ": target}, timeout=seconds + 300)
    # The seeds get past the first checks, and so does something new.
    assert int(re.search(r"INITED cov: (\d+)", result.stderr)[1]) > 100 and "NEW" in result.stderr
    print(re.search(r"#\d+\s+DONE.*", result.stderr)[0])
