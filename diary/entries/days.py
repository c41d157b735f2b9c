"""Days as people name them. Models are poor at date arithmetic, so they may pass the writer's words on."""

import datetime as dt
import re
import unicodedata

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_AGO = {
    0: "today|tonight|this (morning|afternoon|evening)|今日|きょう|本日|今朝|今夜|今晩",
    1: "yesterday( (morning|afternoon|evening))?|last night|昨日|きのう|昨夜|昨晩|ゆうべ",
    2: "(the )?day before yesterday|一昨日|おととい|おとつい",
}
_WEEKS_AGO = {"今週": 0, "先週": 1, "先々週": 2, "this week": 0, "last week": 1}


def resolve(text: str, today: dt.date) -> dt.date | None:
    """The day that `text` names, looking back from `today`; None if it names none."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    if found := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?([t ]\d\d?:.*)?", text):
        try:
            return dt.date(*map(int, found.group(1, 2, 3)))
        except ValueError:
            return None
    for days, pattern in _DAYS_AGO.items():
        if re.fullmatch(pattern, text):
            return today - dt.timedelta(days)
    if found := re.fullmatch(r"(\d\d?)月(\d\d?)日", text):
        return _latest(today, int(found[1]), int(found[2]))
    if found := re.fullmatch(r"(\d{1,4}) ?(days? ago|日前)", text):
        return today - dt.timedelta(int(found[1]))
    if found := re.fullmatch(r"(今週|先週|先々週)?の?([月火水木金土日])曜日?", text):
        return _weekday(today, "月火水木金土日".index(found[2]), _WEEKS_AGO.get(found[1]))
    if found := re.fullmatch(rf"(last |on |this )?({'|'.join(_WEEKDAYS)})(?: of)?(?: (this week|last week))?", text):
        day = _weekday(today, _WEEKDAYS.index(found[2]), _WEEKS_AGO.get(found[3]))
        return day - dt.timedelta(7) if found[1] == "last " and day == today else day
    return None


def _latest(today: dt.date, month: int, day: int) -> dt.date | None:
    try:
        return dt.date(today.year - ((month, day) > (today.month, today.day)), month, day)
    except ValueError:
        return None


def _weekday(today: dt.date, weekday: int, weeks_ago: int | None) -> dt.date:
    """That weekday in a calendar week that starts on Monday, or else the latest one."""
    back = today.weekday() - weekday
    return today - dt.timedelta(back % 7 if weeks_ago is None else back + 7 * weeks_ago)
