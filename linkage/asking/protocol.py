"""OpenAI's chat protocol, spoken to a server or written as batch files."""

import json
import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from linkage.asking.prompts import Prompt
from linkage.asking.replies import Reply
from linkage.errors import InputError, UnavailableError
from linkage.progress import progress
from linkage.text.normalise import one_line

log = logging.getLogger(__name__)

KEY_VARIABLE = "TRIAL_LINK_API_KEY"
_RETRIES, _LONGEST_EXCUSE = 3, 300
# A question may be too long for the model. When so many in a row are refused, the cause is another.
_MOST_REFUSALS, _REFUSALS = 5, (400, 413, 422)


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice] = msgspec.field(default_factory=list)
    model: str = ""

    def reply(self) -> Reply:
        return Reply(self.model, "".join(one.message.content or "" for one in self.choices[:1]))


class _Response(msgspec.Struct):
    status_code: int = 200
    body: _Completion | None = None


class _Line(msgspec.Struct):
    custom_id: str
    response: _Response | None


def request_lines(prompts: Sequence[Prompt], model: str) -> Iterator[str]:
    for one in prompts:
        body = {"model": model, **one.body}
        yield json.dumps({"custom_id": one.key, "method": "POST", "url": "/v1/chat/completions", "body": body}) + "\n"


def read_answers(path: Path) -> dict[str, Reply]:
    """By request. One that failed is left out, and so is asked again."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    replies = {}
    for number, text in enumerate(path.read_text("utf-8-sig", "replace").split("\n"), 1):
        try:
            line = msgspec.json.decode(text, type=_Line) if text.strip() else None
        except msgspec.DecodeError as error:
            raise InputError(f"Line {number} of {path} is not an answer in OpenAI's batch format: {error}.") from error
        if line and line.response and line.response.status_code == 200 and line.response.body:
            replies[line.custom_id] = line.response.body.reply()
    if len(names := {one.served_as for one in replies.values()} - {""}) > 1:
        raise InputError(f"{path} has answers of several models: {', '.join(sorted(names))}. Each needs its own exam.")
    return replies


class Server:
    def __init__(self, address: str, model: str) -> None:
        import openai

        try:
            parts = urlsplit(address)
            is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or parts.username or parts.query:
            raise InputError(
                f"--server needs an address such as http://localhost:8080/v1. A key goes in {KEY_VARIABLE}."
            )
        self._address, self._model = address if parts.path.strip("/") else f"{address.rstrip('/')}/v1", model
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} has a character that no key has.")
        # Left to itself, the client would send OpenAI's own key, and follow a redirect to any other host.
        self._client = openai.OpenAI(
            base_url=self._address,
            api_key=self._key or "none",
            max_retries=_RETRIES,
            default_headers=dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit()),  # type: ignore[arg-type]
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, prompts: Sequence[Prompt]) -> Iterator[tuple[str, Reply]]:
        """A question that the server refuses gets an empty reply, which is no answer."""
        import openai

        refused: list[tuple[str, Reply]] = []
        with progress("Asking", len(prompts)) as advance:
            for prompt in prompts:
                try:
                    raw = self._client.chat.completions.with_raw_response.create(model=self._model, **prompt.body)
                    completion = msgspec.json.decode(raw.content, type=_Completion)
                except openai.APIStatusError as error:
                    refused.append((prompt.key, Reply("", "")))
                    if error.status_code not in _REFUSALS or len(refused) == _MOST_REFUSALS:
                        wants = f" (the key goes in {KEY_VARIABLE})" * (error.status_code == 401)
                        raise self._failure(f"answered {error.status_code}{wants}: {error.response.text}") from None
                    log.warning("The server refused a question: %s", self._told(error.response.text))
                except openai.APIConnectionError as error:
                    raise self._failure(f"cannot be reached: {error.__cause__ or error}") from None
                except msgspec.DecodeError:
                    raise self._failure("does not speak OpenAI's chat protocol") from None
                else:
                    if not completion.choices:
                        raise self._failure(f"sent no reply: {raw.text}")
                    yield from (*refused, (prompt.key, completion.reply()))
                    refused = []
                advance(1)
        yield from refused

    def _failure(self, cause: str) -> UnavailableError:
        return UnavailableError(
            f"The server at {self._address} {self._told(cause).rstrip('.')}. "
            "The replies so far are kept: run again to go on."
        )

    def _told(self, text: str) -> str:
        """A server may repeat the key in its complaint."""
        return one_line(text.replace(self._key, "[the key]") if self._key else text)[:_LONGEST_EXCUSE]
