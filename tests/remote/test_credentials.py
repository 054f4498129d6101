"""Where credentials come from, how they are renewed, and that no message shows them."""

import ctypes
import json
import shlex
import time
from datetime import datetime, timezone

import libzarr
import pytest
from libzarr._library import lib
from libzarr._marshal import Handle, made
from remote import fake_google
from remote.servers import ACCESS_KEY, ACCOUNT, ACCOUNT_KEY, BUCKET, SECRET_KEY, create_container, sas_token
from remote.stage import complaint
from remote.support import fails

KEYS = f"aws_access_key_id = {ACCESS_KEY}\naws_secret_access_key={SECRET_KEY}\n"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".aws").mkdir()
    return tmp_path


def works(store):
    store.raw["k"] = b"value"
    return store.raw["k"] == b"value"


def test_a_stranger_is_told_how_to_log_in(bucket):
    bucket.open("w").create_group()
    remedy = {"s3": "AWS_ACCESS_KEY_ID", "gs": "GOOGLE_APPLICATION_CREDENTIALS", "az": "AZURE_STORAGE_KEY"}
    with fails("DENIED", f"{bucket.url}: zarr.json: access denied", "no credentials", remedy[bucket.scheme]):
        bucket.without_credentials().open().group()
    with fails("DENIED", "anonymous is true"):
        bucket.open(anonymous=True).group()


def test_a_wrong_secret_is_refused_and_not_shown(bucket):
    secret = "d3Jvbmcgc2VjcmV0"
    with fails("DENIED", "HTTP 403", hiding=secret):
        bucket.open("w", **{"account_key" if bucket.scheme == "az" else "secret_access_key": secret})


def test_a_secret_that_the_server_repeats_is_not_shown(s3, stage):
    server = stage(
        lambda request: complaint(400, "InvalidToken", f"bad {request.headers['x-amz-security-token']}")
    )
    with fails("DENIED", "bad ***", hiding="top-secret"):
        s3.behind(server).open(session_token="top-secret")


def test_a_query_that_the_server_repeats_is_not_shown(az, stage):
    server = stage(lambda request: complaint(403, "AccessDenied", f"bad {request.query['sig']}"))
    for url in (az.url, server.url):
        with fails("DENIED", "bad ***", hiding="secret"):
            libzarr.open(f"{url}?sv=1&sig=top%2Bsecret", endpoint=server.url, account=ACCOUNT).group()


@pytest.mark.parametrize(
    "options",
    [
        {"session_token": "top-secret\r\nx-injected: 1"},
        {"header": "Authorization: top-secret\nx-injected: 1"},
        {"header": "top-secret"},
        {"endpoint": "http://me:top-secret@127.0.0.1"},
    ],
)
def test_a_malformed_secret_is_not_shown(gs, options):
    with fails("INVALID_ARGUMENT", hiding="top-secret"):
        gs.open(**options)


def test_public_buckets_need_no_credentials(s3, boto, az, gs, google):
    allow = {"Effect": "Allow", "Principal": "*", "Action": ["s3:GetObject"]}
    statement = allow | {"Resource": [f"arn:aws:s3:::{BUCKET}/{s3.folder}/*"]}
    boto.put_bucket_policy(
        Bucket=BUCKET, Policy=json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    )
    create_container(az.port, "public", public=True)
    google.is_public = True
    for url, place in ((s3.url, s3), (gs.url, gs), ("az://public/run", az)):
        libzarr.open(url, "w", **place.options).raw["k"] = b"value"
        stranger = libzarr.open(url, "r+", endpoint=place.endpoint)
        assert stranger.raw["k"] == b"value"
        with fails("DENIED"):
            stranger.raw["k"] = b"graffiti"


def test_aws_profiles(s3, home, monkeypatch):
    config = f"[profile lab]\n{KEYS}"
    (home / ".aws/config").write_bytes(b"\xef\xbb\xbf" + config.replace("\n", "\r\n").encode())
    (home / ".aws/credentials").write_text(f"; old\n[default]\n# aws_session_token=1\n{KEYS}")
    assert works(s3.without_credentials().open("a"))
    (home / ".aws/credentials").unlink()
    monkeypatch.setenv("AWS_PROFILE", "lab")
    assert works(s3.without_credentials().open("a"))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "stale")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "stale")
    with fails("DENIED", "InvalidAccessKeyId"):
        s3.without_credentials().open("a")
    assert works(s3.without_credentials().open("a", profile="lab"))
    with fails("INVALID_ARGUMENT", 'profile "labb"'):
        s3.without_credentials().open("a", profile="labb")


