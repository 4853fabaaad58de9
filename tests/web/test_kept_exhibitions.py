"""The exhibitions whose pages were opened are kept, within a bound."""

from types import SimpleNamespace

from pytest_twisted import ensureDeferred

from gamed.core.record import Origin, Record, Status
from gamed.web import kept_exhibitions
from gamed.web.kept_exhibitions import KeptExhibitions


def exhibition(match_id, **fields):
    fields = {"origin": Origin.EXHIBITION, "status": Status.FINISHED} | fields
    return Record(match_id, "arena", "game", {}, 1, False, 0.0, [], **fields)


@ensureDeferred
async def test_a_live_one_is_kept_as_aborted_until_it_ends(tmp_path):
    kept, record = KeptExhibitions(tmp_path), exhibition("a", status=Status.LIVE)
    kept.page_opened(record)
    assert (await kept.find("a")).status is Status.ABORTED
    record.status, record.turns = Status.FINISHED, 9
    kept.match_ended(SimpleNamespace(id="a", record=record))
    assert await kept.find("a") == record


@ensureDeferred
async def test_only_so_many_are_kept_and_no_other_kind_of_match(tmp_path, monkeypatch):
    monkeypatch.setattr(kept_exhibitions, "MOST_KEPT", 3)
    kept = KeptExhibitions(tmp_path / "exhibitions")
    for number in range(8):
        kept.page_opened(exhibition(f"../{number}"))
    kept.page_opened(exhibition("stored", origin=Origin.QUEUE))
    assert await kept.find("../7") and not await kept.find("stored")
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 3


@ensureDeferred
async def test_a_damaged_file_or_a_folder_that_cannot_be_made_costs_only_the_link(tmp_path):
    kept = KeptExhibitions(tmp_path)
    kept.page_opened(exhibition("a"))
    assert await kept.find("a")
    (file,) = tmp_path.iterdir()
    file.write_text("damaged")
    blocked = KeptExhibitions(file)
    blocked.page_opened(exhibition("b"))
    assert not await kept.find("a") and not await blocked.find("b")
