"""A thinker whose answers a test writes, behind an OpenAI-compatible endpoint on loopback."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REFUSE = object()


class Thinker(ThreadingHTTPServer):
    """`extract` answers a brief of the conversation, `review` a note, and `word` a session.

    `lessons`, `themes` and `pick` (of commits) answer their whole briefs, which `asked` keeps.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        url = f"http://127.0.0.1:{self.server_port}"
        self.settings = {"thinker": "openai", "model": "m", "base_url": url}
        self.briefs, self.reviews = [], []
        self.extract = lambda brief: []
        self.review = lambda text, brief: {}
        self.asked, self.tidying = {k: [] for k in ("lessons", "sessions", "themes", "commits")}, []
        self.pick = self.choose = lambda brief: []
        self.lessons = lambda brief: {}
        self.word = lambda digest: {}
        self.themes = lambda brief: []

    def answer(self, brief):
        if brief.startswith("## Lessons already written"):
            self.asked["lessons"].append(brief)
            return self.lessons(brief)
        if brief.startswith("## Sessions"):
            self.asked["sessions"].append(brief)
            digests = enumerate(re.split(r"(?m)^### \[\d+\]", brief)[1:], 1)
            return {"sessions": [{"id": n, **self.word(digest)} for n, digest in digests]}
        if brief.startswith("## Commits"):
            self.asked["commits"].append(brief)
            return {"decisions": self.pick(brief)}
        if "\n## Themes already raised" in brief:
            self.asked["themes"].append(brief)
            return {"themes": self.themes(brief)}
        if "## Notes to review" in brief:
            self.reviews.append(brief)
            listed = re.findall(r"(?m)^\[(\S+)\] \S+ (.*)", brief.partition("## Notes to")[2])
            return {"notes": [{"id": name, **self.review(text, brief)} for name, text in listed]}
        self.briefs.append(brief)
        operations = self.extract(brief)
        if operations is REFUSE:
            return REFUSE
        summary = f"Summary {len(self.briefs)}."
        reply = {"operations": operations, "choices": self.choose(brief), "summary": summary}
        return reply | {"tidying": self.tidying}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(body["messages"][-1]["content"])
        choice = {"message": {"content": ""}, "finish_reason": "content_filter"}
        if reply is not REFUSE:
            choice = {"message": {"content": json.dumps(reply)}, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())


def citing(brief, *quotes, **fields):
    """One operation for the new messages that hold these quotes, or none."""
    lines = re.findall(r"(?m)^#(\d+) user.*?: (.*)", brief.partition("## New")[2])
    cited = [{"message": int(n), "quote": q} for n, text in lines for q in quotes if q in text]
    if not cited:
        return []
    return [
        {"op": "ADD", "kind": "rule", "triggers": ["x"], **cited[0], "repeats": cited[1:], **fields}
    ]


def id_in(brief, words):
    found = re.search(rf"(?m)^\[(\S+)\] .*{re.escape(words)}", brief)
    return found and found[1]
