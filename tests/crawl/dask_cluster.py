"""A real Dask scheduler and workers, as processes of their own, all on 127.0.0.1."""

import json
import subprocess
import sys
import time

# Dask serves HTTP even with no dashboard, on every interface unless it is told otherwise.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self.workers = []
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", contact)
        deadline = time.monotonic() + 60
        while not (contact.exists() and contact.read_text().rstrip().endswith("}")):
            if time.monotonic() > deadline:
                self.close()
                raise TimeoutError("the scheduler did not start")
            time.sleep(0.02)
        self.address = json.loads(contact.read_text())["address"]

    def add_worker(self):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self._folder]
        self.workers.append(self._start("worker", self.address, *options))
        return self.workers[-1]

    def close(self):
        for process in [*self.workers, self.scheduler]:
            process.kill()
            process.wait()

    def _start(self, role, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *arguments]
        with (self._folder / "dask.log").open("a") as log:
            return subprocess.Popen(command, stderr=log, cwd=self._folder)
