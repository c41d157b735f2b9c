"""Seeded diary entries in Japanese and English, for tests and benchmarks.

Sentences come from templates, and names follow a long-tailed distribution, so that an index sees both very common
and very rare terms.
"""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

# Each rare word is in one entry of every RARE_EVERY, and each common word in most entries of its language.
RARE_WORDS = ("雹", "蛍烏賊", "鞍馬", "zeppelin")
COMMON_WORDS = ("の", "今日", "the", "today")
RARE_EVERY = 1000
LAST_DAY = date(2026, 12, 31)


class Entry(NamedTuple):
    title: str
    body: str
    date: date
    tags: list[str]


_JAPANESE = {
    "who": "母 父 妹 兄 友達 同僚 先輩 祖母 娘 息子 先生 近所の人",
    "place": "公園 図書館 駅前 商店街 カフェ 会社 学校 海辺 京都 東京 大阪 病院 美術館 スーパー 神社 温泉",
    "food": "カレー ラーメン 味噌汁 おにぎり 焼き魚 パスタ 天ぷら ケーキ 餃子 うどん サラダ 肉じゃが",
    "weather": "晴れ 雨 曇り 雪 小雨 快晴 強風 夕立",
    "doing": "散歩 読書 掃除 洗濯 買い物 料理 勉強 会議 ジョギング 昼寝 片付け 庭の手入れ",
    "feeling": "楽しかった 少し疲れた 嬉しかった 懐かしかった ほっとした 驚いた 悔しかった 気持ちよかった",
    "tags": "散歩 仕事 家族 料理 旅行 読書 健康 趣味",
    "titles": "{place}で{doing}|{weather}の日|{who}と{food}|{name}さんのこと|{doing}の記録",
    "opening": "今日は朝から{weather}だった。|今日の天気は{weather}。|{number}時に起きた。今日は{doing}の日だ。",
    "sentences": "{who}と{place}へ行って、{food}を食べた。|午後は{doing}をして過ごした。"
    "|{name}さんに久しぶりに会えて{feeling}。"
    "|帰り道に{name}という店を見つけたので、今度{who}を誘ってみようと思う。|夕飯は{food}を作った。"
    "|{place}まで{number}分ほど歩いたら、思ったより{feeling}。|{who}から電話があり、{name}の話で盛り上がった。"
    "|**{doing}**は明日も続けたい。|夜は『{name}の{name}』を{number}ページ読んだ。|{weather}の{place}は静かで、{feeling}(*^_^*)",
    "rare": "{}のことを初めて知った。",
    "joiner": "",
}
_ENGLISH = {
    "who": "Mum Dad Grandma everyone somebody colleagues friends neighbours",
    "place": "park library station market café office school beach museum garden river bakery",
    "food": "curry noodles soup toast salmon pasta pancakes cake dumplings salad stew coffee",
    "weather": "sunny rainy cloudy snowy windy foggy warm freezing",
    "doing": "walking reading cleaning shopping cooking studying running painting gardening swimming",
    "feeling": "happy tired calm nostalgic relieved surprised restless grateful",
    "tags": "walks work family cooking travel books health hobbies",
    "titles": "A {weather} day|{name} at the {place}|Notes on {doing}|Dinner with {name}|Feeling {feeling}",
    "opening": "It was {weather} today.|Today began {weather}, and I was up at {number}.|I felt {feeling} today.",
    "sentences": "I went to the {place} with {who} and had {food}.|Most of the afternoon went on {doing}."
    "|I ran into {name} after a long time, which left me {feeling}.|We made {food} for dinner, and it wasn't bad."
    "|On the way home I noticed a shop called {name}, and I mean to take {who} there.|I want to keep **{doing}**."
    "|It took {number} minutes to walk to the {place}.|Before bed I read {number} pages of *{name} and {name}*."
    "|The {place} is quiet when it is {weather}, and I stayed longer than I had planned.",
    "rare": "I had never seen a {} before.",
    "joiner": " ",
}
_KANJI = (
    "山田川中本木村井上野大小松高橋藤原佐伊渡辺加吉林清水森池石前後岡長谷近坂遠青西福太三浦竹金和子島宮内安武"
    "千葉久保菊地杉市古平丸今河酒横工柴桜春夏秋冬星月花鳥風光空海波香里美奈由真直正明洋浩健誠愛恵幸夢希望"
)
_SYLLABLES = [start + vowel for start in "bdfghklmnprstvw" for vowel in "aeiou"]


class _Slots(dict):
    """Gives a template a fresh choice each time that it names a slot."""

    def __init__(self, language, rng):
        self.language, self.rng = language, rng

    def __missing__(self, slot):
        if slot == "number":
            return self.rng.randint(5, 11)
        if slot != "name":
            return self.rng.choice(self.language[slot].split())
        rank, parts = int(50_000 ** self.rng.random()) + 100, []
        alphabet = _KANJI if self.language is _JAPANESE else _SYLLABLES
        while rank:
            rank, digit = divmod(rank, len(alphabet))
            parts.append(alphabet[digit])
        return "".join(parts).capitalize()

    def fill(self, templates):
        return self.rng.choice(self.language[templates].split("|")).format_map(self)


def entries(count: int, seed: int = 0) -> Iterator[Entry]:
    """Entries from oldest to newest, one a day or as many as fit 30 years. Three in five are Japanese."""
    rng = random.Random(seed)
    days = min(count, 30 * 365)
    for number in range(count):
        rare = dict(enumerate(RARE_WORDS)).get(number % RARE_EVERY)
        language = _ENGLISH if (rare.isascii() if rare else rng.random() < 0.4) else _JAPANESE
        slots = _Slots(language, rng)
        blocks = [[slots.fill("sentences") for _ in range(rng.randint(2, 6))] for _ in range(rng.randint(1, 6))]
        blocks[0].insert(0, slots.fill("opening"))
        if rare:
            blocks[-1].append(language["rare"].format(rare))
        paragraphs = [language["joiner"].join(block) for block in blocks]
        if rng.random() < 0.2:
            paragraphs.append("\n".join(f"- {slots['doing']}" for _ in range(3)))
        tags = sorted({slots["tags"] for _ in range(rng.randint(0, 3))})
        day = LAST_DAY - timedelta(days=(count - 1 - number) * days // count)
        yield Entry(slots.fill("titles"), "\n\n".join(paragraphs), day, tags)
