import random
import tracemalloc
from collections import Counter

import pytest

from connectives.dataset_scripts import mining
from connectives.dataset_scripts.corpora.gum import detokenise
from connectives.dataset_scripts.finding import MAX_PARAGRAPH, Finder, paragraphs
from connectives.dataset_scripts.mining import Text, mine_texts
from connectives.errors import InputError

ENGLISH = ["so", "but", "because", "however", "then"]
ARABIC = ["عشان كده|علشان كدا", "لكن"]


def found(text, connectives=ENGLISH):
    finder = Finder(connectives)
    return [(find.option, find.passage.masked) for part in paragraphs([text]) for find in finder.find(part)]


@pytest.mark.parametrize("mark", ["- ", "* ", "  + ", "• ", "1. ", "12) ", "> - "])
def test_no_item_runs_from_one_entry_of_a_list_into_the_next(mark):
    entries = ["The buses are always late.", "But the trains are fine.", "The shop was full,\n  so we went home."]
    text = "Here is what we think:\n" + "".join(f"{mark}{entry}\n" for entry in entries)
    assert found(text.replace("\n  so", "\n> so") if ">" in mark else text) == [
        ("so", "The shop was full, [MASK] we went home.")
    ]


@pytest.mark.parametrize("mark", ["> ", ">", ">> ", "&gt; "])
def test_a_quotation_loses_its_marks_and_is_not_joined_to_the_reply(mark):
    text = f"{mark}The shop was full,\n{mark}so we went home.\nBut that is not true at all."
    assert found(text) == [("so", "The shop was full, [MASK] we went home.")]


def texts(*contents):
    return [Text(f"t{number}", "test", [content]) for number, content in enumerate(contents)]


def sentence(rng, connective):
    clauses = (" ".join("".join(rng.choices("kmnprtuvw", k=5)) for _ in range(6)) for _ in range(2))
    return f", {connective} ".join(clauses).capitalize() + ". "


@pytest.mark.parametrize(
    "gap", [", so", ". So", ". So,", "; so", " and so", ". And so,", " — so", "! So", " ,so", ".[3] So", ",[3][4] so"]
)
def test_every_way_to_write_the_gap_gives_the_same_item(gap):
    assert found(f"Dr. Lee came late. The shop was full{gap} we went home. It rained.") == [
        ("so", "Dr. Lee came late. The shop was full, [MASK] we went home.")
    ]


@pytest.mark.parametrize(
    "gap", ["، لكن", ". لكن", " ولكن", " و لكن", " , و لكن", ".لكن", "، لَكِنْ", "، لـكن", ". فعشان كده", " وعلشان  كدا"]
)
def test_so_does_every_way_to_write_it_in_arabic(gap):
    assert found(f"المحل كان زحمة{gap} احنا رجعنا البيت.", ARABIC) == [
        ("لكن" if "ك" in gap and "شان" not in gap else "عشان كده", "المحل كان زحمة، [MASK] احنا رجعنا البيت.")
    ]


@pytest.mark.parametrize(
    ("text", "word", "masked"),
    [
        ("The shop was full. But Anna went in.", "but", "The shop was full, [MASK] Anna went in."),
        ("We went home because it was late.", "because", "We went home, [MASK] it was late."),
        ("Wir blieben daheim, weil Regen angesagt war.", "weil", "Wir blieben daheim, [MASK] Regen angesagt war."),
        ("Es war sehr spät. Deshalb gingen wir heim.", "deshalb", "Es war sehr spät, [MASK] gingen wir heim."),
        ("Было уже поздно. Но мы пошли гулять.", "но", "Было уже поздно, [MASK] мы пошли гулять."),
        ("天黑了。今天商店人很多。但是我们还是进去了。", "但是", "天黑了。今天商店人很多，[MASK]我们还是进去了。"),
        ("他买了一部新的iPhone，但是他一点也不喜欢。", "但是", "他买了一部新的iPhone，[MASK]他一点也不喜欢。"),
        ("Il a trop bu. C’est pourquoi il dort ici.", "c'est pourquoi", "Il a trop bu, [MASK] il dort ici."),
        ("Hava çok soğuk oldu. İşte biz evde kaldık.", "işte", "Hava çok soğuk oldu, [MASK] biz evde kaldık."),
        ("दुकान में भीड़ थी। पर हम अंदर गए।", "पर", "दुकान में भीड़ थी, [MASK] हम अंदर गए।"),
    ],
)
def test_names_nouns_and_other_scripts_stay_as_written(text, word, masked):
    assert found(text, [word]) == [(word, masked)]


