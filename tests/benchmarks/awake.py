"""A virtual core that goes idle may wake on another physical one, several times as far from its neighbour."""
import contextlib
import os
import subprocess
import sys

# The scheduler shares a core equally among sessions, and an emulated host is one. So its own session gives way too.
IDLING = """import contextlib, os
parent = os.getppid()
os.setsid()
with contextlib.suppress(OSError), open("/proc/self/autogroup", "w") as group:
    group.write("19")
while os.getppid() == parent:
    os.sched_yield()"""


@contextlib.contextmanager
def cores_awake():
    """Gives each core a process that runs only when no other does."""
    with contextlib.ExitStack() as stack:
        for core in os.sched_getaffinity(0):
            command = ["chrt", "--idle", "0", "taskset", "-c", str(core), sys.executable, "-c", IDLING]
            stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        yield
