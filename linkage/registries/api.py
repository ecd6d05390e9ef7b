"""The ClinicalTrials.gov API v2: paging politely, and saying why it fails."""

import re
import time
from datetime import date
from typing import Any

import requests
from requests.adapters import Retry

from linkage.errors import UnavailableError
from linkage.registries.json_studies import MODULES
from linkage.settings import BULK_DOWNLOAD_URL
from linkage.text.normalise import one_line, strip_html

PAGE_SIZE = 1_000
_RETRIES = 5
# With the default pause, these outlast a limit on requests that holds for eight minutes.
_RETRIES_WHEN_BUSY = 10
_STYLING = re.compile(r"(?is)<(style|script)\b.*?(?:</\1>|$)")
_REFUSALS = {
    400: "It does not take this request, so running again will not help. Check --api-url, or upgrade trial-link.",
    403: "It turns away some networks and cloud addresses, and running again will not help. Download "
    f"{BULK_DOWNLOAD_URL} in a browser, or AACT's flat files, and pass the zip with --registry.",
    404: "Check --api-url.",
}
STUDY_FIELDS = ",".join(f"protocolSection.{module}Module" for module in MODULES)
ID_FIELD = "protocolSection.identificationModule.nctId"


class PageTokenRefusedError(UnavailableError):
    """Tokens do not last, so an old one cannot be resumed from."""


class Api:
    def __init__(self, base_url: str, *, timeout: float, pause: float) -> None:
        self._base_url, self._timeout, self._pause = base_url.rstrip("/"), timeout, pause
        # urllib3 waits for as long as Retry-After asks, and otherwise backs off.
        retry = Retry(
            _RETRIES_WHEN_BUSY,
            connect=_RETRIES,
            read=_RETRIES,
            backoff_factor=pause,
            status_forcelist=(429, 500, 502, 503, 504),
            raise_on_status=False,
        )
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "trial-link"
        self._session.mount(self._base_url, requests.adapters.HTTPAdapter(max_retries=retry))

    def data_timestamp(self) -> str:
        """When the service last took in data, which may be days ago."""
        stamp = str(self._get("version", {}).get("dataTimestamp"))
        try:
            date.fromisoformat(stamp[:10])
        except ValueError as error:
            raise self._unavailable("its /version gave no dataTimestamp") from error
        return stamp

    def page(self, query: dict[str, str], token: str | None) -> dict[str, Any]:
        """A page may be empty and still have a `nextPageToken`."""
        time.sleep(self._pause)
        page = self._get("studies", query | {"pageSize": str(PAGE_SIZE)} | ({"pageToken": token} if token else {}))
        if not isinstance(page.get("studies"), list) or (token and page.get("nextPageToken") == token):
            raise self._unavailable("it sent something other than the next page of studies")
        return page

    def _get(self, path: str, parameters: dict[str, str]) -> dict[str, Any]:
        """urllib3 retries up to a reply's headers. A body that is cut or stalls is asked for again here."""
        for attempt in range(_RETRIES + 1):
            with self._open(path, parameters) as response:
                try:
                    content = response.json()
                except requests.RequestException as error:
                    cause = f"its reply was cut short, or is not JSON ({str(error)[:200]})"
                    time.sleep(self._pause * 2**attempt * (attempt < _RETRIES))
                    continue
            if not isinstance(content, dict):
                raise self._unavailable("it did not send a JSON object")
            return content
        raise self._unavailable(cause)

    def _open(self, path: str, parameters: dict[str, str]) -> requests.Response:
        try:
            address = f"{self._base_url}/{path}"
            response = self._session.get(address, params=parameters, timeout=self._timeout, stream=True)
            if response.status_code == 400 and "pageToken" in parameters:
                raise PageTokenRefusedError("ClinicalTrials.gov refused a page token. Run `trial-link sync` again.")
            if response.status_code in _REFUSALS:
                raise self._refused(response)
            response.raise_for_status()
        except requests.RequestException as error:
            raise self._unavailable(str(error)[:300]) from error
        return response

    def _refused(self, response: requests.Response) -> UnavailableError:
        reason = one_line(strip_html(_STYLING.sub("", response.text[:20_000])))[:300] or response.reason
        return UnavailableError(
            f'{self._base_url} answered {response.status_code}: "{reason}". {_REFUSALS[response.status_code]} '
            "The registry is unchanged."
        )

    def _unavailable(self, cause: str) -> UnavailableError:
        return UnavailableError(
            f"Cannot fetch from {self._base_url}: {cause}. The registry is unchanged. "
            "Run `trial-link sync` again later: it goes on from the pages that it has."
        )
