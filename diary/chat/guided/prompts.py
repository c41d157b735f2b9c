"""What a guided model is shown. Each prompt is fixed up to its last item, so the server reads it only once.

Small models need examples. These are as dull as can be, and name nobody and no place.
"""

from collections.abc import Iterable, Sequence

import orjson

from diary.llm.types import Message
from diary.models import Rewrite


def listing(heading: str, labels: Sequence[str], examples: Iterable[Sequence[str]], *given: str) -> str:
    """A list of examples, whose last item stops where the model is to go on."""
    items = [
        "\n".join(f"{label}: {' '.join(value.split())}".strip() for label, value in zip(labels, item, strict=True))
        for item in (*examples, (*given, ""))
    ]
    return "\n\n".join([heading, *items])


KINDS = {
    "story": "tells something from the writer's life",
    "save": "only asks to write the entry",
    "add": "asks to add to the entry",
    "fix": "asks to change the entry",
    "search": "asks about the writer's past",
    "command": "asks for another action",
    "private": "asks not to save",
    "chat": "greetings, small talk, general questions",
}
_KIND_EXAMPLES = [
    ("Hey, how's it going?", "chat"),
    ("Worked late, then made dinner.", "story"),
    ("When did I last go there?", "search"),
    ("Add that it was cold.", "add"),
    ("Write it down for me.", "save"),
    ("Thank you, bye for now", "chat"),
    ("Switch it off.", "command"),
    ("Hello! I saw a friend today. Could you note that?", "story"),
    ("What should I talk about?", "chat"),
    ("The shop was shut and the bus is on strike.", "story"),
    ("I'm here", "chat"),
    ("Make an entry from that, please", "save"),
    ("Sum up my month", "search"),
    ("sure", "chat"),
    ("Morning! Feeling worried today", "story"),
    ("Record in my diary that I paid the rent.", "story"),
    ("How big is the moon?", "chat"),
    ("That's wrong, it was Monday.", "fix"),
    ("Don't save this, but I'm cross with him", "private"),
    ("tired. gym, emails, bed", "story"),
    ("What did I eat yesterday?", "search"),
    ("Not sure what to say", "chat"),
    ("Make the title Long day", "fix"),
    ("Write my diary entry about today", "save"),
    ("What happened on Monday?", "search"),
    ("save please", "save"),
    ("Look up the weather there", "command"),
    ("Write an entry about a walk.", "story"),
    ("Evening! How was your day?", "chat"),
]


def kind(message: str) -> str:
    heading = "\n".join(["Messages sent to a diary app, each with its kind.", *map(": ".join, KINDS.items())])
    return listing(heading, ("Message", "Kind"), _KIND_EXAMPLES, message)


def news(message: str) -> str:
    examples = [
        ("Please write it up now", "none"),
        ("Save this: paid the rent.", "paid the rent"),
        ("Hello there, how are things?", "none"),
        ("My aunt came too", "aunt came"),
        ("That's everything. Make it a diary entry, thanks", "none"),
        ("Hi! Worked late and I'm worn out. Write that down.", "worked late, worn out"),
        ("I'm fine thanks, just saying hi. It's Jo.", "none"),
        ("Can you write an entry about my day?", "none"),
        ("I'm so worried today", "worried"),
        ("Lovely evening, isn't it?", "none"),
        ("Can you note that the shop was shut?", "shop was shut"),
        ("See you later, you've been great", "none"),
        ("Could you record that I began a book?", "began a book"),
        ("Write a diary entry about today", "none"),
        ("Write a diary entry about moving house", "moved house"),
        ("I'm back. No idea what to say", "none"),
    ]
    heading = "Messages sent to a diary app, each with the news that it gives of the writer's life, if any."
    return listing(heading, ("Message", "News"), examples, message)