def test_a_profile_names_the_endpoint_and_region(s3, home, stage):
    config = (
        f"[profile  lab] # ours\nendpoint_url = http://s3.test\nregion = far-1\ns3 =\n  region = no\n{KEYS}"
    )
    (home / ".aws/config").write_text(config)
    proxy = stage(s3.port)  # it takes every request, wherever that is meant to go
    assert works(libzarr.open(s3.url, "a", profile="lab", proxy=proxy.url))
    assert proxy.requests[0].headers["host"] == "s3.test"
    assert "/far-1/s3/" in proxy.requests[0].headers["authorization"]


def test_a_services_section_comes_before_the_profiles_endpoint(s3, home, stage):
    other = stage(lambda _: complaint(403, "AccessDenied"))
    profile = f"[default]\nservices = ours\nendpoint_url = {other.url}\n{KEYS}"
    (home / ".aws/config").write_text(profile)
    with fails("INVALID_ARGUMENT", '"ours"', "no such section"):
        libzarr.open(s3.url, "w")
    services = f"[services  ours]\n s3 =\n  endpoint_url = {s3.endpoint}\n sts =\n  endpoint_url = no way\n"
    (home / ".aws/config").write_text(services + profile)
    assert works(libzarr.open(s3.url, "w"))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("credential_process = exit 3", "status 3"),
        ("credential_process = echo top-secret", "must print JSON"),
        ("credential_process = exec sleep 60", "did not end"),
        (f"role_arn = arn:aws:iam::1:role/r\n{KEYS}", "export-credentials"),
    ],
)
def test_a_profile_that_gives_no_keys_says_why(s3, home, line, words):
    (home / ".aws/config").write_text(f"[default]\n{line}\n")
    with fails("DENIED", 'profile "default"', words, hiding="top-secret"):
        s3.without_credentials().open("a", timeout_seconds=0.1 if "sleep" in line else 60)


def test_temporary_keys_from_a_process_are_renewed_before_they_expire(s3, s3fs, home, stage):
    import botocore.session

    session = botocore.session.get_session()
    sts = session.create_client("sts", "us-east-1", None, False, None, s3.endpoint, ACCESS_KEY, SECRET_KEY)
    output = home / "the keys.json"
    (home / ".aws/config").write_text(f"[default]\ncredential_process = cat {shlex.quote(str(output))}\n")

    def issue(seconds):
        keys = sts.assume_role(RoleArn="arn:aws:iam::123456789012:role/r", RoleSessionName="test")[
            "Credentials"
        ]
        expiry = datetime.fromtimestamp(time.time() + seconds, timezone.utc).isoformat()
        output.write_text(json.dumps(keys | {"Version": 1, "Expiration": expiry}))
        return keys["SessionToken"]

    proxy = stage(s3.port)
    first = issue(3)
    store = s3.without_credentials().behind(proxy).open("a")
    second = issue(3600)
    time.sleep(1.1)
    assert works(store)
    issue(3600)
    assert works(store)
    assert [request.headers["x-amz-security-token"] for request in proxy.requests] == [first] + [second] * 4


@pytest.mark.parametrize("key", ["old", ACCESS_KEY])
def test_keys_that_were_rotated_in_their_file_are_read_again(s3, home, stage, key):
    (home / ".aws/credentials").write_text(f"[default]\naws_access_key_id={key}\naws_secret_access_key=old\n")

    def rotate(request):
        (home / ".aws/credentials").write_text(f"[default]\n{KEYS}")
        return s3.forward(request)

    assert works(s3.without_credentials().behind(stage(rotate)).open("a"))


def test_requests_that_wait_for_credentials_share_the_failure_to_get_them(s3, home):
    output, calls = home / "keys.json", home / "calls"
    keys = {"Version": 1, "AccessKeyId": ACCESS_KEY, "SecretAccessKey": SECRET_KEY}
    output.write_text(json.dumps(keys | {"Expiration": "2000-01-01T00:00:00Z"}))
    command = f"cat {output} || {{ echo >> {calls}; sleep 0.5; exit 3; }}"
    (home / ".aws/config").write_text(f"[default]\ncredential_process = {command}\n")
    array = s3.without_credentials().open("w").create_array("", shape=32, dtype="i4", chunks=[1])
    output.rename(home / "away")
    time.sleep(1)
    with fails("DENIED", "status 3"):
        array[...]
    assert len(calls.read_text()) < 8
    (home / "away").rename(output)
    assert not array[...].any()


