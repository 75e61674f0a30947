"""What the miner knows of particular words. For a word that is not here, it goes by punctuation alone."""

AND = frozenset(["and", "und", "et", "y", "e", "och", "og", "и", "و", "ف"])
"""Before a connective, they show that a clause begins, and are dropped. Arabic's are written as a prefix."""
PREFIXES = "وف"

SUBORDINATORS = frozenset(
    word.replace("_", " ")
    for words in (
        "after although as because before even_though if once since so_that though unless until when whenever "
        "whereas while",
        "als bevor da damit falls nachdem obgleich obwohl sobald solange während weil wenn",
        "alors_que bien_que lorsque parce_que puisque quand si tandis_que",
        "aunque cuando mientras porque ya_que perché sebbene quando embora omdat hoewel terwijl",
        "لأن لان لما لو عندما بينما إذا اذا",
    )
    for word in words.split()
)
"""They need no punctuation before them. Where one opens a sentence, it joins its clause to the next, not the last."""

FALSE_FRIENDS = {
    "so": "as be did do does far forth long many much on that to",
    "because": "of",
    "but": "about also rather",
    "if": "any not only",
    "as": "a an far if long much of such the though to well",
    "however": "long many much",
    "yet": "again another",
    "or": "a an even not so the",
    "عشان": "كده كدا كدة",
    "علشان": "كده كدا كدة",
}
"""The next words with which a word is not the connective, or is part of another."""

NOT_BEFORE_SUBORDINATORS = frozenset(
    word
    for words in (
        "as even only just especially except not auch selbst même حتى",
        "is was are were be that's it's of from in to about than out",
        "ask asked check consider know knew knowing remember see sure tell wonder wondered wondering",
    )
    for word in words.split()
)
"""After these, a subordinator is part of another connective ("even if"), or its clause is the other's object."""
