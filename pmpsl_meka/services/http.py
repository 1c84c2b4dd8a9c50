"""Web requests with retries, whose failures a user can read."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from .. import __version__
from ..core import limits
from ..core.errors import ServiceError

if TYPE_CHECKING:
    import requests

#: Told how much is done and the total, which is 0 while it is unknown.
Progress = Callable[[int, int], None]

#: Seconds to wait for a connection, and for each piece of the answer.
TIMEOUT = (15.0, 120.0)
#: Seconds to wait before each retry, unless the server asks for longer.
WAITS = (0.25, 0.5, 1.0, 2.0, 4.0)
_BUSY_STATUSES = (429, 500, 502, 503, 504)
_LONGEST_RETRY_AFTER = 300


class PassingError(ServiceError):
    """A failure that asking again may cure, after at least ``wait`` seconds."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Reply(NamedTuple):
    """``next_page`` is the Link header's address, or empty."""

    status: int
    headers: Mapping[str, str]
    body: bytes
    next_page: str


def retried[Result](attempt: Callable[[], Result]) -> Result:
    """Call ``attempt`` until it raises no :class:`PassingError`.

    An attempt both asks and checks the answer, since services also fail after they have sent status 200.
    urllib3's own retries end at the headers.
    """
    for wait in WAITS:
        try:
            return attempt()
        except PassingError as error:
            time.sleep(max(wait, error.wait))
    try:
        return attempt()
    except PassingError as error:
        # No longer a passing one, so that nested retries do not multiply.
        raise ServiceError(str(error)) from None


def session() -> "requests.Session":
    import requests

    client = requests.Session()
    client.headers["User-Agent"] = f"pmpsl-meka/{__version__}"
    return client


def request(
    client: "requests.Session",
    url: str,
    *,
    form: Mapping[str, str | None] | None = None,
    accept: tuple[int, ...] = (),
    follow_redirects: bool = True,
    progress: Progress | None = None,
) -> Reply:
    """Ask once, by POST if there is a ``form``. An error status not in ``accept`` raises.

    Messages name only the host, and the library's exception is left out, because both the address and
    that exception's text can hold an API key.
    """
    import requests

    method = "GET" if form is None else "POST"
    try:
        host = urlsplit(url).hostname or "the service"
        with client.request(
            method, url, data=form, timeout=TIMEOUT, allow_redirects=follow_redirects, stream=True
        ) as response:
            if not response.ok and response.status_code not in accept:
                raise _refusal(host, response)
            next_page = response.links.get("next", {}).get("url", "")
            return Reply(response.status_code, response.headers, _body(host, response, progress), next_page)
    except ValueError:
        raise ServiceError("the service's address is not a valid http or https address") from None
    except requests.TooManyRedirects:
        raise ServiceError(f"{host} redirects without end") from None
    except requests.RequestException as error:
        raise PassingError(f"{host} {_cause(error)}") from None


def download(url: str, check: Callable[[bytes], None], progress: Progress | None = None) -> bytes:
    """One file, asked for again while ``check`` raises :class:`PassingError`. ``progress`` counts bytes."""

    def attempt() -> bytes:
        body = request(client, url, progress=progress).body
        check(body)
        return body

    with session() as client:
        return retried(attempt)


def _body(host: str, response: "requests.Response", progress: Progress | None) -> bytes:
    length = response.headers.get("Content-Length", "")
    body = bytearray()
    for block in response.iter_content(2**20):
        body += block
        if len(body) > limits.MAX_WHOLE_BYTES:
            raise ServiceError(f"{host} sent more than the limit of {limits.MAX_WHOLE_BYTES >> 20} MB")
        if progress:
            progress(response.raw.tell(), int(length) if length.isdecimal() else 0)
    return bytes(body)


def _refusal(host: str, response: "requests.Response") -> ServiceError:
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    message = f"{host} answered with HTTP status {response.status_code}"
    if response.status_code not in _BUSY_STATUSES:
        return ServiceError(message)
    wait = None
    with suppress(InvalidHeader):
        wait = Retry(retry_after_max=_LONGEST_RETRY_AFTER).get_retry_after(response.raw)
    return PassingError(f"{message}: try again later", wait or 0)


def _cause(error: Exception) -> str:
    from requests import exceptions

    causes = {
        exceptions.SSLError: "could not be reached securely: check certificates, or set REQUESTS_CA_BUNDLE",
        exceptions.ProxyError: "could not be reached through the proxy: check HTTPS_PROXY",
        exceptions.Timeout: "did not answer in time: try again later",
        exceptions.ConnectionError: "could not be reached or stopped answering: check the network connection",
    }
    matches = (cause for kind, cause in causes.items() if isinstance(error, kind))
    return next(matches, "sent an answer that is cut off or damaged: try again")
