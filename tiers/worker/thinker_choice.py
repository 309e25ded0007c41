"""Recording the choice of a thinker, and telling an older install once what it is missing."""

from __future__ import annotations

from tiers.learning.loop import limit_key
from tiers.learning.thinkers.model import SIZES
from tiers.project.inbox import tell_user
from tiers.project.settings import save_setting
from tiers.session.locate import installed_hosts
from tiers.workspace import Workspace

MODEL_HINT = (
    "With no model, Tiers learns only plain orders and what the agent records. To learn from "
    "corrections, habits and commits too, run `tiers init --thinker claude`."
)
_SIZE_HINT = (
    "Your thinker uses a small model, as it did before. Tiers is measured only with a larger one, "
    "which costs more; to change, run `tiers init --model {}`."
)
_COMMITS_HINT = (
    "Your thinker now also reads this repository's commit messages, redacted, for the reasons that "
    "they give. `learn_from_commits = false` turns that off."
)
_HOOK_HINT = (
    "Run `tiers init` again to add one new hook. It turns on guards, which stop a known mistake "
    "before it runs, and lets the agent record what you say with no permission prompt."
)


def was_offered(workspace: Workspace) -> bool:
    """Whether the user has answered the offer of a model, so that `init` need not ask again."""
    return bool(workspace.state.meta.get("thinker_chosen"))


def choose_thinker(
    workspace: Workspace, thinker: str | None, account: str, model: str | None
) -> None:
    """Save what `init` settled."""
    from tiers.learning.jobs import JOBS

    path = workspace.project.settings_files()[2]
    if model is not None:
        save_setting(path, "model", model)
    if account:
        save_setting(path, "claude_account", account)
    if thinker:
        save_setting(path, "thinker", thinker)
        workspace.state.meta.set("thinker_chosen", "1")
        workspace.state.meta.set("told:commits", "1")
    if thinker or model:
        # A new thinker gets another try at what an earlier one failed on.
        workspace.state.messages.clear_failures()
        workspace.state.annotations.clear_failures()
        workspace.state.sessions.clear_failures()
        for job in JOBS:
            workspace.state.meta.set(limit_key(job.items_name), 0)


def tell_once(workspace: Workspace) -> None:
    """Tell an older install what it is missing. Each hint is considered only once."""
    _hint(workspace, "told:model", MODEL_HINT, workspace.settings.thinker == "rules")
    settings = workspace.settings
    is_small = settings.thinker in ("claude", "codex", "anthropic") and not settings.model
    mid_sized = SIZES.get(settings.thinker, ("NAME",))[0]
    _hint(workspace, "told:size", _SIZE_HINT.format(mid_sized), is_small)
    is_reading = settings.thinker != "rules" and settings.learn_from_commits
    _hint(workspace, "told:commits", _COMMITS_HINT, is_reading)
    _hint(workspace, "told:before_tool", _HOOK_HINT, bool(installed_hosts(workspace.state)))


def _hint(workspace: Workspace, key: str, text: str, applies: bool) -> None:
    if workspace.state.meta.get(key):
        return
    workspace.state.meta.set(key, "1")
    if applies:
        tell_user(workspace.project, text)
