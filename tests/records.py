"""Transcript records, as Claude Code writes them."""

import uuid


def _record(role, content, **extra):
    message = {"role": role, "content": content}
    return {"type": role, "uuid": str(uuid.uuid4()), "message": message, **extra}


def user(text, **extra):
    return _record("user", text, **extra)


def assistant(text, **extra):
    return _record("assistant", [{"type": "text", "text": text}], **extra)


def tool(name, given, output, failed=False, **extra):
    call = f"toolu_{uuid.uuid4().hex}"
    use = {"type": "tool_use", "id": call, "name": name, "input": given}
    result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
    return [_record("assistant", [use], **extra), _record("user", [result], **extra)]


def bash(command, output="ok", **extra):
    return tool("Bash", {"command": command}, output, **extra)


def failing(command, output, **extra):
    return tool("Bash", {"command": command}, f"Exit code 1\n{output}", True, **extra)


def edit(path, new="x = 2", **extra):
    given = {"file_path": path, "old_string": "x = 1", "new_string": new}
    return tool("Edit", given, "The file was updated.", **extra)
