"""No slip in an option, a header or a URL brings a secret into a message."""

import libzarr
import pytest

SECRETS = ["SEKRET", "sekret", "Sek/Ret+sekret=="]


def slips(secret: str) -> list[str]:
    """One option, or two that have run together."""
    singles = [
        f"{key}{separator}{secret}"
        for key in ("secret_access_key", "bearer-token", "AccountKey", "Authorization: Basic")
        for separator in (":", " ", "", ": ")
    ]
    joined = [
        f"{first}{separator}{key}={secret}"
        for first in (
            "threads=2",
            "fsync=true",
            "addressing=path",
            "region=far-1",
            "ca_bundle=/a",
            "profile=lab",
        )
        for separator in (";", " ", "&", "\n", "")
        for key in ("bearer_token", "secret_acess_key")
        if separator or key == "bearer_token"
    ]
    return [*singles, *joined, f"header=Bearer {secret}", f"write_header={secret}", f"{secret}=bearer_token"]


def refusal(*arguments: object, **options: str) -> str:
    with pytest.raises((libzarr.ZarrError, ValueError)) as caught:
        libzarr.open(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize("secret", SECRETS)
def test_options(secret: str, monkeypatch: pytest.MonkeyPatch) -> None:
    for slip in slips(secret):
        key, _, value = slip.partition("=")
        assert "sekret" not in refusal("memory://", "w", **{key: value}).lower(), slip
        with monkeypatch.context() as patch:
            patch.setenv("ZARR_OPTIONS", slip)
            assert "sekret" not in refusal("memory://", "w").lower(), slip
    assert "sekret" not in refusal("memory://", "w", bearer_token=f"{secret}\0").lower()


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("bearer_tokn", "SEKRET", '"bearer_tokn"; did you mean "bearer_token"?'),
        ("Secret-Acess-Key", "SEKRET", '"Secret-Acess-Key"; did you mean "secret_access_key"?'),
        ("account_key:SEKRET", "=", 'did you mean "account_key", followed by "="?'),
        ("zzz_zzz", "w", '"zzz_zzz"; the choices are threads'),
        ("fsync", "ture", 'found "ture"'),
        ("cache_bytes", "1.5PiB", 'found "1.5PiB"'),
        ("threads", "2;fsync=true", "commas"),
    ],
)
def test_ordinary_slips_still_get_help(key: str, value: str, words: str) -> None:
    assert words in refusal("memory://", "w", **{key: value})


# None of these leads to a request.
URLS = [
    "https:/me:SEKRET@127.0.0.1/a",
    "https//me:SEKRET@127.0.0.1/a",
    "htps://me:SEKRET@127.0.0.1/a",
    "me:SEKRET@http://127.0.0.1/a",
    "http://127.0.0.1:SEKRET/a",
    "127.0.0.1/a?code=SEKRET",
    "azure://data/a&sig=SEKRET",
    "AccountName=lab;AccountKey=SEKRET==;BlobEndpoint=http://127.0.0.1",
]


@pytest.mark.parametrize("url", URLS)
def test_urls(url: str) -> None:
    assert "sekret" not in refusal(url).lower()
