"""A blocking and a nonblocking call, and two messages, through mpi4py, which loads MPI with dlopen."""
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD


def message(src, dst, tag):
    return [100 * src + dst] * ((3 * src + 5 * dst + tag) % 7)


for tag in (0, 1):
    out = [message(world.rank, peer, tag) for peer in range(world.size)]
    wanted = [message(peer, world.rank, tag) for peer in range(world.size)]
    got = array("i", [-1] * sum(map(len, wanted)))
    arguments = [array("i", sum(out, [])), list(map(len, out))], [got, list(map(len, wanted))]
    if tag == 0:
        world.Alltoallv(*arguments)
    else:
        world.Ialltoallv(*arguments).Wait()
    assert list(got) == sum(wanted, [])
to, source = (world.rank + 1) % world.size, (world.rank - 1) % world.size
world.Sendrecv_replace(bytearray(5), to, 0, source, 0)
sending = world.Isend(array("d", [1, 2]), to)
world.Recv(array("d", [0, 0]), source)
sending.Wait()
if world.rank == 0:
    print("done")
