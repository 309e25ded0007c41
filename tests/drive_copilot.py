"""Run the real Copilot CLI against a scripted Chat Completions API on loopback."""

import json
import os
import uuid
from pathlib import Path

from drive_server import FILLS, calls_of, play


def shell(command):
    return "bash", {"command": command, "description": "Run it"}


def read(path):
    return "view", {"path": str(path)}


def write(path, text):
    return "create", {"path": str(path), "file_text": text}


def subagent(task, turns):
    given = {"name": "helper", "description": "Help", "agent_type": "explore", "mode": "sync"}
    return [("task", given | {"prompt": task}), *turns, "Helped."]


def _call(index, name, given):
    function = {"name": name, "arguments": json.dumps(given)}
    return {"index": index, "id": uuid.uuid4().hex, "type": "function", "function": function}


def _encode(turn):
    delta, reason = {"role": "assistant", "content": turn}, "stop"
    if not isinstance(turn, str):
        calls = [_call(index, *call) for index, call in enumerate(calls_of(turn))]
        delta, reason = {"role": "assistant", "tool_calls": calls}, "tool_calls"
    chunk = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "model": "scripted"}
    chunk |= {"created": 1, "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
    if FILLS in json.dumps(turn):
        chunk["usage"] = {"prompt_tokens": 900_000, "completion_tokens": 1, "total_tokens": 900_001}
    return [json.dumps(chunk), "[DONE]"]


def run(client, project, prompt, turns):
    """Play one prompt in the test's scratch home, and return the requests to the model."""
    config = Path.home() / ".copilot/config.json"
    config.parent.mkdir(exist_ok=True)
    config.write_text(json.dumps({"trustedFolders": [str(project)]}))

    def environment(url):
        return os.environ | {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy-key",
            "COPILOT_MODEL": "scripted",
        }

    command = [client, "--no-auto-update", "--allow-all-tools", "-p", prompt]
    return play(command, project, environment, _encode, turns)
