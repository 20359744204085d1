"""A relay in a process of its own, forked from one that has done the imports, which are most of its start."""

import multiprocessing
import os
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "git_gage.cli.main", "git_gage.cli.relay", "git_gage_relay.server"])


def _run(arguments, env, stdout, log):
    from git_gage.__main__ import main

    os.environ.clear()
    os.environ.update(env)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
    with open(stdout.fileno(), "w", closefd=False) as sys.stdout:
        sys.argv = ["git-gage", *arguments]
        main()


class Forked:
    """`git gage ARGUMENTS`, with the part of `Popen` that a server needs. Its errors are added to the file `log`."""

    def __init__(self, arguments, log):
        reading, writing = _CONTEXT.Pipe(duplex=False)
        with reading, writing:
            self._process = _CONTEXT.Process(target=_run, args=(arguments, dict(os.environ), writing, log), daemon=True)
            self._process.start()
            self.stdout = os.fdopen(os.dup(reading.fileno()), "rb")
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self._process.exitcode is not None, "it has not stopped"
        return self._process.exitcode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stdout.close()
        self.wait()
