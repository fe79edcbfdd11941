"""PETSc's CG with algebraic multigrid: a Laplacian of 16 x 16 x 16 points a rank, on the process grid that is given."""
import sys

import numpy as np
from petsc4py import PETSc

SIDE = 16
grid = [int(extent) for extent in sys.argv[1:]]
mesh = PETSc.DMDA().create([SIDE * extent for extent in grid], proc_sizes=grid, stencil_width=1, stencil_type="star")
matrix = mesh.createMatrix()
corner, ghosted = mesh.getGhostCorners()
points = np.arange(np.prod(ghosted), dtype=PETSc.IntType).reshape(ghosted[::-1])
# A negative index is left out.
around = np.pad(points, 1, constant_values=-1)
own = tuple(slice(begin - first + 1, end - first + 1) for (begin, end), first in zip(mesh.getRanges(), corner))[::-1]
stencil = [around[own]] + [np.roll(around, step, axis)[own] for axis in range(3) for step in (-1, 1)]
columns = np.stack(stencil, axis=-1).reshape(-1, 7)
matrix.setValuesLocalRCV(columns[:, :1], columns, np.tile([6.0] + [-1.0] * 6, (len(columns), 1)))
matrix.assemble()

solution, load = matrix.createVecs()
load.set(1)
solver = PETSc.KSP().create()
solver.setOperators(matrix)
solver.setType("cg")
solver.getPC().setType("gamg")
solver.setTolerances(rtol=1e-30, max_it=10)
for _ in range(3):
    solver.solve(load, solution)
