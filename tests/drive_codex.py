"""Run the real Codex CLI against a scripted Responses API on loopback."""

import json
import os
import subprocess
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from drive_claude import loopback_only

# The client gives tools by the model's name. An unknown model gets plain ones.
CODE_MODE_MODEL = "gpt-6.3-astra"
_CONFIG = """model = "{model}"
model_provider = "scripted"
check_for_update_on_startup = false

[sandbox_workspace_write]
exclude_slash_tmp = true

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:{port}/v1"
env_key = "DUMMY_KEY"
wire_api = "responses"

[projects.{project}]
trust_level = "trusted"
"""


def shell(command):
    arguments = json.dumps({"cmd": command, "login": False, "yield_time_ms": 30_000})
    call = f"call_{uuid.uuid4().hex}"
    return {
        "type": "function_call",
        "name": "exec_command",
        "arguments": arguments,
        "call_id": call,
    }


def script(*commands):
    """Run commands at once from JavaScript, which is how a model in code mode calls any tool."""
    calls = ", ".join(f"tools.exec_command({shell(line)['arguments']})" for line in commands)
    code = f"for (const r of await Promise.allSettled([{calls}])) text(r.value ?? `${{r.reason}}`);"
    return {"type": "custom_tool_call", "name": "exec", "input": code, "call_id": uuid.uuid4().hex}


def _message(text):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "id": uuid.uuid4().hex, "content": content}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        # Tells a client that tries a WebSocket to use plain requests.
        self.send_error(426)

    def do_POST(self):
        self.server.keys.append(self.headers["Authorization"])
        self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        turn = self.server.turns.pop(0) if self.server.turns else "OK."
        if callable(turn):
            turn = turn(self.server.requests[-1])
        items, response = turn if isinstance(turn, list) else [turn], {"id": uuid.uuid4().hex}
        items = [_message(item) if isinstance(item, str) else item for item in items]
        events = [
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": "response.completed", "response": response},
        ]
        body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def scripted_codex(turns):
    assert loopback_only(), "the network is reachable: use `drive_claude.py isolate COMMAND`"
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.turns, server.requests, server.keys = list(turns), [], []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def run_codex(
    client, project, environment, prompt, turns, sandbox="danger-full-access", model="scripted"
):
    """Play one prompt, and return everything that was sent to the model."""
    home = os.path.join(environment["HOME"], ".codex")
    os.makedirs(home, exist_ok=True)
    with scripted_codex(turns) as server:
        with open(os.path.join(home, "config.toml"), "w") as file:
            folder = json.dumps(str(project))
            file.write(_CONFIG.format(model=model, port=server.server_port, project=folder))
        done = subprocess.run(
            [client, "exec", "--dangerously-bypass-hook-trust", "-s", sandbox, prompt],
            cwd=project,
            env={**environment, "DUMMY_KEY": "dummy-key"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert done.returncode == 0, done.stderr
    return "\n".join(server.requests)