def day(notes: str) -> str:
    examples = [
        ("Last night I worked late.", "last night"),
        ("Booked a table for Saturday.", "today"),
        ("Went out on Monday and it rained.", "on Monday"),
        ("Less tired than yesterday. Did some work.", "today"),
        ("Entry for 2 May: stayed in.", "2 May"),
        ("I paid the bill that came last Tuesday.", "today"),
        ("I saw a friend yesterday.", "yesterday"),
        ("Finished off yesterday's soup, then did some work.", "today"),
        ("The shop is shut until 9 June, so I can't go on Friday.", "today"),
        ("On Thursday the bus was late.", "on Thursday"),
    ]
    return listing("Diary notes, each with the day that it tells about.", ("Notes", "Day"), examples, notes)


def search(question: str) -> str:
    examples = [
        ("When did I last go to the gym?", "word gym"),
        ("Look over my month", "days 31"),
        ("Did I ever mention the rent?", "word rent"),
        ("How has this week been?", "days 7"),
        ("What did I do on Monday?", "date"),
        ("When was it that I met Jo?", "word Jo"),
        ("What have I been up to lately?", "days 14"),
        ("sum up my week", "days 7"),
    ]
    return listing("Questions about a diary, each with how to look it up.", ("Question", "Find"), examples, question)


def fix(entry: str, request: str) -> str:
    examples = [
        ("I had 2 calls and tidied up.", "No, it was five calls", 'replace "2" with "five"'),
        ("I worked late.", "Call it Long day", 'title "Long day"'),
        ("I saw my aunt. It was cold.", "Take out the bit about the cold", 'replace "It was cold." with ""'),
        ("I went by bus to the shop.", "I took the train, not the bus. Please fix it", 'replace "bus" with "train"'),
        ("I paid the rent and had tea.", "change the title to Bills", 'title "Bills"'),
    ]
    return listing("Corrections to diary entries.", ("Entry", "Request", "Change"), examples, entry, request)


REWRITE = (
    "You turn notes into a diary entry. Keep every fact, in the first person. Add nothing. "
    'Leave out greetings and requests to you. Answer in JSON with a short "title" and the "body".'
)
# Notes, their title, and their entry for each degree of rewriting, in the order of Rewrite.
_REWRITE_EXAMPLES = [
    (
        "Hi, please write my diary: worked late, then made dinner",
        "Working late",
        ("Worked late, then made dinner.", "I worked late, then made dinner.", "After working late, I made dinner."),
    ),
    ("Morning! The shop was shut. Can you save that? Thanks", "Shop shut", ("The shop was shut.",) * 3),
    (
        "Entry for today - tired, 2 calls, tidied up\n(How did they go?) fine\nok write it",
        "Calls and tidying",
        (
            "Tired, 2 calls, tidied up. The calls went fine.",
            "I was tired. I had 2 calls and tidied up. The calls went fine.",
            "Though I was tired, I had 2 calls, which went fine, and tidied up.",
        ),
    ),
    ("add that I also paid the rent", "Rent", ("I also paid the rent.",) * 3),
    ("Write an entry about a quiet evening.", "Quiet evening", ("I had a quiet evening.",) * 3),
]
EXAMPLE_SENTENCES = {
    sentence.strip() for *_notes, bodies in _REWRITE_EXAMPLES for body in bodies for sentence in body.split(".")[:-1]
}


def rewrite(notes: str, degree: Rewrite) -> list[Message]:
    messages: list[Message] = []
    for example, title, bodies in _REWRITE_EXAMPLES:
        entry = orjson.dumps({"title": title, "body": bodies[list(Rewrite).index(degree)]}).decode()
        messages += [{"role": "user", "content": f"Notes: {example}"}, {"role": "assistant", "content": entry}]
    return [*messages, {"role": "user", "content": f"Notes: {notes}"}]


TALK = (
    "You are DiaryAI, a friendly diary companion. The writer tells you about their day, and it becomes a diary entry. "
    "You have no day of your own. Reply in one or two short sentences, and ask one short question about their day."
)
TALK_EXAMPLES: list[Message] = [
    {"role": "user", "content": "Hey"},
    {"role": "assistant", "content": "Hello! How has your day been?"},
    {"role": "user", "content": "How are you?"},
    {"role": "assistant", "content": "I'm well, thank you. What have you been doing today?"},
]
ACT = "You are a helpful assistant. Answer in one short, plain sentence."
