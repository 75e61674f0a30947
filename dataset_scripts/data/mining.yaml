# The words that the miner knows, by language. It uses them all, whatever a text's language is.

# Before a connective, these show that a clause begins, and are dropped.
and: [and, und, et, "y", e, och, og, и, و, ف]
# The letters that mean "and" or "so" at the start of an Arabic word.
prefixes: وف

# These need no punctuation before them. One that opens a sentence joins its clause to the next, and not to the last.
subordinators:
  en: [
    after, although, as, because, before, even though, if, once, since, so that, though, unless, until, when, whenever,
    whereas, while,
  ]
  de: [als, bevor, da, damit, falls, nachdem, obgleich, obwohl, sobald, solange, während, weil, wenn]
  fr: [alors que, bien que, lorsque, parce que, puisque, quand, si, tandis que]
  es: [aunque, cuando, mientras, porque, ya que]
  it: [perché, sebbene, quando]
  pt: [embora]
  nl: [omdat, hoewel, terwijl]
  ar: [لأن, لان, لما, لو, عندما, بينما, إذا, اذا]

# After these, a subordinator is part of another connective ("even if"), or its clause is the other's object.
not_before_subordinators: >-
  as even only just especially except not auch selbst même حتى
  is was are were be that's it's of from in to about than out
  ask asked check consider know knew knowing remember see sure tell wonder wondered wondering

# For a word, the next words with which it is not the connective, or is part of another.
false_friends:
  so: as be did do does far forth long many much on that to
  because: of
  but: about also rather
  if: any not only
  as: a an far if long much of such the though to well
  however: long many much
  yet: again another
  or: a an even not so the
  عشان: كده كدا كدة
  علشان: كده كدا كدة

# Regular expressions for what ends no sentence, though sentencex ends one there.
no_sentence_ends:
  - (?i:am|im|vom|zum|zur|beim|der|des|dem|den|das) \d\d?\. # German ordinals
  - '[\u0621-\u064a]\.' # Arabic initials
