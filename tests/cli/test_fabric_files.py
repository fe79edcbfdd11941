"""Fabrics and hosts, in the files that sites have."""
import json
from pathlib import Path

import pytest
from harness import a2av, said, trace_from

CONF = "SwitchName=left Nodes=n[1-2]\nSwitchName=right Nodes=n[3-4]\nSwitchName=top Switches=left,right\n"
SHOWN = """SwitchName=left Level=0 LinkSpeed=0 Nodes=n[1-2]
SwitchName=spare Level=0 LinkSpeed=0 Nodes=(null)
SwitchName=bare Level=0 LinkSpeed=0 Nodes=
SwitchName=right Level=0 LinkSpeed=0 Nodes=n[3-4]
SwitchName=top Level=1 LinkSpeed=0 Nodes=n[1-4] Switches=left,spare,bare,right
"""
SHOWN_BLOCKS = """BlockName=left BlockIndex=0 Nodes=n[1-2] BlockSize=2
BlockName=right BlockIndex=1 Nodes=n[3-4] BlockSize=2
AggregatedBlock=left,right BlockIndex=2 Nodes=n[1-4] BlockSize=4
"""
YAML = """---
- topology: one-block
  block:
    block_sizes: [4]
    blocks:
      - block: b1
        nodes: n[1-4]
- cluster_default: true
  topology: cables
  tree:
    switches:
      - switch: top
        children: left,right
      - {switch: left, nodes: "n[1-2]"}
      - switch: right
        nodes: [n3, n4]
- topology: none
  flat: true
"""


def cable(guid, port, description, leaf, leaf_port):
    adapter, switch = f"CA {guid:5} {port:2} {guid:#018x}", f"SW {leaf:5} {leaf_port:2} {0xa00 + leaf:#018x}"
    return (f"{adapter} 4x HDR - {switch} ( '{description}' - 'leaf {leaf}' )\n"
            f"{switch} 4x HDR - {adapter} ( 'leaf {leaf}' - '{description}' )\n")


