"""The secret that keeps the machine's other accounts out of the review page."""

import secrets
import stat
from html import escape
from pathlib import Path

from flask import Flask, Response, abort, request

from linkage.storage.audience import Audience
from linkage.storage.files import replacing
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest

_SECONDS_REMEMBERED = 90 * 24 * 3600
_REFUSAL = "This page needs its secret. Open the whole address that `trial-link review` printed."


def secret_of(workspace: Workspace) -> str:
    """It is kept, so that a team's address outlasts a restart."""
    path = workspace.review_secret
    with workspace.lock("secret", wait=True):
        if not (path.exists() and path.read_text(encoding="utf-8").strip()):
            with replacing(path, _deciders(workspace)) as draft:
                draft.write_text(secrets.token_urlsafe(24) + "\n", encoding="utf-8")
    return path.read_text(encoding="utf-8").strip()


def page_leading_to(address: str, workspace: Workspace) -> Path:
    """For the browser to open. The address itself would show in every account's list of processes."""
    with replacing(workspace.review_page, _deciders(workspace)) as draft:
        draft.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={escape(address)}">', "utf-8")
    return workspace.review_page.resolve()


def require_secret(app: Flask, secret: str) -> None:
    """It comes once in the address, and from then on in a cookie."""
    # A host's ports share their cookies, so each workspace's has a name of its own.
    cookie = f"trial-link-{digest(secret)[:8]}"

    def is_right(given: str) -> bool:
        return secrets.compare_digest(given.encode(), secret.encode())

    @app.before_request
    def admit() -> Response | None:
        if (request.endpoint or "").endswith(".html") and is_right(request.args.get("secret", "")):
            response = Response(status=303, headers={"Location": request.path})
            response.set_cookie(cookie, secret, max_age=_SECONDS_REMEMBERED, httponly=True, samesite="Lax")
            return response
        return None if is_right(request.cookies.get(cookie, "")) else abort(403, _REFUSAL)


def _deciders(workspace: Workspace) -> Audience:
    """A group that may write in the workspace can decide without the page, and any of them may start it."""
    folder = workspace.folder.stat()
    return folder.st_gid if folder.st_mode & stat.S_IWGRP else "owner"