@pytest.mark.parametrize(
    "text",
    [
        "The shop was so full that we went home.",
        "We walked all day, so far that my feet hurt.",
        "The shop was full. Because it was late, we went home.",
        "We went home early because of the heavy rain.",
        "The old brown dog, however, stayed in the yard.",
        "The shop was full, but then we went in.",
        "Was the shop full? But we went in.",
        'She said "it is full", but we went in.',
        "The shop was full, butter was sold out.",
        "The shop was full, but not we.",
        "Notes on the shop\nBut we went in anyway.",
        "The shop was full.\n\nBut we went in.",
        "The [MASK] was full, but we went in.",
        "दुकान में भीड़ थी, परिवार अंदर गया था।",
    ],
)
def test_what_is_no_fair_gap_between_two_clauses_is_left(text):
    assert found(text, [*ENGLISH, "पर"]) == []


def test_wrapped_lines_join_however_the_text_is_cut():
    text = "A title\nThe shop on the corner of our street was full of\npeople, so we went home.\r\n\r\nThe end"
    expected = ["A title", "The shop on the corner of our street was full of people, so we went home.", "The end"]
    for size in (1, 7, len(text)):
        assert list(paragraphs(text[at : at + size] for at in range(0, len(text), size))) == expected


@pytest.mark.parametrize(
    ("text", "word", "parts"),
    [
        (
            "It was noon. She lives at No. 26 now, but he never calls.",
            "but",
            ("It was noon.", "She lives at No. 26 now"),
        ),
        ("We met at 11. The shop was full, so we went home.", "so", ("We met at 11.", "The shop was full")),
        ("We took the ferry.[3] It was full, so we went home.", "so", ("We took the ferry.[3]", "It was full")),
        ("We met at 11. But nobody else came.", "but", ("", "We met at 11")),
        ("Acme Inc. sold the shop, so we went home.", "so", ("", "Acme Inc. sold the shop")),
        ('"It is late. The shop is full. So we go home," he said.', "so", ('"It is late.', "The shop is full")),
        ('He said "Go." "The shop is full, so we go home."', "so", ('He said "Go."', '"The shop is full')),
        ("It isn't Jo's. Jo's was red, but it isn't here.", "but", ("It isn't Jo's.", "Jo's was red")),
        ("Wir kamen am 3. Mai in die Stadt, aber es regnete sehr.", "aber", ("", "Wir kamen am 3. Mai in die Stadt")),
        ("Sie kam bzw. Anna kam im 19. Jahr, aber es war spät.", "aber", ("", "Sie kam bzw. Anna kam im 19. Jahr")),
        ("الدنيا مطرت. قابلنا د. احمد امبارح، لكن هو كان مشغول.", "لكن", ("الدنيا مطرت.", "قابلنا د. احمد امبارح")),
        ("他说：“天黑了。”今天商店人很多，但是我们还是进去了。", "但是", ("他说：“天黑了。”", "今天商店人很多")),
    ],
)
def test_sentences_end_where_a_reader_ends_them(text, word, parts):
    assert [find.passage[:2] for find in Finder([word]).find(text)] == [parts]


@pytest.mark.parametrize(
    ("wrapped", "whole"),
    [
        ("I asked him twice,\nbut he would not\nlisten to me.", "I asked him twice, but he would not listen to me."),
        ("I rang, but he was out on\nSunday or Monday.", "I rang, but he was out on Sunday or Monday."),
        ("I asked\nhim to call\nAnna.", "I asked him to call Anna."),
        ("It is a well-\r\nknown shop.", "It is a well-known shop."),
        ("今天商店里的人\n很多，但是我们\n还是进去了。\n天黑了。", "今天商店里的人很多，但是我们还是进去了。天黑了。"),
        ("人很多，\n但是我们还是买了\niPhone。", "人很多，但是我们还是买了iPhone。"),
        ("المحل كان زحمة، لكن احنا\nرجعنا البيت.", "المحل كان زحمة، لكن احنا رجعنا البيت."),
        ("Tom &amp; I don&#39;t agree.", "Tom & I don't agree."),
    ],
)
def test_narrow_lines_and_entities_give_the_plain_text(wrapped, whole):
    assert list(paragraphs([wrapped])) == [whole]


@pytest.mark.parametrize("text", ["第一章\n今天商店人很多。", "Chapter one\nWe left.", "i like cars\nbuses are slow"])
def test_a_heading_or_a_message_is_no_wrapped_line(text):
    assert list(paragraphs([text])) == text.split("\n")


@pytest.mark.parametrize(("word", "longer"), [("可", "可以"), ("可", "可能"), ("但", "但愿"), ("而", "而且")])
def test_a_chinese_connective_is_not_found_inside_a_longer_word(word, longer):
    assert found(f"今天商店人很多，{longer}明天再来看看。", [word]) == []
    assert found(f"今天商店人很多，{word}我们还是进去了。", [word]) == [
        (word, "今天商店人很多，[MASK]我们还是进去了。")
    ]


