"""Runs `tiers` in a fork of a process that has already imported it.

Imports are most of what a command costs. Each run still has its own process, folder, environment
and streams, and the exit status that the installed command would have.
"""

import gc
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module

_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")
# The first starts threads, for which a fork would wait for ever. Few tests need the second.
_LEFT_OUT = ("tiers.index.embed", "tiers.mcp", "__main__")
# Tiers imports these at their first use, which most commands reach.
_LAZY_LIBRARIES = ("frontmatter", "rapidfuzz", "regex", "tree_sitter", "yaml")
_LONGEST_REQUEST = 100_000


class Warm:
    def __init__(self, home):
        self._environment = {"HOME": str(home), "LANG": "C.UTF-8"}
        self._lock = threading.Lock()
        self._socket, theirs = socket.socketpair()
        self._replies = self._socket.makefile()
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-P", __file__], stdin=theirs, cwd=home, env=self._environment
            )

    def close(self):
        self._replies.close()
        self._socket.close()
        self._server.wait()

    def run(self, command, cwd, env, stdin, timeout):
        """Return the finished process, or None if this run needs an interpreter of its own."""
        os.umask(umask := os.umask(0o22))
        request = json.dumps([command, str(cwd), env, umask], default=str).encode() + b"\n"
        if _start_of(env) != _start_of(self._environment) or len(request) > _LONGEST_REQUEST:
            return None
        if not self._lock.acquire(blocking=False):
            return None
        try:
            return subprocess.CompletedProcess(command, *self._ask(request, stdin, timeout))
        finally:
            self._lock.release()

    def _ask(self, request, stdin, timeout):
        with _output() as out, _output() as err:
            reading, writing = os.pipe()
            socket.send_fds(self._socket, [request], [reading, out.fileno(), err.fileno()])
            os.close(reading)
            threading.Thread(target=_feed, args=(writing, stdin.encode()), daemon=True).start()
            pid = int(self._replies.readline())
            limit = threading.Timer(timeout, os.kill, (pid, signal.SIGKILL))
            limit.start()
            try:
                code = int(self._replies.readline())
            finally:
                limit.cancel()
            out.seek(0)
            err.seek(0)
            return code, out.read(), err.read()


def _start_of(environment):
    return {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}


def _output():
    return tempfile.TemporaryFile("w+", encoding="utf-8")


def _feed(descriptor, data):
    with suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
        pipe.write(data)


def _import_all():
    package = import_module("tiers")
    for folder in (package, import_module("tiers.cli")):
        for module in pkgutil.walk_packages(folder.__path__, f"{folder.__name__}."):
            if not module.name.endswith(_LEFT_OUT):
                import_module(module.name)
    for name in _LAZY_LIBRARIES:
        with suppress(ModuleNotFoundError):
            import_module(name)
    # The first text that chardet sees pays for loading its tables.
    with suppress(ModuleNotFoundError):
        import_module("chardet").detect(b"Plain text.")
    gc.freeze()


def _fork_for_requests():
    """Return only in a fork, with the request that it is to run."""
    with socket.socket(fileno=os.dup(0)) as channel:
        while True:
            request, streams, *_ = socket.recv_fds(channel, _LONGEST_REQUEST, 3)
            if not request:
                sys.exit()
            while not request.endswith(b"\n"):
                request += channel.recv(_LONGEST_REQUEST)
            if not (pid := os.fork()):
                return streams, *json.loads(request)
            for stream in streams:
                os.close(stream)
            channel.sendall(b"%d\n" % pid)
            channel.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _serve():
    _import_all()
    streams, sys.argv, folder, environment, umask = _fork_for_requests()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout, sys.stderr = (
        os.fdopen(number, mode, encoding="utf-8", closefd=False)
        for number, mode in enumerate("rww")
    )
    os.chdir(folder)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(environment)
    status = _run_command()
    sys.stdout.flush()
    sys.stderr.flush()
    # Taking the interpreter apart would copy every page it shares, and cost more than the command.
    os._exit(status)


def _run_command():
    try:
        import_module("tiers.cli.main").main()
    except SystemExit as stop:
        return stop.code or 0
    return 0


if __name__ == "__main__":
    _serve()