def test_azure_takes_each_kind_of_credentials(az, monkeypatch):
    stranger = az.without_credentials()
    token = sas_token("rcwdl")
    assert works(stranger.open("a", sas_token=f"?{token}"))
    assert works(libzarr.open(f"{az.url}?{token}", "a", endpoint=az.endpoint))
    with fails("DENIED", f"{az.url}: k", hiding="sig="):
        works(libzarr.open(f"{az.url}?{sas_token('rl')}", "a", endpoint=az.endpoint))
    assert works(
        libzarr.open(
            az.url, "a", connection_string=f"BlobEndpoint={az.endpoint};SharedAccessSignature={token}"
        )
    )
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT", ACCOUNT)
    monkeypatch.setenv("AZURE_STORAGE_KEY", ACCOUNT_KEY)
    assert works(stranger.open("a"))
    monkeypatch.delenv("AZURE_STORAGE_KEY")
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", f"AccountName={ACCOUNT};AccountKey={ACCOUNT_KEY};")
    assert works(stranger.open("a"))


def test_google_takes_a_token(gs, monkeypatch):
    assert works(gs.without_credentials().open("a", bearer_token=fake_google.TOKEN))
    with fails("DENIED", "HTTP 401", hiding="top-secret"):
        gs.without_credentials().open("a", bearer_token="top-secret")
    monkeypatch.setenv("GOOGLE_OAUTH_ACCESS_TOKEN", fake_google.TOKEN + "\n")
    assert works(gs.without_credentials().open("a"))


def test_a_google_service_account_logs_in_again_when_it_must(gs, google, certificate, home, monkeypatch):
    google.private_key = certificate.with_name("key.pem")
    account = {
        "type": "service_account",
        "client_email": "model@example.org",
        "token_uri": f"{gs.endpoint}/token",
    }
    (home / "key.json").write_text(json.dumps(account | {"private_key": google.private_key.read_text()}))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(home / "key.json"))
    store = gs.without_credentials().open("a")
    assert works(store) and len(google.tokens) == 2
    google.tokens.clear()
    assert works(store) and len(google.tokens) == 1
    (home / "key.json").write_text(json.dumps(account | {"private_key": "top-secret"}))
    with fails("DENIED", "key.json", "not an RSA key", hiding="top-secret"):
        gs.without_credentials().open("a")


def test_a_google_user_is_found_where_gcloud_leaves_it(gs, google, home):
    path = home / ".config/gcloud/application_default_credentials.json"
    path.parent.mkdir(parents=True)
    user = {
        "type": "authorized_user",
        "client_id": "id",
        "client_secret": "se&cret",
        "token_uri": f"{gs.endpoint}/token",
    }
    path.write_text(json.dumps(user | {"refresh_token": "1//refresh+token"}))
    google.token_seconds = 3
    store = gs.without_credentials().open("a")
    time.sleep(1.1)
    assert works(store) and len(google.tokens) >= 3
    for text, words in (
        (json.dumps(user | {"refresh_token": "top-secret"}), "invalid_grant"),
        ('{"type": "external_account"}', "external_account"),
        ('{"refresh_token": top-secret}', "expected JSON"),
    ):
        path.write_text(text)
        with fails("DENIED", words, hiding="top-secret"):
            gs.without_credentials().open("a")


POINTER = ctypes.c_void_p
FETCH = ctypes.CFUNCTYPE(ctypes.c_int32, POINTER, ctypes.c_char_p, POINTER, POINTER)
DESTROY = ctypes.CFUNCTYPE(None, POINTER)


def test_a_callback_is_asked_when_needed_and_released_once(gs, google):
    asked, released, tokens = [], [], [(b"first", 100)]
    google.tokens = {"first", "second"}

    @FETCH
    def fetch(user, url, credentials, call):
        asked.append((user, url.decode()))
        if not tokens:
            lib.zarr_call_set_message(POINTER(call), b"the vault is closed")
            return 6  # ZARR_DENIED
        token, seconds = tokens.pop()
        status = lib.zarr_credentials_set(POINTER(credentials), b"bearer_token", token)
        return status or lib.zarr_credentials_set_lifetime(POINTER(credentials), ctypes.c_int64(seconds))

    destroy = DESTROY(released.append)
    with made(lib.zarr_options_new, lib.zarr_options_free) as options:
        lib.zarr_options_set(options, b"endpoint", gs.endpoint.encode())
        lib.zarr_options_set_credentials(options, fetch, POINTER(7), destroy)
        store = libzarr.Store(
            Handle(lib.zarr_store_open, lib.zarr_store_close, gs.url.encode(), b"a", options), ""
        )
    assert works(store) and asked == [(7, gs.url)]

    google.tokens.remove("first")
    tokens.append((b"second", 6))
    assert works(store) and len(asked) == 2
    time.sleep(3)
    assert works(store) and len(asked) > 2  # it failed, but the token still holds
    time.sleep(3)
    with fails("DENIED", "the vault is closed"):
        works(store)
    assert released == []
    store.close()
    assert released == [7]
