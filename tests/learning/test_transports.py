"""What each model thinker sends, to whom, and what it makes of the answer."""

import asyncio
import json
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import drive_claude
import httpx2
import pytest
from drive_claude import Claude, ScriptedModel, structured

from tiers.hosts.claude.client import Account
from tiers.learning.thinkers import claude
from tiers.learning.thinkers.model import (
    BriefFailed,
    Request,
    ThinkerFailed,
    TimedOut,
    Usage,
    model_thinker,
    prompt_tokens,
)
from tiers.project.settings import Settings

SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
REQUEST = Request("Answer in JSON.", "Is it so?", SCHEMA)
OK = {"ok": True}
KEY = "sk-ant-dummy-0123456789abcdefghijklmnop"
both_apis = pytest.mark.parametrize("api", ["anthropic", "openai"])


def reply(text='{"ok": true}', stop=None, tokens=70):
    """An answer in both APIs' shapes at once."""
    return {
        "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}],
        "stop_reason": stop,
        "choices": [{"message": {"content": text}, "finish_reason": stop}],
        "usage": {"input_tokens": tokens, "prompt_tokens": tokens, "output_tokens": None},
    }


def ask(api, settings, request=REQUEST, usage=None):
    return model_thinker(api)(settings, request, usage or Usage())


