"""Run the real Gemini CLI against a scripted Gemini API on loopback."""

import json
import os
from pathlib import Path

from drive_server import FILLS, calls_of, play

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}


def shell(command):
    return "run_shell_command", {"command": command}


def read(path):
    return "read_file", {"file_path": str(path)}


def write(path, text):
    return "write_file", {"file_path": str(path), "content": text}


def subagent(task, turns):
    start = "invoke_agent", {"agent_name": "generalist", "prompt": task}
    return [start, *turns, ("complete_task", {"result": {"response": "Helped."}})]


def _encode(turn):
    parts = [{"text": turn}]
    if not isinstance(turn, str):
        parts = [{"functionCall": {"name": name, "args": given}} for name, given in calls_of(turn)]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    # So many tokens make the client compress the history before its next request.
    usage = {"promptTokenCount": 900_000 if FILLS in json.dumps(turn) else 1000}
    return [json.dumps({"candidates": [candidate], "usageMetadata": usage})]


def run(client, project, prompt, turns):
    """Play one prompt in the test's scratch home, and return the requests to the model."""
    folder = Path.home() / ".gemini"
    folder.mkdir(exist_ok=True)
    settings = folder / "settings.json"
    present = json.loads(settings.read_bytes()) if settings.exists() else {}
    settings.write_text(json.dumps(present | _SETTINGS))
    (folder / "trustedFolders.json").write_text(json.dumps({str(project): "TRUST_FOLDER"}))

    def environment(url):
        return os.environ | {"GEMINI_API_KEY": "dummy-key", "GOOGLE_GEMINI_BASE_URL": url}

    command = [client, "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", prompt]
    return play(command, project, environment, _encode, turns)
