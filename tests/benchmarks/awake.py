"""A virtual core that goes idle may wake on another physical one, several times as far from its neighbour."""
import contextlib
import os
import subprocess
import sys

IDLING = "import os\nwhile True: os.sched_yield()"


@contextlib.contextmanager
def cores_awake():
    """Gives each core a process that runs only when no other does."""
    with contextlib.ExitStack() as stack:
        for core in os.sched_getaffinity(0):
            command = ["chrt", "--idle", "0", "taskset", "-c", str(core), sys.executable, "-c", IDLING]
            stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        yield
