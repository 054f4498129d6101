"""The servers, as fixtures. Each starts on first use."""

import functools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from environment import plain_environment
from remote import fake_ceph, fake_google, servers
from remote.stage import Response, Stage, forward
from remote.support import Place


def installed(variable: str, what: str) -> str:
    return os.environ.get(variable) or pytest.skip(f"set {variable} to {what}, as ./dev test does")


@pytest.fixture(scope="session", autouse=True)
def _strangers_machine(tmp_path_factory):
    # A request for any other host ends at this proxy, before its name is even looked up.
    fence = Stage(lambda _request: Response(403))
    with pytest.MonkeyPatch.context() as patch:
        for name in servers.foreign_variables():
            patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")  # for s3fs
        patch.setenv("http_proxy", fence.url)
        patch.setenv("https_proxy", fence.url)
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        yield
    fence.close()
    assert [request.target for request in fence.requests] == []


@pytest.fixture(scope="session")
def minio_port() -> Iterator[int]:
    program = installed("ZARR_MINIO", "the program minio")
    # MinIO syncs each object to its disk.
    with (
        tempfile.TemporaryDirectory(dir="/dev/shm" if has_room("/dev/shm") else None) as folder,
        servers.minio(program, Path(folder), MINIO_DOMAIN="s3.test") as port,
    ):
        yield port


def has_room(folder: str) -> bool:
    return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free > 2 << 30


@pytest.fixture(scope="session")
def azurite_port(tmp_path_factory) -> Iterator[int]:
    installation = installed("ZARR_AZURITE", "a folder with `node` and Azurite's node_modules")
    with servers.azurite(installation, tmp_path_factory.mktemp("azurite")) as port:
        yield port


@pytest.fixture(scope="session")
def certificate(tmp_path_factory) -> Path:
    """For 127.0.0.1, signed by itself. Its RSA key lies beside it, in key.pem."""
    if not shutil.which("openssl"):
        pytest.skip("the program openssl is not installed")
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(command.split(), cwd=folder, env=plain_environment(), check=True, capture_output=True)
    return folder / "certificate.pem"


@pytest.fixture(scope="session")
def nginx(tmp_path_factory, certificate) -> Iterator[SimpleNamespace]:
    program = installed("ZARR_NGINX", "the program nginx")
    folder = tmp_path_factory.mktemp("nginx")
    root, tls_port = folder / servers.NGINX_ROOT, servers.free_port()
    (folder / "users").write_text("me:{PLAIN}p@ssword\n")
    more = f"""
        listen 127.0.0.1:{tls_port} ssl;
        ssl_certificate {certificate}; ssl_certificate_key {certificate.with_name("key.pem")};
        location /no-ranges/ {{ alias {root}/; max_ranges 0; }}
        location /no-tags/ {{ alias {root}/; etag off; }}
        location /gzipped/ {{ alias {root}/; gzip_static always; }}
        location /login/ {{ alias {root}/; auth_basic data; auth_basic_user_file {folder}/users; }}
        location /token/ {{ alias {root}/; if ($arg_token != "s3cr%2Bt") {{ return 403; }} }}
        location /keyed/ {{ alias {root}/; if ($http_x_api_key != "open sesame") {{ return 401; }} }}
        location /moved/ {{ rewrite ^/moved/(.*) /keyed/$1 redirect; }}
        location /insecure/ {{ return 302 http://127.0.0.1:{tls_port}/; }}
    """
    with servers.nginx(program, folder, more) as port:
        yield SimpleNamespace(
            port=port, root=root, url=f"http://127.0.0.1:{port}", tls_url=f"https://127.0.0.1:{tls_port}"
        )


@pytest.fixture
def stage() -> Iterator:
    """Makes servers that last as long as the test: from a function, or from a port to forward to."""
    with ExitStack() as stack:

        def start(answer) -> Stage:
            server = Stage(functools.partial(forward, answer) if isinstance(answer, int) else answer)
            stack.callback(server.close)
            return server

        yield start


@pytest.fixture
def s3(minio_port) -> Place:
    return Place(
        "s3", minio_port, {"access_key_id": servers.ACCESS_KEY, "secret_access_key": servers.SECRET_KEY}
    )


@pytest.fixture
def az(azurite_port) -> Place:
    credentials = {"account": servers.ACCOUNT, "account_key": servers.ACCOUNT_KEY}
    return Place("az", azurite_port, credentials, f"/{servers.ACCOUNT}")


@pytest.fixture
def google() -> fake_google.Google:
    return fake_google.Google()


@pytest.fixture
def gs(stage, google) -> Place:
    credentials = {"access_key_id": fake_google.HMAC_KEY, "secret_access_key": fake_google.HMAC_SECRET}
    return Place("gs", stage(google).server_port, credentials)


@pytest.fixture
def gateway() -> fake_ceph.Ceph:
    return fake_ceph.Ceph()


@pytest.fixture
def ceph(stage, gateway) -> Place:
    credentials = {"access_key_id": servers.ACCESS_KEY, "secret_access_key": servers.SECRET_KEY}
    return Place("s3", stage(gateway).server_port, credentials, bucket=fake_ceph.TENANT_BUCKET)


@pytest.fixture(params=["s3", "gs", "az"])
def bucket(request) -> Place:
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def s3fs():
    return pytest.importorskip("s3fs", reason="s3fs is not installed")


@pytest.fixture
def boto(s3, s3fs):
    """Amazon's own client, which s3fs brings."""
    import botocore.session

    keys = {"aws_access_key_id": servers.ACCESS_KEY, "aws_secret_access_key": servers.SECRET_KEY}
    return botocore.session.get_session().create_client("s3", "us-east-1", endpoint_url=s3.endpoint, **keys)
