"""The calls that the programs in tests/apps make, worked out without a2av."""

WORLD = [0, 1, 2, 3]


def elements(src, dst, tag):
    return (3 * src + 5 * dst + tag) % 7


def symmetric_elements(src, dst, tag):
    return (src + dst + tag) % 5


def call(tag, members=WORLD, form="MPI_Alltoallv", count=elements, element_bytes=4, first_side=0):
    sides = [(members[:first_side], members[first_side:]), (members[first_side:], members[:first_side])]
    cells = {(src, dst): element_bytes * count(src, dst, tag)
             for senders, receivers in (sides if first_side else [(members, members)])
             for src in senders for dst in receivers}
    return form, members, {pair: size for pair, size in cells.items() if size}


def in_any_order(calls):
    return sorted((form, members, sorted(cells.items())) for form, members, cells in calls)


IN_PLACE = call(1, form="MPI_Alltoallv in place", count=symmetric_elements)
THREE_INTS = {"count": lambda *_: 3}

FORMS = {
    "basic": [call(0), call(1), call(0)],
    "in_place": [IN_PLACE],
    "datatypes": [call(2, element_bytes=8)],
    "communicators": [call(0, [2, 0]), call(0, [3, 1]), call(1, [0, 1]), call(1, [2, 3]), call(2), call(3, [2, 0]),
                      call(3, [3, 1]), call(4, [0, 2]), call(4, [1, 3]), call(5), call(6, [3, 0, 1]), call(7),
                      call(8, [1])],
    "inter": [call(1, [0, 1, 3, 2], first_side=3), call(2, [0, 1, 3, 2], first_side=3), call(3, [2, 0, 1, 3])],
    "nonblocking": [call(tag, form="MPI_Ialltoallv") for tag in range(18)],
    "empty_nonblocking": [("MPI_Ialltoallv", WORLD, {})] * 2,
    "crossed": [call(tag, form="MPI_Ialltoallv") for tag in range(4)],
    "threads": [call(tag, count=lambda *pair: 1 + elements(*pair)) for tag in range(4)] * 3,
    "persistent": [call(tag, form="MPI_Alltoallv_init") for tag in (0, 1, 1, 2, 3, 3)],
    "large_count": [call(1, form=form) for form in ("MPI_Alltoallv_c", "MPI_Ialltoallv_c", "MPI_Alltoallv_init_c")],
    "family": [call(0, form="MPI_Alltoall", **THREE_INTS)] * 2 + [
        call(0, form="MPI_Ialltoall", **THREE_INTS), call(1, form="MPI_Alltoallw"), call(1, form="MPI_Ialltoallw"),
        call(2)],
    "in_finalize": [call(4)],
}
