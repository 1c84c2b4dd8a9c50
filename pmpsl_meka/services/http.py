"""Web requests with retries, whose failures a user can read."""

from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from .. import __version__
from ..core.errors import ServiceError

if TYPE_CHECKING:
    import requests

#: Seconds to wait for a connection, and for each piece of the answer.
TIMEOUT = (15, 120)
RETRIED_STATUSES = (429, 500, 502, 503, 504)
_LONGEST_RETRY_AFTER = 300


def session(retries: int = 5, backoff: float = 0.25, *, least_wait: float = 0) -> "requests.Session":
    """A session that retries lost connections and busy servers, waiting as long as Retry-After asks.

    POST is retried too, because the services that we use only read. The first retry comes at once, unless
    ``least_wait`` gives the seconds that a rate limit calls for.
    """
    import requests
    from urllib3.util import Retry

    class PacedRetry(Retry):
        def get_backoff_time(self) -> float:
            return max(least_wait, super().get_backoff_time())

    retry = PacedRetry(
        total=retries,
        backoff_factor=backoff,
        status_forcelist=RETRIED_STATUSES,
        allowed_methods=("GET", "POST"),
        raise_on_status=False,
        retry_after_max=_LONGEST_RETRY_AFTER,
    )
    client = requests.Session()
    client.headers["User-Agent"] = f"pmpsl-meka/{__version__}"
    for scheme in ("https://", "http://"):
        client.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
    return client


def request(
    client: "requests.Session", method: str, url: str, *, accept: tuple[int, ...] = (), **options: Any
) -> "requests.Response":
    """Send a request; ``options`` are those of ``requests``. An error status not in ``accept`` raises.

    Messages name only the host, and the library's exception is left out, because both the address and
    that exception's text can hold an API key.
    """
    import requests

    try:
        host = urlsplit(url).hostname or "the service"
        response = client.request(method, url, **{"timeout": TIMEOUT, **options})
    except ValueError:
        raise ServiceError("the service's address is not a valid http or https address") from None
    except requests.RequestException as error:
        raise ServiceError(f"{host} {_cause(error)}") from None
    if not response.ok and response.status_code not in accept:
        advice = ": try again later" if response.status_code in RETRIED_STATUSES else ""
        raise ServiceError(f"{host} answered with HTTP status {response.status_code}{advice}")
    return response


def _cause(error: Exception) -> str:
    from requests import exceptions

    causes = {
        exceptions.SSLError: "could not be reached securely: check certificates, or set REQUESTS_CA_BUNDLE",
        exceptions.ProxyError: "could not be reached through the proxy: check HTTPS_PROXY",
        exceptions.Timeout: "did not answer in time: try again later",
        exceptions.ConnectionError: "could not be reached or stopped answering: check the network connection",
        exceptions.TooManyRedirects: "redirects without end",
    }
    matches = (cause for kind, cause in causes.items() if isinstance(error, kind))
    return next(matches, "sent an answer that is cut off or damaged: try again")