def fails(kind, cause, *arguments):
    with pytest.raises(ThinkerFailed, match=cause) as caught:
        ask(*arguments)
    assert type(caught.value) is kind
    return str(caught.value)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        server = self.server
        server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.headers, server.path = str(self.headers), self.path
        data = server.reply
        if not isinstance(data, bytes):
            data = json.dumps(data).encode()
        self.send_response(server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Location", f"{server.url}/moved")
        self.send_header("Retry-After-Ms", server.retry_after)
        self.end_headers()
        with suppress(ConnectionError):
            for start in range(0, len(data), 10):
                self.wfile.write(data[start : start + 10])
                time.sleep(server.pause)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.reply, server.pause, server.bodies = 200, reply(), 0, []
        server.retry_after = "1"
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.settings = Settings(model="m", base_url=server.url, model_timeout=20)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def sent(monkeypatch):
    """The requests for hosts that are not on loopback. They never reach a socket."""
    requests = []

    def answer(request):
        requests.append(request)
        return httpx2.Response(200, json=reply())

    monkeypatch.setattr(httpx2, "HTTPTransport", lambda proxy: httpx2.MockTransport(answer))
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return requests


@both_apis
@pytest.mark.parametrize(
    ("status", "body", "kind", "cause"),
    [
        (400, {"error": {"message": "too long"}}, BriefFailed, "400: too long"),
        (413, b"<html>Too large</html>", BriefFailed, "413.*Too large"),
        (422, {"detail": "bad input"}, BriefFailed, "422.*bad input"),
        (400, {"error": {"message": "Your credit balance is too low"}}, ThinkerFailed, "credit"),
        (401, {"error": "who?"}, ThinkerFailed, "set api_key_env"),
        (429, {"error": {"message": "slow down"}}, ThinkerFailed, "slow down"),
        (500, b"", ThinkerFailed, "500"),
        (307, b"", ThinkerFailed, "redirects"),
        (200, {"error": "no model is loaded"}, ThinkerFailed, "no model is loaded"),
        (200, {"error": {"code": 400, "message": "too long"}}, BriefFailed, "too long"),
        (200, b"<html>", ThinkerFailed, "check base_url"),
        (200, b"<html>\xff", ThinkerFailed, "check base_url"),
        (200, [], ThinkerFailed, "check base_url"),
        (200, {"choices": [None], "content": 3, "usage": "x"}, ThinkerFailed, "check base_url"),
        (200, reply("Sure!"), BriefFailed, "not valid JSON"),
        (200, reply(None), BriefFailed, "not valid JSON"),
    ],
)
def test_a_failure_has_its_true_kind_and_cause(server, api, status, body, kind, cause):
    server.status, server.reply = status, body
    fails(kind, cause, api, server.settings)
    assert len(server.bodies) == (3 if status in (429, 500) else 1)


@both_apis
def test_a_call_that_was_given_up_on_is_not_retried(server, api):
    ask(api, server.settings)  # The SDK imports much on its first call.
    server.status, server.retry_after = 429, "1200"
    fails(TimedOut, "model_timeout", api, replace(server.settings, model_timeout=1))
    time.sleep(1)
    assert len(server.bodies) <= 2


@both_apis
def test_a_very_long_timeout_is_no_limit(server, api):
    assert ask(api, replace(server.settings, model_timeout=10**20)) == OK


def test_an_error_inside_a_choice_is_reported(server):
    server.reply = {"choices": [{"error": {"code": 502, "message": "provider down"}}]}
    fails(ThinkerFailed, "502: provider down", "openai", server.settings)


@pytest.mark.parametrize(
    ("api", "stop", "cause"),
    [
        ("anthropic", "refusal", "refused"),
        ("anthropic", "max_tokens", "cut off"),
        ("anthropic", "schema_enforcement_failed", "schema"),
        ("anthropic", "model_context_window_exceeded", "window_tokens"),
        ("openai", "content_filter", "refused"),
        ("openai", "length", "cut off"),
    ],
)
def test_a_bad_stop_fails_the_brief_and_is_metered(server, api, stop, cause):
    server.reply, usage = reply(stop=stop), Usage()
    fails(BriefFailed, cause, api, server.settings, REQUEST, usage)
    assert usage == Usage(input_tokens=70)


@pytest.mark.parametrize(
    "content",
    [
        '<think>Maybe {"ok": false}.</think>\n```json\n{"ok": true}\n```',
        'Let me see.</think>{"ok": true}',
        '{"ok": true, "text": "Strip </think> tags."}',
        [{"type": "thinking", "thinking": []}, {"type": "text", "text": '{"ok": true}'}],
    ],
)
def test_the_json_is_found_in_what_compatible_servers_send(server, content):
    server.reply = reply(content)
    assert ask("openai", server.settings)["ok"] is True


@both_apis
def test_the_timeout_bounds_a_dripping_reply(server, api):
    model_thinker(api)
    server.pause, start = 0.2, time.monotonic()
    fails(TimedOut, "model_timeout", api, replace(server.settings, model_timeout=1))
    assert time.monotonic() - start < 3


@both_apis
def test_a_caller_may_have_an_event_loop(server, api):
    async def call():
        return ask(api, server.settings)

    assert asyncio.run(call()) == OK


@both_apis
def test_a_server_that_is_down_is_named(server, api):
    server.shutdown()
    server.server_close()
    fails(ThinkerFailed, "127.0.0.1 failed", api, server.settings)


@both_apis
@pytest.mark.parametrize("url", ["localhost:1", "http://[::1", "http://localhost:99999", "http://"])
def test_a_malformed_base_url_is_named(api, url):
    fails(ThinkerFailed, "base_url is not", api, Settings(model="m", base_url=url))


@both_apis
def test_prompt_and_reply_fit_the_window(server, api):
    settings = replace(server.settings, window_tokens=4096)
    ask(api, settings)
    assert server.bodies[-1]["max_tokens"] + prompt_tokens(settings) == 4096
    ask(api, settings, replace(REQUEST, brief="я" * 3500))
    assert server.bodies[-1]["max_tokens"] <= 4096 - 3500
    fails(BriefFailed, "window_tokens", api, settings, replace(REQUEST, brief="я" * 4096))
    assert len(server.bodies) == 2


@both_apis
def test_a_prompt_that_the_server_cut_is_noticed(server, api):
    request = replace(REQUEST, brief="word " * 8000)
    for tokens in (999, 8000):
        server.reply = reply(tokens=tokens)
        assert ask(api, server.settings, request) == OK
    server.reply = reply(tokens=4096)
    fails(BriefFailed, "window_tokens", api, server.settings, request)


@pytest.mark.parametrize(
    ("url", "options", "has_key"),
    [
        ("", {"max_completion_tokens": 16_000}, True),
        ("https://eu.api.openai.com/v1", {"max_completion_tokens": 16_000}, True),
        ("https://shop.openai.azure.com/openai/v1", {"max_completion_tokens": 8000}, False),
        ("https://api.openai.com.invalid/v1", {"max_tokens": 8000, "temperature": 0}, False),
    ],
)
def test_each_openai_host_gets_its_own_options(sent, url, options, has_key):
    ask("openai", Settings(model="m", base_url=url))
    body = json.loads(sent[0].content)
    assert {name: body[name] for name in body.keys() - {"model", "messages"}} == {
        "response_format": body["response_format"],
        **options,
    }
    assert (KEY in sent[0].headers["Authorization"]) == has_key


def test_anthropic_gets_its_key_or_token_and_the_default_model(sent, monkeypatch):
    ask("anthropic", Settings())
    body = json.loads(sent[0].content)
    assert (body["model"], body["max_tokens"]) == ("claude-haiku-5-5", 16_000)
    assert KEY in " ".join(sent[0].headers.values())
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    fails(ThinkerFailed, "set ANTHROPIC_API_KEY", "anthropic", Settings())
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "token")
    ask("anthropic", Settings())
    assert sent[1].headers["Authorization"] == "Bearer token"


