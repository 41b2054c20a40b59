"""Which server to call, and with which token. The rules are those of the `restante` command."""

import os
import re
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import certifi

from ._token import Token, TokenFunction, checked_token
from ._wire import Proxy, find_proxy
from .errors import ConfigurationError

FilePath = str | os.PathLike[str]


@dataclass
class Server:
    url: str
    tls: ssl.SSLContext
    proxy: Proxy | None
    token: Token
    admin_token: Token | None
    is_reached: bool = False
    """Whether Restante has ever answered at this URL."""

    def token_for(self, admin: bool) -> Token:
        return self.admin_token if admin and self.admin_token else self.token


def _variable(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def _read(file: FilePath) -> str:
    try:
        return Path(file).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise ConfigurationError(f"cannot read {file}: {error.strerror}") from None


def _checked_url(url: str, source: object) -> str:
    url = url.strip().rstrip("/")
    form = r"https://([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?(/[\w./~%-]*)?"
    if not (match := re.fullmatch(form, url, re.IGNORECASE)):
        raise ConfigurationError(f"{source} must look like https://HOST or https://HOST:PORT")
    host = match[1] if match[1].isascii() else match[1].encode("idna").decode()
    return f"https://{host}{match[2] or ''}{quote(match[3] or '', safe='/%')}"


def _token_in(file: FilePath, is_needed_now: bool = True) -> Token:
    absolute = Path(file).absolute()  # the program may change its folder

    def read() -> str:
        return checked_token(_read(absolute), absolute)

    return Token(read() if is_needed_now else None, read)


def _find_url(url: str | None, folder: FilePath | None) -> tuple[str, Path | None]:
    """Also gives the folder of `restante serve`, if the server is in one."""
    if url is not None:
        url = _checked_url(url, "url")
    elif folder is None and (variable := _variable("RESTANTE_URL")):
        url = _checked_url(variable, "RESTANTE_URL")
    folder = folder or _variable("RESTANTE_DIR")
    if folder and (file := Path(folder, "url")).exists():
        served = _checked_url(_read(file), file)
        if url in (None, served):  # a folder's tokens never go to another server
            return served, Path(folder).absolute()
    if url:
        return url, None
    if folder:
        advice = f"`restante serve --dir {folder}` starts one"
        raise ConfigurationError(f"no server is running in {folder}; {advice}")
    raise ConfigurationError("which server? Give url or dir, or set RESTANTE_URL or RESTANTE_DIR")


def _find_token(
    token: str | TokenFunction | None, folder: Path | None
) -> tuple[Token, Token | None]:
    """Also gives the token for an operator's calls, if that is another."""
    if callable(token):
        return Token(None, token), None
    if token is not None:
        return Token(checked_token(token, "token")), None
    if token := _variable("RESTANTE_TOKEN"):
        return Token(checked_token(token, "RESTANTE_TOKEN")), None
    if file := _variable("RESTANTE_TOKEN_FILE"):
        return _token_in(file), None
    if folder:
        return _token_in(folder / "agent.token"), _token_in(folder / "admin.token", False)
    raise ConfigurationError(
        "which token? Give token, or set RESTANTE_TOKEN or RESTANTE_TOKEN_FILE"
    )


def _trust(ca_file: FilePath | None) -> ssl.SSLContext:
    if ca_file is None and not (_variable("SSL_CERT_FILE") or _variable("SSL_CERT_DIR")):
        ca_file = certifi.where()  # some builds of Python know of no certificates
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise ConfigurationError(f"cannot read the CA file {ca_file}: {error.strerror}") from None


def find_server(
    url: str | None,
    token: str | TokenFunction | None,
    folder: FilePath | None,
    ca_file: FilePath | None,
) -> Server:
    url, served = _find_url(url, folder)
    tokens = _find_token(token, served)
    ca_file = ca_file or (served / "tls.crt" if served else _variable("RESTANTE_CA_FILE"))
    return Server(url, _trust(ca_file), None if served else find_proxy(url), *tokens)
