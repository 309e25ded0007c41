"""One call by an SDK: its route, its deadline and what its errors mean."""

from __future__ import annotations

import ipaddress
import threading
import urllib.request
from collections.abc import Callable
from concurrent.futures import Future
from types import ModuleType
from typing import TypeVar
from urllib.parse import urlsplit

import httpx2

from tiers.learning.thinkers.endpoint import Endpoint, host_of
from tiers.learning.thinkers.model import (
    BriefFailed,
    ThinkerFailed,
    TimedOut,
    as_object,
    depends_on_brief,
)
from tiers.text.width import shorten

Answer = TypeVar("Answer")

WRONG_SERVER = "The endpoint's answer is not a model's reply; check base_url."

# Connecting has a limit of its own, so that a dead host is not taken for a slow model.
_CONNECT_SECONDS = 15
# A socket refuses a timeout that is much longer.
_MOST_READ_SECONDS = 1_000_000
_PLAIN_HEADERS = (
    "accept",
    "accept-encoding",
    "anthropic-version",
    "content-length",
    "content-type",
    "host",
    "user-agent",
)


def exchange(
    sdk: ModuleType,
    endpoint: Endpoint,
    key_headers: dict[str, str],
    send: Callable[[httpx2.Client], Answer],
    seconds: int,
) -> Answer:
    """Return what `send` gets from an SDK within `seconds`, its retries included.

    `key_headers` are the only credentials that a server other than the maker's gets.
    The SDKs do not validate an answer, so any field of it may be missing or of another type.
    """
    try:
        # Closing the client keeps a call that was given up on from being retried.
        with _http_client(endpoint, key_headers, seconds) as client:
            answer = _within(seconds, lambda: send(client))
    except sdk.APIStatusError as error:
        said = as_object(error.body).get("error") or error.body or error.response.reason_phrase
        raise reported_failure(endpoint, error.status_code, said) from None
    except (
        sdk.APIError,
        httpx2.HTTPError,
        httpx2.InvalidURL,
        OSError,
        UnicodeEncodeError,
    ) as error:
        cause = error.__cause__ or error
        route = " through the proxy" if _proxy_for(endpoint) else ""
        said = _quoted(endpoint, str(cause) or type(cause).__name__)
        raise ThinkerFailed(f"The request to {endpoint.host}{route} failed: {said}") from None
    except (ValueError, RecursionError):
        raise ThinkerFailed(WRONG_SERVER) from None
    if not isinstance(answer, sdk.BaseModel):
        raise ThinkerFailed(WRONG_SERVER)
    if said := getattr(answer, "error", None):
        raise reported_failure(endpoint, 200, said)
    return answer


def reported_failure(endpoint: Endpoint, status: int, error: object) -> ThinkerFailed:
    """The failure for an error that the server sent. `error` is text or an error object."""
    if httpx2.codes.is_redirect(status):
        return ThinkerFailed(f"{endpoint.host} redirects; set base_url to the final address.")
    details, code = as_object(error), str(status)
    cause = str(details.get("message") or error)
    # Some gateways answer 200, with the true status inside.
    if status == 200:
        code = str(details.get("code") or details.get("type") or "an error")
    message = f"{endpoint.host} answered {code}: {_quoted(endpoint, cause)}"
    if code in ("context_length_exceeded", "request_too_large") or depends_on_brief(code, cause):
        return BriefFailed(message)
    if code not in ("401", "403"):
        return ThinkerFailed(message)
    if endpoint.key_variable:
        return ThinkerFailed(f"{message}; check {endpoint.key_variable}.")
    return ThinkerFailed(f"{message}; set api_key_env to the variable with this server's key.")


def _within(seconds: int, call: Callable[[], Answer]) -> Answer:
    """An SDK's own timeout is for each read of each try, so a dripping reply never meets it."""
    outcome: Future[Answer] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return outcome.result(min(seconds, threading.TIMEOUT_MAX))
    except TimeoutError:
        raise TimedOut.after(seconds) from None


def _http_client(endpoint: Endpoint, key_headers: dict[str, str], seconds: int) -> httpx2.Client:
    def drop_makers_headers(request: httpx2.Request) -> None:
        # The SDKs add headers from the environment: tokens, an organisation, a project.
        for name in set(request.headers) - set(_PLAIN_HEADERS):
            del request.headers[name]
        request.headers.update(key_headers)

    return httpx2.Client(
        transport=_transport(endpoint),
        # A little after the deadline, to hang up on a call that was given up on.
        timeout=httpx2.Timeout(min(seconds + 1, _MOST_READ_SECONDS), connect=_CONNECT_SECONDS),
        # A redirect would take the key and the brief to another host.
        follow_redirects=False,
        event_hooks={"request": [] if endpoint.is_makers else [drop_makers_headers]},
    )


def _transport(endpoint: Endpoint) -> httpx2.HTTPTransport:
    # The proxy's address stays out of the messages, since it may hold a password.
    remedy = f"set {urlsplit(endpoint.url).scheme.upper()}_PROXY to an http:// proxy"
    malformed = ThinkerFailed(f"The proxy's address is malformed or unsupported; {remedy}.")
    if (proxy := _proxy_for(endpoint)) and not host_of(proxy):
        raise malformed
    try:
        return httpx2.HTTPTransport(proxy=proxy or None)
    except ImportError:
        raise ThinkerFailed(f"A SOCKS proxy needs socksio; install it, or {remedy}.") from None
    except (ValueError, httpx2.InvalidURL):
        raise malformed from None


def _proxy_for(endpoint: Endpoint) -> str:
    """The proxy's URL, or empty. Left alone, httpx would fail on a proxy that it does not use."""
    parts = urlsplit(endpoint.url)
    proxies = urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or _is_loopback(endpoint.host) or urllib.request.proxy_bypass(parts.netloc):
        return ""
    if "://" not in proxy:
        return f"http://{proxy}"
    return proxy


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".endswith(".localhost")
    # Servers print 0.0.0.0 as their address, and people copy it.
    return address.is_loopback or address.is_unspecified


def _quoted(endpoint: Endpoint, text: str) -> str:
    """A server's words, shortened and without the key, which some repeat."""
    if endpoint.key_variable:
        text = text.replace(endpoint.key, "[key]")
    return shorten(text, 200)