@both_apis
def test_api_key_env_wins_at_the_makers_endpoint(sent, api, monkeypatch):
    settings = Settings(model="m", api_key_env="MINE")
    fails(ThinkerFailed, "set MINE", api, settings)
    monkeypatch.setenv("MINE", "“mine”")
    fails(ThinkerFailed, "MINE has characters", api, settings)
    assert KEY not in fails(ThinkerFailed, "name of", api, replace(settings, api_key_env=KEY))
    monkeypatch.setenv("MINE", "my-key\n")
    ask(api, settings)
    headers = " ".join(sent[0].headers.values())
    assert "my-key" in headers
    assert sent[0].extensions["timeout"]["read"] > settings.model_timeout
    assert KEY not in headers


@both_apis
def test_another_server_gets_only_the_key_that_is_named_for_it(server, api, monkeypatch):
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"{api.upper()}_{name}", KEY)
    monkeypatch.setenv(f"{api.upper()}_CUSTOM_HEADERS", f"Authorization: {KEY}\nX-Pass: {KEY}")
    monkeypatch.setenv(f"{api.upper()}_BASE_URL", server.url)
    for settings in (server.settings, Settings(model="m")):
        ask(api, settings)
        assert KEY not in server.headers
    monkeypatch.setenv("MINE", "my-key")
    server.status, server.reply = 401, {"error": "my-key is wrong"}
    message = fails(ThinkerFailed, "check MINE", api, replace(server.settings, api_key_env="MINE"))
    assert "my-key" in server.headers
    assert "my-key" not in message


@both_apis
def test_only_a_remote_server_is_reached_through_the_proxy(server, api, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url)
    monkeypatch.setenv("ALL_PROXY", server.url.replace("http", "socks5"))
    for url in (server.url, server.url.replace("127.0.0.1", "localhost")):
        ask(api, replace(server.settings, base_url=url))
        assert server.path.startswith("/")
    ask(api, replace(server.settings, base_url="http://model.invalid"))
    assert server.path.startswith("http://model.invalid/")


@both_apis
@pytest.mark.parametrize(
    ("proxy", "cause"),
    [
        ("socks5://me:secret@127.0.0.1:1", "SOCKS"),
        ("ftp://me:secret@127.0.0.1", "unsupported"),
        ("http://me:secret@127.0.0.1:port", "malformed"),
        ("http://me:secret@127.0.0.1:99999", "malformed"),
    ],
)
def test_an_unusable_proxy_is_a_clear_error(api, proxy, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("ALL_PROXY", proxy)
    settings = Settings(model="m", base_url="http://model.invalid")
    assert "secret" not in fails(ThinkerFailed, cause, api, settings)


def fake_claude(folder, script):
    path = folder / "fake-claude"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return Settings(claude_command=str(path))


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo \"error: unknown option '--safe-mode'\" >&2; exit 1", r"2\.1\.169 or later"),
        ("echo Segmentation fault >&2; exit 139", "Segmentation fault"),
        ("echo Hello", "Hello"),
    ],
)
def test_an_old_or_broken_client_is_reported(tmp_path, script, cause):
    settings = fake_claude(tmp_path, script)
    fails(ThinkerFailed, cause, "claude", settings)
    with pytest.raises(ThinkerFailed, match=cause):
        claude.account(settings)


def test_a_missing_client_a_slow_one_and_a_bad_setting_are_reported(tmp_path):
    with pytest.raises(ThinkerFailed, match="install Claude Code"):
        claude.account(Settings(claude_command=str(tmp_path / "absent")))
    slow = replace(fake_claude(tmp_path, "sleep 30"), model_timeout=1)
    fails(TimedOut, "model_timeout", "claude", slow)
    fails(ThinkerFailed, "login, key or auto", "claude", replace(slow, claude_account="mine"))


@pytest.fixture
def real(claude_bin, tmp_path, home, monkeypatch):
    """A scripted model, and an environment in which the real client has a key for it."""
    with ScriptedModel() as model:
        for name, value in Claude(tmp_path, home, claude_bin).environment(model).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        # With these, a client set up for a cloud looks for no metadata service.
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setenv("METADATA_SERVER_DETECTION", "none")
        model.settings = Settings(claude_command=claude_bin, model_timeout=60)
        yield model


