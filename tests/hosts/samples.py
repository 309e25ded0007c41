"""How each host says the same things. A new host needs a class here for the contract tests."""

import json
import uuid
from pathlib import Path

from opencode_samples import OpenCode
from records import user

from tiers.hosts.claude import project_folder
from tiers.hosts.codex import codex_folder
from tiers.hosts.copilot import sessions_folder
from tiers.hosts.gemini import gemini_folder


class Claude:
    def payload(self, folder, name, **fields):
        return {"session_id": "s1", "cwd": folder, "hook_event_name": name, **fields}

    def spawn(self, folder):
        return self.payload(folder, "SessionStart", source="startup")

    def prompt(self, folder, text):
        return self.payload(folder, "UserPromptSubmit", prompt=text)

    def before_command(self, folder, command):
        return self.payload(folder, "PreToolUse", tool_name="Bash", tool_input={"command": command})

    def before_edit(self, folder, path, old, new):
        given = {"file_path": path, "old_string": old, "new_string": new}
        return self.payload(folder, "PreToolUse", tool_name="Edit", tool_input=given)

    def after_failure(self, folder, command, output):
        failure = {"hook_event_name": "PostToolUseFailure", "error": output}
        return self.before_command(folder, command) | failure

    def stop(self, folder, source):
        return self.payload(folder, "Stop", transcript_path=source)

    def new_session(self, folder):
        path = Path(project_folder(folder), f"{uuid.uuid4()}.jsonl")
        return append(path, {"type": "system", "cwd": folder})

    def say(self, source, text):
        append(Path(source), user(text))


class Codex(Claude):
    def before_edit(self, folder, path, old, new):
        patch = (
            f"*** Begin Patch\n*** Update File: {path}\n@@\n same\n-{old}\n+{new}\n*** End Patch"
        )
        given = {"command": patch}
        return self.payload(folder, "PreToolUse", tool_name="apply_patch", tool_input=given)

    def after_failure(self, folder, command, output):
        result = {"hook_event_name": "PostToolUse", "tool_response": output}
        return self.before_command(folder, command) | result

    def new_session(self, folder):
        session = str(uuid.uuid4())
        path = Path(codex_folder(), "sessions/2026/03/05", f"rollout-{session}.jsonl")
        return append(path, {"type": "session_meta", "payload": {"id": session, "cwd": folder}})

    def say(self, source, text):
        payload = {"type": "user_message", "message": text}
        append(Path(source), {"type": "event_msg", "payload": payload})


class Copilot(Claude):
    def before_edit(self, folder, path, old, new):
        given = {"path": path, "old_str": old, "new_str": new}
        return self.payload(folder, "PreToolUse", tool_name="Edit", tool_input=given)

    def after_failure(self, folder, command, output):
        text = f"{output}\n<shellId: 0 completed with exit code 1>"
        result = {"result_type": "success", "text_result_for_llm": text}
        after = {"hook_event_name": "PostToolUse", "tool_result": result}
        return self.before_command(folder, command) | after

    def new_session(self, folder):
        session = str(uuid.uuid4())
        source = str(Path(sessions_folder(), session, "events.jsonl"))
        self.add(source, "session.start", {"sessionId": session, "context": {"cwd": folder}})
        return source

    def say(self, source, text):
        self.add(source, "user.message", {"content": text, "transformedContent": f"Now. {text}"})

    def add(self, source, kind, data, **fields):
        append(Path(source), {"type": kind, "data": data, "id": str(uuid.uuid4()), **fields})


class Gemini(Claude):
    def prompt(self, folder, text):
        prompt = f"<hook_context>Earlier.</hook_context>\n\n{text}"
        return self.payload(folder, "BeforeAgent", prompt=prompt)

    def before_command(self, folder, command):
        call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        return self.payload(folder, "BeforeTool", **call)

    def before_edit(self, folder, path, old, new):
        given = {"file_path": path, "old_string": old, "new_string": new}
        return self.payload(folder, "BeforeTool", tool_name="replace", tool_input=given)

    def after_failure(self, folder, command, output):
        after = {"hook_event_name": "AfterTool"}
        after["tool_response"] = {"llmContent": self.failure(output)}
        return self.before_command(folder, command) | after

    def failure(self, output):
        lines = f"Output: {output}\nExit Code: 1\nProcess Group PGID: 7"
        return f"<untrusted_context>\n{lines}\n</untrusted_context>"

    def stop(self, folder, source):
        return self.payload(folder, "AfterAgent", transcript_path=source)

    def new_session(self, folder):
        session, own = str(uuid.uuid4()), Path(gemini_folder(), "tmp", Path(folder).name)
        path = own / "chats" / f"session-2026-03-05T10-00-{session[:8]}.jsonl"
        append(path, {"sessionId": session, "projectHash": "0f", "kind": "main"})
        (own / ".project_root").write_text(folder)
        return str(path)

    def say(self, source, text):
        append(Path(source), {"id": str(uuid.uuid4()), "type": "user", "content": [{"text": text}]})
        append(Path(source), {"$set": {"lastUpdated": "2026-03-05T10:00:00Z"}})


def append(path, record):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        print(json.dumps(record), file=file)
    return str(path)


SAMPLES = {
    "claude": Claude(),
    "codex": Codex(),
    "copilot": Copilot(),
    "gemini": Gemini(),
    "opencode": OpenCode(),
}
