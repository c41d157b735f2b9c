"""Telling an answer that can be shown from one that would mislead."""

import re

from django.utils.translation import gettext as _

from diary.chat.live import Data

_MACHINE_TALK = re.compile(r"""</?tool_|<function|\[TOOL_|["'](success|diary_url|arguments)["']\s*:""")
_CALL_AS_TEXT = re.compile(r"""<tool_call|\[TOOL_CALLS|(create|update)_diary["']?\s*[({,>]|["']body["']\s*:""")
_CLAIMS_A_SAVE = re.compile(
    r"\bI(?:['’]ve| have)? (?:just |now |successfully )*(?:saved|(?:added|updated|created|written|recorded)"
    r" (?:\w+ ){0,4}(?:diary|entry))|\b(?:entry|diary)(?: \S+){0,6}? (?:has been|was|is) (?:now |successfully )*"
    r"(?:saved|created|updated)|^\W*(?:\w+\W+)?(?:(?:diary|entry) )*saved\s*(?:[.!:]|$|it\b|to your|as\b)"
    r"|(?:保存|日記[をに](?:作成|記録|追加|追記|更新))(?:しました|されました|いたしました|しておきました|したよ)(?!か)",
    re.IGNORECASE,
)
_ENTRY_LINK = re.compile(r"/d/[\w-]+", re.ASCII)


def is_garbage(confirmation: str, conversation: str) -> bool:
    """Nothing to read, an echo of the tool's JSON, or a link that no tool gave."""
    unreadable = not re.search(r"[^\W\d_]", confirmation) or confirmation.lstrip().startswith(("{", "[{", "```"))
    return unreadable or bool(_MACHINE_TALK.search(confirmation)) or _invents_link(confirmation, conversation)


def pretends_to_save(reply: str, conversation: str) -> bool:
    """For a turn that saved nothing. This only ever leads to asking the model again: text is never executed."""
    return bool(_CALL_AS_TEXT.search(reply) or _CLAIMS_A_SAVE.search(reply)) or _invents_link(reply, conversation)


def _invents_link(reply: str, conversation: str) -> bool:
    return any(f"{link}/" not in conversation for link in _ENTRY_LINK.findall(reply))


def own_confirmation(cards: list[Data]) -> str:
    latest = {card["id"]: card for card in cards}.values()
    return "\n".join(_("Saved “%(title)s”: %(diary_url)s") % card for card in latest)
