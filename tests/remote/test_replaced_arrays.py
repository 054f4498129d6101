"""In a bucket too, consolidated metadata stays true, and a handle notices that its array was replaced."""

import json
import time
from dataclasses import replace

import pytest
from interop import edits
from remote.support import fails


def opener(place):
    return lambda path, mode: replace(place, folder=f"{place.folder}/{path}".rstrip("/")).open(mode)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("edit", [edits.replace_at_its_folder, edits.replace_from_the_subgroup, edits.shrink])
def test_consolidated_metadata_above_the_url_is_true_after_each_request(gs, stage, edit, version):
    edits.write_original(gs.open("w"), version)
    raw, proxy, wrong = gs.open().raw, stage(gs.port), []

    def shown_and_own():
        if version == 2:
            shown = json.loads(raw[".zmetadata"])["metadata"].get("g/t/.zarray")
            return shown, json.loads(raw.get("g/t/.zarray", "null"))
        shown = json.loads(raw["zarr.json"])["consolidated_metadata"]["metadata"].get("g/t")
        return shown, json.loads(raw.get("g/t/zarr.json", "null"))

    def forward_and_look(request):
        response = gs.forward(request)
        shown, own = shown_and_own() if request.method != "GET" else (None, None)
        if shown not in (None, own):
            wrong.append(request.path)
        return response

    proxy.answer = forward_and_look
    edit(opener(gs.behind(proxy)), version)
    assert wrong == []
    shown, own = shown_and_own()
    assert shown == own is not None
    assert gs.open(consolidated=True)["g/t"][...].tolist() == edits.EDITS[edit]


def test_a_write_fails_at_once_and_a_read_within_a_second(s3, stage):
    edits.write_original(s3.open("w"), 3)
    reader, writer = s3.open()["g/t"], s3.open("r+")["g/t"]
    # Through another address, so that this process cannot tell that it is the same store.
    edits.delete_and_create(opener(s3.behind(stage(s3.port))), 3)
    with fails("NOT_FOUND", "g/t", "replaced"):
        writer[...] = 0.5
    time.sleep(1)
    with fails("NOT_FOUND", "g/t", "replaced"):
        reader[...]
    reader.refresh()
    assert reader[...].tolist() == edits.NEW


def test_labels_follow_a_dataset_whose_metadata_is_the_same(s3, stage):
    def write(place, labels):
        variables = {name: {"type": "int32", "dimensions": ["x"], "values": labels} for name in "xn"}
        with place.open("w") as store:
            store.create_dataset("", {"dimensions": {"x": 3}, "variables": variables}).close()

    write(s3, [1, 2, 3])
    dataset = s3.open().dataset()
    assert dataset.read("n", x=3) == 3
    write(s3.behind(stage(s3.port)), [3, 4, 5])
    time.sleep(1)
    assert dataset.read("n", x=3) == 3


def test_an_array_that_only_consolidated_metadata_describes_stays_readable(gs):
    edits.write_original(gs.open("w"), 2)
    root = gs.open("r+")
    holder = root.raw[".zmetadata"]
    del root.raw["g/t/.zarray"], root.raw["g/t/0"]
    root.close()
    with gs.open("r+") as again:
        again.raw[".zmetadata"] = holder
    assert gs.open()["g/t"][...].shape == (4,)
