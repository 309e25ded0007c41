"""A scripted model on loopback, in whichever wire format a client wants."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from drive_claude import loopback_only

# A turn with this word in it is reported to have filled the model's context.
FILLS = "fills-the-context"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        turn = "OK."
        # A request with no tools, as for a title, is the client's own. So is one for a summary.
        if json.loads(request).get("tools") and "history is being compacted" not in request:
            self.server.requests.append(request)
            if self.server.turns:
                turn = self.server.turns.pop(0)
        events = self.server.encode(turn)
        body, kind = "".join(f"data: {event}\n\n" for event in events).encode(), "text/event-stream"
        if ":generateContent" in self.path:
            body, kind = events[0].encode(), "application/json"
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def calls_of(turn):
    """Return the calls of one model message. A list holds several."""
    return turn if isinstance(turn, list) else [turn]


def play(command, folder, environment_for, encode, turns):
    """Run a client, and return its requests. A turn is text, or a tool's name and arguments."""
    assert loopback_only(), "the network is reachable: use `drive_claude.py isolate COMMAND`"
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.turns, server.requests, server.encode = list(turns), [], encode
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                env=environment_for(f"http://127.0.0.1:{server.server_port}"),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=240,
            )
        finally:
            server.shutdown()
    assert done.returncode == 0, done.stdout + done.stderr
    assert not server.turns, done.stdout + done.stderr
    return server.requests
