"""The mechanical principles of the so/but scenarios, checked on the YAML file itself."""

import re
from collections import Counter
from itertools import combinations

import pytest
import yaml

from ..conftest import ROOT

SCENARIOS = yaml.safe_load((ROOT / "dataset_scripts/data/scenarios.yaml").read_text(encoding="utf-8"))
KINDS = {"taste", "need", "rule", "physical_cause", "quantity", "social_expectation"}

CONNECTIVES = {
    "en": "so|but|because|although|though|yet|however|therefore|thus|hence|since|while|whereas"
    "|when|and|or|if|unless|then|despite|in fact",
    "arz": "عشان|علشان|لكن|لكنه|لكنها|بس|لأن|لأنه|لأنها|رغم|برغم|مع إن|لما|ساعتها|بالفعل|لو|أو|و",
}
GIVE_AWAYS = {
    "en": "still|anyway|even|nevertheless|nonetheless|regardless|after all|instead",
    "arz": "برضه|برضو|برده|لسه|لسة|حتى|أصلا",
}
DEMONSTRATIVES = {"en": "this|that|these|those", "arz": "ده|دا|دي|دول|كده|كدا"}
NEGATION = {
    "en": r"not|no|never|cannot|\w+n't|do|does|did",
    "arz": r"مش|ما|م\w{2,}ش",
}
# Words whose first letter is their own, and not the attached connective "wa" or "fa".
OWN_FIRST_LETTER = re.compile(
    "في|فيه|فيها|فلوس|فلوسي|فاتح|فاتها|فاتورة|فاضل|فاضي|فاضيين|فرحان|فريدة|فصيلة|فضل|فضلت|فكرة|فولت"
    "|فرنساوي|فيديوهات|فيزا|وحشة|وسطهم|وشها|وقف|وليد"
)

each_language = pytest.mark.parametrize("language", ["en", "arz"])


def words(sentence):
    return re.findall(r"[\w']+", sentence.lower())


def arguments(version):
    return [version["arg1"], *version["arg2s"]]


def sentences(version):
    return [*version["contexts"], *arguments(version)]


def collect(language, part):
    return [sentence for scenario in SCENARIOS for sentence in part(scenario[language])]


def containing(pattern, texts):
    return [text for text in texts if re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE)]


def test_there_are_120_scenarios_with_unique_consecutive_ids():
    assert [scenario["id"] for scenario in SCENARIOS] == [f"s{n:03}" for n in range(1, 121)]


def test_every_scenario_can_be_crossed_in_both_languages():
    for scenario in SCENARIOS:
        assert set(scenario) == {"id", "reasoning", "domain", "en", "arz"}
        for version in (scenario["en"], scenario["arz"]):
            assert set(version) == {"contexts", "arg1", "arg2s"}
            assert len(version["contexts"]) == len(version["arg2s"]) == 2


def test_no_kind_of_reasoning_or_domain_dominates():
    kinds = Counter(scenario["reasoning"] for scenario in SCENARIOS)
    domains = Counter(scenario["domain"] for scenario in SCENARIOS)
    assert set(kinds) == KINDS
    assert min(kinds.values()) >= 15
    assert kinds["taste"] <= len(SCENARIOS) / 6
    assert max(domains.values()) <= len(SCENARIOS) / 6


@each_language
def test_every_part_is_one_short_sentence_in_its_own_script(language):
    # The Arabic range leaves out diacritics, tatweel and direction marks.
    shape = {"en": r"[A-Z][A-Za-z0-9 ,'-]+\.", "arz": r"[\u0621-\u063a\u0641-\u064a0-9 ،]+\."}
    for sentence in collect(language, sentences):
        assert re.fullmatch(shape[language], sentence)
        assert len(sentence.split()) <= 12, sentence


@each_language
def test_no_sentence_and_hence_no_item_occurs_twice(language):
    counts = Counter(collect(language, sentences))
    assert [sentence for sentence, count in counts.items() if count > 1] == []


@each_language
def test_the_arguments_hold_no_connective(language):
    assert containing(CONNECTIVES[language], collect(language, arguments)) == []


def test_the_arabic_arguments_hold_no_attached_connective():
    suspects = {w for text in collect("arz", arguments) for w in words(text) if w[0] in "وف"}
    assert {word for word in suspects if not OWN_FIRST_LETTER.fullmatch(word)} == set()


@each_language
def test_no_word_gives_the_relation_away(language):
    assert containing(GIVE_AWAYS[language], collect(language, sentences)) == []


@each_language
def test_arg2_has_no_demonstrative_to_point_at_arg1(language):
    arg2s = collect(language, lambda version: version["arg2s"])
    assert containing(DEMONSTRATIVES[language], arg2s) == []


def test_lower_casing_an_english_arg2_spoils_no_name():
    known = {word for text in collect("en", sentences) for word in re.findall(r"\w+", text)}
    # Ordinary words that the file happens to use only at the start of a sentence.
    known |= {"nobody", "somebody", "rainwater", "i"}
    first_words = {words(text)[0] for text in collect("en", lambda version: version["arg2s"])}
    assert first_words - known == set()


@each_language
def test_most_context_pairs_differ_by_more_than_a_negation(language):
    def differs(contexts):
        first, second = (set(words(context)) for context in contexts)
        # A negated verb often changes form, so one word on each side is not enough.
        return sum(not re.fullmatch(NEGATION[language], word) for word in first ^ second) > 2

    differing = sum(differs(scenario[language]["contexts"]) for scenario in SCENARIOS)
    assert differing >= 0.9 * len(SCENARIOS)


@each_language
def test_no_two_scenarios_are_near_identical(language):
    bags = {s["id"]: set(words(" ".join(sentences(s[language])))) for s in SCENARIOS}
    for (first, a), (second, b) in combinations(bags.items(), 2):
        assert len(a & b) / len(a | b) < 0.4, (first, second)
