"""Run the real OpenCode, of either version, against scripted Chat Completions on loopback."""

import json
import os
import subprocess
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from drive_claude import loopback_only
from drive_server import calls_of

_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        turn = "OK."
        # The request for a title has no tools.
        if request.get("tools"):
            self.server.requests.append(request["messages"])
            turn = self.server.turns.pop(0) if self.server.turns else turn
        delta, finish = {"role": "assistant", "content": turn}, "stop"
        if not isinstance(turn, str):
            calls = [
                {"index": n, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": call}
                for n, call in enumerate(calls_of(turn))
            ]
            delta = {"role": "assistant", "tool_calls": calls}
            finish = "tool_calls"
        choices = [{"index": 0, "delta": delta}, {"index": 0, "delta": {}, "finish_reason": finish}]
        chunks = [json.dumps({"id": "c", "model": "m", "choices": [one]}) for one in choices]
        body = "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"]).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _call(name, **arguments):
    return {"name": name, "arguments": json.dumps(arguments)}


class OpenCodeClient:
    def __init__(self, client, version, project):
        self.client, self.version, self.project = client, version, project

    def shell(self, command):
        if self.version == 1:
            return _call("bash", command=command, description="Run")
        return _call("shell", command=command)

    def read(self, path):
        return _call("read", **{"filePath" if self.version == 1 else "path": path})

    def subagent(self, prompt):
        if self.version == 1:
            return _call("task", description="Help", prompt=prompt, subagent_type="general")
        return _call("subagent", description="Help", prompt=prompt, agent="general")

    def run(self, arguments, turns):
        """Play `opencode run`, and return the messages of each request to the model."""
        assert loopback_only(), "the network is reachable: use `drive_claude.py isolate COMMAND`"
        flags = ["--standalone", "--auto"] if self.version == 2 else []
        offline = {f"OPENCODE_DISABLE_{name}": "1" for name in _OFF}
        with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
            server.turns, server.requests = list(turns), []
            threading.Thread(target=server.serve_forever, daemon=True).start()
            _configure(server.server_port)
            try:
                done = subprocess.run(
                    [self.client, "run", *flags, *arguments],
                    cwd=self.project,
                    env=os.environ | offline | {"npm_config_offline": "true"},
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    timeout=150,
                )
            finally:
                server.shutdown()
        assert (done.returncode, server.turns) == (0, []), done.stdout + done.stderr
        return server.requests


def _configure(port):
    options = {"baseURL": f"http://127.0.0.1:{port}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options}
    provider["models"] = {"m": {"name": "m"}}
    config = {"autoupdate": False, "share": "disabled", "snapshot": False, "model": "scripted/m"}
    path = Path.home() / ".config/opencode/opencode.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(config | {"provider": {"scripted": provider}}))