def test_a_japanese_or_thai_connective_is_not_found_where_a_word_may_go_on():
    assert found("彼はとても疲れていた。がんばって働き続けた。", ["が"]) == []
    assert found("ฝนตกหนักมากเมื่อวานนี้, แต่งงานกันที่บ้านของเรา", ["แต่"]) == []
    for gap in ("。しかし、", "。しかし"):
        assert found(f"彼はとても疲れていた{gap}遅くまで働いた。", ["しかし"]) == [
            ("しかし", "彼はとても疲れていた、[MASK]遅くまで働いた。")
        ]


def test_a_text_on_one_line_is_cut_between_sentences():
    text = "The shop was full. " * (MAX_PARAGRAPH // 5)
    parts = list(paragraphs(text[at : at + 4099] for at in range(0, len(text), 4099)))
    assert " ".join(parts) == text.strip()
    assert len(parts) > 2
    assert all(part.endswith("full.") for part in parts)


def test_a_run_on_sentence_is_cut_at_a_comma_and_loses_its_context():
    [(_, masked)] = found(f"It was noon. Now {'we walked on and on, ' * 30}but {'it rained and rained, ' * 30}alas.")
    assert masked == f"{'we walked on and on, ' * 10}[MASK] {', '.join(['it rained and rained'] * 12)}"


def test_duplicates_and_templates_count_once():
    mined = mine_texts(
        texts(
            *["The shop was full, so we went home."] * 3,
            *(f"The village had {n} farms, but it has no school or church of {n} pews." for n in range(20)),
            *(f"{name} won the cup in {name}ville, but {name} lost it soon." for name in ("Ann", "Bob", "Cy")),
            "The shop was full, but we went in.",
        ),
        ["so", "but"],
    )
    assert mined.found == {"so": 3, "but": 24}
    assert Counter(fields["answer"] for fields in mined.fields) == {"so": 1, "but": 3}


def test_balancing_draws_from_the_same_texts():
    rng = random.Random(0)
    both = ["".join(sentence(rng, word) for word in ["so"] * (1 + n % 2) + ["but"] * 4) for n in range(12)]
    fields = mine_texts(texts(*(sentence(rng, "but") for _ in range(50)), *both), ["so", "but"], balance=True).fields
    groups = {word: Counter(row["group"] for row in fields if row["answer"] == word) for word in ("so", "but")}
    assert groups["so"] == groups["but"]
    assert len({row["id"] for row in fields}) == len(fields) == 36


def test_a_few_long_texts_are_grouped_by_paragraph():
    rng = random.Random(0)
    book = "\n\n".join(sentence(rng, "so") + sentence(rng, "but") for _ in range(5))
    assert Counter(row["group"] for row in mine_texts(texts(book), ["so", "but"]).fields) == {
        f"t0¶{number}": 2 for number in range(1, 6)
    }


def test_a_sample_comes_from_all_the_text_in_memory_that_does_not_grow(monkeypatch):
    monkeypatch.setattr(mining, "LIMIT", 20)

    def peak(count):
        rng = random.Random(0)
        stream = (Text(str(n), "test", [sentence(rng, "so") + sentence(rng, "but")]) for n in range(count))
        tracemalloc.start()
        try:
            return mine_texts(stream, ["so", "but"], limit=20).fields, tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(300)  # This fills Python's own pools of tuples.
    (_, small), (fields, large) = peak(100), peak(1000)
    assert large < 2 * small
    assert Counter(row["answer"] for row in fields) == {"so": 20, "but": 20}
    assert 10 < sum(int(row["group"]) >= 500 for row in fields) < 30


@pytest.mark.parametrize(
    ("connectives", "arguments", "message"),
    [
        (["so|but"], {}, "two options or more"),
        (["so", "So|but"], {}, "twice"),
        (["so|", "but"], {}, "no letter"),
        (["so", "but"], {"limit": 0}, "`limit=`"),
        (["so", "yet"], {}, "Found no 'yet'"),
        (["so", "but", "(yet"], {"balance": True}, r"Found no '\(yet'"),
    ],
)
def test_a_request_that_cannot_give_a_choice_is_explained(connectives, arguments, message):
    with pytest.raises(InputError, match=message):
        mine_texts(texts("The shop was full, so we went home. It was late, but we ate well."), connectives, **arguments)


def test_detokenising_restores_written_english():
    tokens = "\" I 'm gon na go , \" she said ( twice ) . The boys ' one - off plan did n’t cost $ 5 ."
    assert detokenise(tokens) == "\"I'm gonna go,\" she said (twice). The boys' one-off plan didn’t cost $5."