PORTS = (
    cable(90, 1, "Mellanox Technologies Aggregation Node", 1, 41) + cable(91, 1, "Quantum Aggregation Node", 2, 41)
    + cable(92, 1, "localhost HCA-1", 1, 9) + cable(93, 1, "localhost.localdomain mlx5_0", 2, 9)
    + "".join(cable(10 + host, 1, f"n{host} HCA-1", (host + 1) // 2, host) for host in (1, 2, 3, 4))
    + "".join(f"SW {leaf:5} 20 {0xa00 + leaf:#018x} 4x HDR - SW     3 {leaf:2} {0xa03:#018x} "
              f"( 'leaf {leaf}' - 'top' )\n"
              for leaf in (1, 2))
    + f"SW     1  7 {0xa01:#018x} 4x ???                                    'leaf 1'\n"
)


@pytest.fixture
def pairs():
    return trace_from("src,dst,bytes\n0,1,1000\n0,2,3000\n3,1,5000\n")


def place(trace, text, *flags, **options):
    Path("fabric").write_text(text)
    return a2av("place", trace, "--fabric", "fabric", "--ranks-per-node", 1, "--policy", "packed", *flags, **options)


def figures(result):
    packed = json.loads(result.stdout)["policies"][0]
    return {key: value for key, value in packed.items() if not isinstance(value, (str, dict))}


@pytest.mark.parametrize("text",
                         [SHOWN, SHOWN_BLOCKS, YAML, PORTS, "Include parts/leaves.conf\ninclude /etc/none/top\n"],
                         ids=["shown", "blocks", "yaml", "ports", "include"])
def test_one_fabric_in_each_form(pairs, text):
    Path("parts").mkdir()
    lines = CONF.splitlines(keepends=True)
    Path("parts/leaves.conf").write_text(lines[0] + "Include right.conf\n")
    Path("parts/right.conf").write_text(lines[1])
    Path("top").write_text(lines[2])
    assert place(pairs, text).stdout == "".join(f"rank {rank}=n{rank + 1} slot=0\n" for rank in range(4))
    # Only some forms give the links' rate, so the others are told it.
    Path("hdr.yaml").write_text("link_rate: 200 Gbit/s\n")
    flags = ["--json", "--platform", "hdr.yaml"]
    assert figures(place(pairs, text, *flags)) == figures(place(pairs, CONF, *flags))
    assert figures(place(pairs, text, "--json")) != figures(place(pairs, "SwitchName=s Nodes=n[1-4]", "--json"))


RING = "RingName=r Nodes=n[1-4]\n"
TORUS = """- topology: t
  torus3d:
    toruses:
      - name: pod
        dims: {x: 4, y: 1, z: 1}
        regions:
          - {anchor: {x: 0, y: 0, z: 0}, dims: {x: 2, y: 1, z: 1}, nodes: "n[1-2]"}
          - {anchor: {x: 2, y: 0, z: 0}, dims: {x: 2, y: 1, z: 1}, nodes: "n[3-4]"}
"""


@pytest.mark.parametrize("text, shape", [
    (RING, "torus:4"),
    ("- topology: t\n  ring:\n    rings:\n      - {ring: r, nodes: 'n[1-4]'}\n", "torus:4"),
    (TORUS, "torus:4"),
    ("- topology: t\n  torus3d:\n    toruses:\n      - {name: p, dims: {x: 2, y: 2, z: 1}, nodes: 'n[1-4]'}\n",
     "torus:2x2"),
], ids=["ring", "yaml ring", "regions", "torus"])
def test_slurms_rings_and_toruses_are_those_shapes(text, shape):
    trace = trace_from("src,dst,bytes\n0,1,1000\n0,2,3000\n0,3,7000\n")
    assert figures(place(trace, text, "--json")) == figures(place(trace, shape, "--json"))
    assert figures(place(trace, text, "--json")) != figures(place(trace, CONF, "--json"))


def test_adapters_that_are_left_out_are_counted(pairs):
    assert [warning[:19] for warning in said(place(pairs, PORTS), "warning")] == ["2 of the 6 adapters"]


def test_both_ports_of_an_adapter_are_one_host(pairs):
    assert "rank 0=n1 " in place(pairs, PORTS + cable(30, 2, "n1 HCA-1", 2, 30)).stdout


@pytest.mark.parametrize("text, cause", [
    ("Include fabric\n", "included twice"),
    (CONF + "Include absent.conf\n", "line 4: there is no file 'absent.conf'"),
    (YAML.replace("cluster_default: true", "cluster_default: false"), "cluster_default: true"),
    (YAML.replace("[n3, n4]", "[n3, n4"), "fabric, line"),
    (PORTS[:-160], "cut off"),
    (PORTS.replace("'n", "'localhost n"), "--name-map"),
])
def test_refusals_name_the_cause(pairs, text, cause):
    assert cause in place(pairs, text, status=1).stderr


def hosts_in(hosts, ranks):
    trace = trace_from(f"src,dst,bytes\n0,{ranks - 1},8\n")
    result = a2av("place", trace, "--hosts", hosts, "--policy", "packed", "--format", "slurm", status=None)
    return result.stdout.split() or result.stderr


@pytest.mark.parametrize("text",
                         ["host,slots\na,2\nb,1\nTotal,3\n", "Node;CPUs\na;2\nb;1\nSum;3\n", "a 2\nb 1\ntotal 3\n"])
def test_a_total_is_not_a_host(text):
    Path("hosts").write_text(text)
    assert hosts_in("hosts", 3) == ["a", "a", "b"]
    assert "only 3 slots" in hosts_in("hosts", 4)


def test_a_host_may_be_called_sum():
    assert hosts_in("a:2,sum:1", 3) == ["a", "a", "sum"]


def test_brackets_expand_as_scontrol_shows_them():
    assert hosts_in("a[1-2]b[1-2]c[1-2]:1", 8) == "a1b1c1 a1b1c2 a2b1c1 a2b1c2 a1b2c1 a1b2c2 a2b2c1 a2b2c2".split()


def test_a_damaged_cable_is_not_passed_over():
    Path("ports").write_text(PORTS.replace("CA ", "CA\u00a0", 1))
    flags = ["--fabric", "ports", "--ranks-per-node", 1, "-o", "-"]
    assert "looks like a cable" in a2av("place", trace_from("0,1\n1,0\n"), *flags, status=1).stderr
