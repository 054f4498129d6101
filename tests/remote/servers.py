"""Starts MinIO, Azurite and nginx on loopback. ./dev installs them, and says where in variables."""

import base64
import email.utils
import hmac
import http.client
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from environment import plain_environment

ACCESS_KEY, SECRET_KEY = "test-access-key", "test/secret+key"
ACCOUNT, ACCOUNT_KEY = "lab", base64.b64encode(b"the key of the test account").decode()
BUCKET = "data"
NGINX_ROOT = "www"


def foreign_variables() -> list[str]:
    """Those that could lead a request to the developer's own accounts, or off this machine."""
    starts = ("AWS_", "AZURE_", "GOOGLE_", "GS_", "CLOUDSDK_", "STORAGE_EMULATOR", "ZARR_OPTIONS")
    starts += ("CURL_CA_BUNDLE", "SSL_CERT_FILE")
    return [name for name in os.environ if name.startswith(starts) or name.lower().endswith("_proxy")]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def loopback_only() -> dict[str, str]:
    """Variables that send a request for any other host to a port where nothing listens."""
    nowhere = f"http://127.0.0.1:{free_port()}"
    return {"http_proxy": nowhere, "https_proxy": nowhere, "no_proxy": "127.0.0.1"}


def ask(port: int, method: str, path: str, headers: dict[str, str] | None = None) -> int:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request(method, path, headers=headers or {})
        return connection.getresponse().status
    except OSError:
        return 0
    finally:
        connection.close()


@contextmanager
def running(
    command: list[str], folder: Path, is_ready: Callable[[], bool], **variables: str
) -> Iterator[None]:
    log = folder / "server.log"
    with log.open("w") as output:
        environment = plain_environment() | variables
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def minio(program: str, folder: Path, **variables: str) -> Iterator[int]:
    port = free_port()
    (folder / "drive" / BUCKET).mkdir(parents=True)  # a folder of its drive is a bucket
    address = ["--address", f"127.0.0.1:{port}"]
    with running(
        [program, "server", "--quiet", *address, "--certs-dir", "certs", "drive"],
        folder,
        lambda: ask(port, "GET", "/minio/health/cluster") == 200 and ask(port, "GET", f"/{BUCKET}/a") == 403,
        MINIO_UPDATE="off",
        MINIO_BROWSER="off",
        MINIO_CALLHOME_ENABLE="off",
        MINIO_ROOT_USER=ACCESS_KEY,
        MINIO_ROOT_PASSWORD=SECRET_KEY,
        **variables,
    ):
        yield port


def azure_signature(text: str) -> str:
    return base64.b64encode(hmac.digest(base64.b64decode(ACCOUNT_KEY), text.encode(), "sha256")).decode()


def sas_token(permissions: str) -> str:
    """For the container BUCKET."""
    expiry, version = "2099-01-01T00:00:00Z", "2020-12-06"
    fields = [permissions, "", expiry, f"/blob/{ACCOUNT}/{BUCKET}", "", "", "", version, "c", *[""] * 7]
    signature = azure_signature("\n".join(fields))
    return urlencode({"sp": permissions, "se": expiry, "sv": version, "sr": "c", "sig": signature})


def create_container(port: int, name: str, public: bool = False) -> None:
    headers = {"x-ms-blob-public-access": "container"} if public else {}
    headers |= {"x-ms-date": email.utils.formatdate(usegmt=True), "x-ms-version": "2021-08-06"}
    lines = "".join(f"{key}:{value}\n" for key, value in headers.items())
    signature = azure_signature("PUT" + "\n" * 12 + f"{lines}/{ACCOUNT}/{ACCOUNT}/{name}\nrestype:container")
    headers["Authorization"] = f"SharedKey {ACCOUNT}:{signature}"
    assert ask(port, "PUT", f"/{ACCOUNT}/{name}?restype=container", headers) == 201


@contextmanager
def azurite(installation: str, folder: Path) -> Iterator[int]:
    port = free_port()
    command = [f"{installation}/node", f"{installation}/node_modules/.bin/azurite-blob", "--silent"]
    command += [
        "--disableTelemetry",
        "--inMemoryPersistence",
        "--blobHost",
        "127.0.0.1",
        "--blobPort",
        str(port),
    ]
    with running(
        command, folder, lambda: ask(port, "GET", "/") != 0, AZURITE_ACCOUNTS=f"{ACCOUNT}:{ACCOUNT_KEY}"
    ):
        create_container(port, BUCKET)
        yield port


@contextmanager
def nginx(program: str, folder: Path, more: str = "") -> Iterator[int]:
    """Serves NGINX_ROOT of `folder`. `more` goes into the server's block."""
    port = free_port()
    (folder / NGINX_ROOT).mkdir(exist_ok=True)
    scratch = "".join(
        f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events { worker_connections 1000; }"
        f"http {{ {scratch} access_log off; sendfile on;"
        f"server {{ listen 127.0.0.1:{port}; root {NGINX_ROOT}; {more} }} }}"
    )
    command = [program, "-p", f"{folder}/", "-c", "nginx.conf", "-e", "stderr"]
    with running(command, folder, lambda: ask(port, "GET", "/") != 0):
        yield port
