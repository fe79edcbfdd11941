"""late-rank.py MESSAGES RANK SECONDS: makes the calls of `a2av export --table messages`, with one rank late for each.

It prints the seconds that the other ranks spent in them, on average.
"""
import sys
import time

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
messages = np.genfromtxt(sys.argv[1], delimiter=",", names=True, dtype=None, encoding="utf-8")
late = world.rank == int(sys.argv[2])
spent = 0.0
for call in np.unique(messages["call"]):
    matrix = np.zeros((world.size, world.size), dtype=int)
    own = messages[messages["call"] == call]
    matrix[own["src"], own["dst"]] = own["bytes"]
    out, back = ([np.ones(counts.sum(), "b"), counts] for counts in (matrix[world.rank], matrix[:, world.rank].copy()))
    world.Barrier()
    if late:
        time.sleep(float(sys.argv[3]))
    began = time.monotonic()
    world.Alltoallv(out, back)
    spent += 0 if late else time.monotonic() - began
spent = world.allreduce(spent)
if world.rank == 0:
    print(spent / (world.size - 1))
