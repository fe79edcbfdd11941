"""GPAW in plane waves: silicon with an atom for every two ranks, for two iterations."""
import sys

from ase.build import bulk
from gpaw import GPAW, PW
from gpaw.mpi import world

ANY = float("inf")
silicon = bulk("Si", "diamond", a=5.43, cubic=True).repeat([int(cells) for cells in sys.argv[1:]])
silicon.calc = GPAW(mode=PW(250), parallel={"domain": world.size}, nbands=world.size, symmetry="off", txt=None,
                    convergence={"energy": ANY, "density": ANY, "eigenstates": ANY, "minimum iterations": 2})
silicon.get_potential_energy()
