"""Comments as they really come: replies that quote, styled letters, and long texts."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connectives
from connectives import InputError, StanceClassifier
from connectives.harness.models.local.entailment import Embedder, Entailer
from connectives.harness.models.options import LocalOptions
from connectives.harness.stance.comments import Comment, as_comments
from connectives.harness.stance.passages import LONGEST, as_reply, passages
from connectives.harness.stance.signals.base import Features, Signal, Source, read_sources
from connectives.languages import foreign_rows
from connectives.letters import plain_letters
from tests.stance.samples import frame

CLAIM, QUOTE, REPLY = "Buses should be free.", "Free buses would be the best thing.", "No. It would wreck the budget."
MAIL = "On Mon, 4 Jan 2027 at 10:15, Ann Lee <ann@example.org>"
FILLER = "It rained all day, so we left early. In fact the river rose, but nobody was hurt as a result."


def texts(text):
    return [one.text for one in passages(Comment(CLAIM, text))]


@pytest.mark.parametrize(
    "text",
    [
        f"> {QUOTE}\n\n{REPLY}",
        f">{QUOTE}\r\n{REPLY}",
        f"&gt; {QUOTE}\n\n{REPLY}",
        f"&amp;gt; {QUOTE}<br><br>{REPLY}",
        f"{REPLY}\n> > {QUOTE}",
        f"> {QUOTE}{REPLY}",
        f"&gt; {QUOTE}  {REPLY}",
        f"{REPLY} > {QUOTE}",
        rf"> {QUOTE}\n\n{REPLY}",
        f"No.\n\n> {QUOTE}\n\nIt would wreck the budget.",
        f"[quote]{QUOTE}[/quote] {REPLY}",
        f'[QUOTE="Ann, post: 12"][quote=Bo]{QUOTE}[/quote][/QUOTE]{REPLY}',
        f"<blockquote><p>{QUOTE}</p></blockquote><p>{REPLY}</p>",
        f"{REPLY}\n\n{MAIL} wrote:\n{QUOTE}",
        f"{REPLY}\n\n{MAIL}\nwrote:\n\n> {QUOTE}",
        f"{MAIL} wrote:\n> {QUOTE}\n\n{REPLY}",
        f"{MAIL} wrote:\n{QUOTE}\n\n{REPLY}",
        f"{REPLY}\n\n-----Original Message-----\n{QUOTE}",
        f"Ann wrote:\n> {QUOTE}\n{REPLY}",
        f"Ann Lee wrote:\n{QUOTE}\n\n{REPLY}",
        f"Ann wrote: {QUOTE}\n\n{REPLY}",
        f"{REPLY}\n\nOn Monday, Ann wrote:\n\n{QUOTE}",
        f'Ann wrote: "{QUOTE}" {REPLY}',
    ],
)
def test_a_quotation_is_the_parent(text):
    assert [(one.text, one.parent) for one in passages(Comment(CLAIM, text))] == [(REPLY, QUOTE)]


@pytest.mark.parametrize(
    "text",
    [
        ">50% of riders walk.\nSo keep the fares.",
        "Buses > cars.\nMake them free.",
        "Buses > cars.Make them  free.",
        ">_< Not this again.\nKeep the fares.",
        "As Orwell wrote:\nnothing is free.",
        "I wrote: keep the fares.\nI still think so.",
        "Ann wrote: keep the fares, and I agree.",
        "The mayor said: we have no money. That is a lie, so make them free!\nThanks",
    ],
)
def test_what_only_looks_like_a_quotation_stays(text):
    assert texts(text) == [text.replace("\n", " ")]


def test_a_bare_quotation_is_the_comment_and_a_given_parent_is_kept():
    assert texts(f"> {QUOTE}") == [QUOTE]
    assert as_reply(Comment(CLAIM, f"> {QUOTE} {REPLY}", parent=f"Hm. {QUOTE} Yes.")).text == REPLY
    table = pd.DataFrame({"claim": CLAIM, "text": [f"> {QUOTE}\n{REPLY}"] * 3, "Parent": ["Hm.", f"Hm. {QUOTE}", None]})
    assert [as_reply(one).parent for one in as_comments(table)] == [f"Hm.\n\n{QUOTE}", f"Hm. {QUOTE}", QUOTE]


@pytest.mark.parametrize("styled", ["𝗻𝗲𝘃𝗲𝗿", "𝓷𝓮𝓿𝓮𝓻", "ｎｅｖｅｒ", "ⓝⓔⓥⓔⓡ", "ɴᴇᴠᴇʀ", "ⁿᵉᵛᵉʳ", "🅝🅔🅥🅔🅡", "n̲e̲v̲e̲r̲"])
def test_styled_letters_are_plain_ones(styled):
    assert texts(f"Buses should {styled} be free.") == ["Buses should never be free."]


def test_full_width_english_is_not_foreign_and_other_signs_are_left_alone():
    wide = "".join("\u3000" if one == " " else chr(ord(one) + 0xFEE0) for one in FILLER)
    assert (plain_letters(wide), foreign_rows([wide], "en")) == (FILLER, {})
    for text in ("公交应该免费，我支持！", "Café… 3 m², ½ price™", "عشان كده"):
        assert plain_letters(text) == text


@given(
    st.lists(st.sampled_from([FILLER, "No.", "\n\n", "\n", " ", "word " * 300, "免费" * 400, "a" * 1500]), min_size=1)
)
def test_passages_are_short_and_lose_nothing(parts):
    found = texts(text := "Well " + "".join(parts))
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(0 < len(one.encode()) <= LONGEST + 30 for one in found)


@dataclass(frozen=True, kw_only=True)
class Counted(Signal):
    name, passages_since = "counted", 1
    word: str
    weight: float

    def read(self, model, comments):
        return Features.named({self.word: [one.text.count(self.word) for one in comments]})

    def salience(self, own, passages):
        return self.weight * own[self.word]


def test_all_signals_follow_the_passage_that_holds_the_view():
    sources = [Source(Counted(word="wreck", weight=50), None), Source(Counted(word="river", weight=0), None)]
    long = ["\n\n".join([*[FILLER] * place, REPLY, *[FILLER] * (20 - place)]) for place in (0, 9, 20)]
    table = read_sources(sources, [Comment(CLAIM, text) for text in [FILLER, *long]])
    np.testing.assert_allclose(table.values, [[0, 1], *[[1, 0]] * 3], atol=1e-9)


@pytest.mark.parametrize("recipe", ["ensemble", "zero-shot", "nli"])
def test_a_labeller_reads_the_reply_alone_and_all_of_a_long_comment(recipe, tiny_ensemble, tmp_path):
    long = "\n\n".join([FILLER] * 60)
    comments = [REPLY, f"> {QUOTE}\n\n{REPLY}", REPLY.replace("No", "𝗡𝗼"), FILLER, long, f"{long}\n\n{REPLY}"]
    pd.DataFrame({"comment": comments, "parent": ["", "", QUOTE, "", "", ""]}).to_csv(tmp_path / "in.csv", index=False)
    found = connectives.predict(tmp_path / "in.csv", claim=CLAIM, recipe=recipe, language="en").rows().p_support
    assert found[0] == found[1] == found[2]
    assert found[3] == pytest.approx(found[4])
    assert found[5] != pytest.approx(found[4])


def test_a_dry_run_lists_the_passes_of_long_comments_and_short_ones_need_no_more(tiny_ensemble, own_cache, passes):
    system, _ = StanceClassifier(recipe="ensemble").labeller()
    source = next(one for one in system.own_sources if one.signal.name == "entailment")
    comments = [Comment(CLAIM, QUOTE), Comment(CLAIM, "\n\n".join([*[FILLER] * 20, REPLY]))]
    listed = len(list(source.work(comments)))
    source.read(comments)
    assert listed == len(passes) == 2 + 2 * 3  # two hypotheses, and one more for each distinct passage


def test_run_reads_replies_as_predict_does_but_never_with_paper(tiny_model):
    def probabilities(table):
        return list(connectives.run(tiny_model, data=table, recipe="zero-shot").rows().probability)

    plain = frame()
    assert probabilities(plain.assign(premise=f"> {QUOTE}\n\n" + plain.premise, parent="Hm.")) == probabilities(plain)
    (signal,) = StanceClassifier(tiny_model, "paper").new_system().signals
    assert not signal.reads_passages


def test_an_embedder_reads_a_long_text_in_windows_of_its_own_length(tiny_readers, tmp_path, passes):
    folder = Path(shutil.copytree(tiny_readers["similarity"], tmp_path / "embedder"))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 12}))
    embedder, halves = Embedder(str(folder), LocalOptions(cache=False)), ["we go " * 5, "river rose " * 5]
    whole, first, second = embedder.embed(["".join(halves), *halves])
    assert {len(one.ids) for one in passes} == {12}
    assert whole @ first > first @ second < whole @ second


def test_a_hypothesis_is_never_cut(tiny_readers, passes):
    entailer = Entailer(tiny_readers["entailment"], LocalOptions(cache=False))
    assert entailer.score([("we go " * 400, "river " * 350)]).trimmed.all()
    assert max(map(passes[0].ids.count, set(passes[0].ids))) == 350
    with pytest.raises(InputError, match="Shorten the claim"):
        entailer.score([("we go", "river " * 600)])
