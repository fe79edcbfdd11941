"""A ReFrame test that replays WRF's patterns, and fails if that is clearly slower than usual.

    reframe -c reframe_check.py -S nights=/shared/a2av-nights -S num_tasks=160 -S num_tasks_per_node=40 -r
"""
import shlex

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import performance_function, run_before, sanity_function, variable


@rfm.simple_test
class A2avNightly(rfm.RunOnlyRegressionTest):
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    num_tasks = 2
    exclusive_access = True
    time_limit = "10m"
    executable = "a2av"
    nights = variable(str)
    limit = variable(str, value="5min")

    @run_before("run")
    def replay_through_the_launcher(self) -> None:
        self.job.num_tasks = self.num_tasks
        self.job.num_tasks_per_node = self.num_tasks_per_node
        launcher = self.job.launcher.run_command(self.job)
        self.job.launcher = rfm.core.backends.getlauncher("local")()
        folder = shlex.quote(f"{self.nights}/{self.current_partition.name}")
        self.executable_opts = [
            "replay", '"$(dirname "$(command -v a2av)")/../share/a2av/patterns/wrf-160.a2av"', "--rescale",
            "--keep-shares", "--max-time", self.limit, "-o", f"{folder}/$(date +%FT%H%M%S)", "--", launcher]
        self.postrun_cmds = [f'a2av trend {folder} && echo "As fast as usual."']

    @sanity_function
    def is_right_and_no_slower(self) -> bool:
        return sn.all([sn.assert_found("every received byte", self.stdout),
                       sn.assert_found("As fast as usual", self.stdout)])

    @performance_function("s")
    def spent(self) -> float:
        figure, unit = sn.extractsingle(r"^Spent: (\S+) (\w+)", self.stdout, (1, 2)).evaluate()
        return float(figure) * {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}[unit]