def log_in(home):
    login = {"accessToken": "dummy-login", "expiresAt": 10**13, "scopes": ["user:inference"]}
    (home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": login}))


@pytest.mark.parametrize(
    ("setting", "logged_in", "chosen", "payer"),
    [
        ("auto", True, "login", "your Claude subscription"),
        ("login", True, "login", "your Claude subscription"),
        ("key", True, "key", "the API key in ANTHROPIC_API_KEY"),
        ("auto", False, "key", "the API key in ANTHROPIC_API_KEY"),
    ],
)
def test_the_named_payer_is_the_one_charged(
    real, server, home, monkeypatch, setting, logged_in, chosen, payer
):
    if logged_in:
        log_in(home)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    server.status, server.reply = 400, {"error": {"message": "bad input"}}
    settings = replace(real.settings, claude_account=setting)
    assert claude.account(settings) == Account(chosen, payer)
    fails(BriefFailed, "bad input", "claude", settings)
    assert (KEY in server.headers) == (chosen == "key")
    assert ("dummy-login" in server.headers) == (chosen == "login")


@pytest.mark.parametrize(("setting", "declined"), [("login", []), ("auto", [KEY[-20:]])])
def test_a_key_that_may_not_be_used_is_no_log_in(real, home, setting, declined):
    config = {"customApiKeyResponses": {"rejected": declined}}
    (home / ".claude/.claude.json").write_text(json.dumps(config))
    settings = replace(real.settings, claude_account=setting)
    fails(ThinkerFailed, "auth login.*claude_account", "claude", settings)
    with pytest.raises(ThinkerFailed, match="not logged in"):
        claude.account(settings)
    assert not real.requests


@pytest.mark.parametrize(
    ("variable", "payer"),
    [
        ("CLAUDE_CODE_USE_BEDROCK", "Amazon Bedrock"),
        ("CLAUDE_CODE_USE_VERTEX", "Vertex AI"),
        ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN"),
        ("CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
    ],
)
def test_a_cloud_or_a_token_is_named_as_the_payer(real, monkeypatch, variable, payer):
    monkeypatch.setenv(variable, "1")
    assert payer in claude.account(real.settings).payer


@pytest.mark.parametrize(
    ("name", "config", "payer"),
    [
        (".claude.json", {"primaryApiKey": "dummy"}, "Console"),
        ("settings.json", {"apiKeyHelper": "echo dummy"}, "apiKeyHelper"),
        ("settings.json", {"env": {"ANTHROPIC_API_KEY": "dummy"}}, "Claude Code's settings"),
    ],
)
def test_a_key_that_the_client_holds_is_named_as_the_payer(real, home, name, config, payer):
    (home / ".claude" / name).write_text(json.dumps(config))
    assert payer in claude.account(real.settings).payer


def test_the_real_client_answers_and_is_metered(real):
    real.queues["side"].append(structured(OK))
    usage = Usage()
    assert ask("claude", real.settings, REQUEST, usage) == OK
    assert min(usage.input_tokens, usage.output_tokens, usage.dollars) > 0


@pytest.mark.parametrize(
    ("turn", "cause"), [("Yes.", "no structured output"), (structured({"ok": 3}), "schema")]
)
def test_the_real_client_fails_a_brief_that_gets_no_structure(real, turn, cause):
    real.queues["side"].extend([turn] * 8)
    fails(BriefFailed, cause, "claude", real.settings)


@pytest.mark.parametrize(
    ("stop", "cause"),
    [("refusal", "refused"), ("max_tokens", "cut off"), ("model_context_window_exceeded", "full")],
)
def test_the_real_client_fails_a_brief_on_a_bad_stop(real, monkeypatch, stop, cause):
    stream = drive_claude._stream
    monkeypatch.setattr(drive_claude, "_stream", lambda sent: stream(sent | {"stop_reason": stop}))
    fails(BriefFailed, cause, "claude", real.settings)


@pytest.mark.parametrize(
    ("message", "kind", "cause"),
    [
        ("prompt is too long: 300000 tokens > 200000 maximum", BriefFailed, "window_tokens"),
        ("Your credit balance is too low to access the Anthropic API", ThinkerFailed, "Credit"),
    ],
)
def test_the_real_client_tells_the_brief_from_the_account(
    real, server, monkeypatch, message, kind, cause
):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    server.status = 400
    server.reply = {"type": "error", "error": {"type": "invalid_request_error", "message": message}}
    fails(kind, cause, "claude", real.settings)
