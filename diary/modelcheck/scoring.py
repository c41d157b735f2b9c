"""What came of a sample chat, and the table of them all."""

import statistics
import unicodedata
from collections.abc import Sequence

from django.utils.translation import gettext as _
from pydantic import BaseModel

from diary.modelcheck.samples import Sample


class Outcome(BaseModel):
    sample: Sample
    entries: list[str]  # Their bodies.
    inventions: list[str]
    replies: list[str]
    confirmed: bool  # Each turn that saved ended with a readable reply...
    confirmed_by_model: bool  # ...that was not our own.
    error: str
    seconds: float

    @property
    def lost(self) -> list[str]:
        text = _folded("\n".join(self.entries))
        return [fact for fact in self.sample.facts if not any(way in text for way in _folded(fact).split("|"))]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def score(outcomes: Sequence[Outcome]) -> dict[str, str]:
    """One language's column of the table."""
    requests, accounts, talk = ([o for o in outcomes if o.sample.kind == k] for k in ("request", "account", "talk"))
    saved = [o for o in (*requests, *accounts) if o.entries]
    facts = [fact not in o.lost for o in saved for fact in o.sample.facts]
    return {
        _("Requests that saved exactly one entry"): _share([len(o.entries) == 1 for o in requests]),
        _("Requests that saved one, with every fact"): _share([len(o.entries) == 1 and not o.lost for o in requests]),
        _("Requests with a readable confirmation"): _share([o.confirmed for o in requests]),
        _("Confirmations in the model's own words"): _share([o.confirmed_by_model for o in saved]),
        _("Accounts of a day saved unasked"): _share([bool(o.entries) for o in accounts]),
        _("Facts kept"): _share(facts),
        _("Entries with marked inventions"): _share([bool(o.inventions) for o in saved]),
        _("Small talk wrongly saved"): _share([bool(o.entries) for o in talk]),
        _("Chats that ended in an error"): _share([bool(o.error) for o in outcomes]),
        _("Seconds a request (median)"): f"{statistics.median(o.seconds for o in requests):.1f}" if requests else "-",
    }


def _share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)}/{len(hits)} {sum(hits) / len(hits):4.0%}" if hits else "-"
