# English. The fields are those of `Language` in __init__.py.
script: Latin
options: {causal: so, concessive: but, temporal: when, expansion: in fact}
connectives: >-
  after also although and as because before besides but consequently else except for hence however if indeed instead
  meanwhile moreover nevertheless nor once or otherwise plus since so still then therefore though thus till unless until
  when whenever where whereas while whilst yet
negation: not|no|never|nobody|nothing|none|neither|nor|nowhere|cannot|without|\w+n['’]t
dummy: [Something happened., Something else happened.]
question: |-
  Which option best fills the gap in this text?

  {text}

  {options}

  Reply with the letter alone.
  Answer:
abbreviations: [Mr., Mrs., Ms., Dr., Prof., St., vs., e.g., i.e.]

stance:
  model: answerdotai/ModernBERT-large
  ensemble:
    entailment: MoritzLaurer/deberta-v3-large-zeroshot-v2.0
    similarity: sentence-transformers/all-mpnet-base-v2
    of_claim: ["This text supports the claim: {}", "This text opposes the claim: {}"]
    of_target: ["The author is in favor of {}.", "The author is against {}."]
  # The lists name the steps that rewrite each part, which include its casing.
  templates:
    - name: asserted
      sign: 1
      opens_sentence: true
      text: "{claim} [MASK], {premise}"
      target_text: "I am in favor of {claim}. [MASK], {premise}"
      claim: [plain_motion, detokenise, upper_first, closed]
      target: [detokenise, open]
      premise: [plain_motion, detokenise, inside, closed]
    - name: denied
      sign: -1
      opens_sentence: true
      text: "I disagree that {claim} [MASK], {premise}"
      target_text: "I am against {claim}. [MASK], {premise}"
      claim: [plain_motion, detokenise, inside, closed]
      target: [detokenise, open]
      premise: [plain_motion, detokenise, inside, closed]
  # The ten at each end of the correlation with stance, on the train rows of ibmcs and perspectrum.
  supporting: [Indeed, Moreover, Furthermore, Particularly, Especially, Specifically, Firstly, Essentially, Basically, Ultimately]
  opposing: [But, However, Although, Though, Yet, Nevertheless, Nonetheless, Still, Despite, Except]
  neutral: [Anyway, Meanwhile, Now, Today]
  # The best two of four on each side, for SmolLM2-360M on the validation rows of ibmcs.
  short_list: [Moreover, Furthermore, However, Nevertheless]
  openers: [
    accordingly, actually, additionally, admittedly, again, alternatively, basically, besides, certainly, clearly,
    consequently, conversely, despite, especially, essentially, even, finally, first, firstly, furthermore, generally,
    granted, hence, however, importantly, indeed, ironically, likewise, meanwhile, moreover, nevertheless, nonetheless,
    now, obviously, otherwise, overall, regardless, sadly, second, similarly, simply, specifically, therefore, thus,
    ultimately, unfortunately, whereas,
  ]
  # Stodden et al. (2023), Table 1, and then their "other" connectives, which mark neither relation.
  lexicon:
    unless: {attack: 98.95}
    but: {attack: 73.28, support: 0.03}
    while: {attack: 52.50}
    yet: {attack: 52.48, premise_first: true}
    still: {attack: 50.53, premise_first: true}
    although: {attack: 47.87}
    though: {attack: 47.50}
    rather: {attack: 23.53, premise_first: true}
    except: {attack: 10.00}
    nor: {attack: 3.23}
    instead: {attack: 2.68}
    until: {attack: 1.85}
    or: {attack: 1.02}
    for: {support: 100.0}
    so: {support: 100.0, premise_first: true}
    because: {support: 99.53}
    with: {support: 60.00}
    since: {support: 52.17}
    given: {support: 33.33}
    as: {attack: 0.13, support: 28.53}
    and: {attack: 0.70, support: 2.17}
    when: {attack: 0.20, support: 2.02}
    then: {attack: 0.29, support: 1.47}
    if: {attack: 0.41, support: 0.08}
    once: {}
    before: {}
    also: {}
    after: {}
    later: {}
    next: {}
    plus: {}
    else: {}
    whatever: {}
    without: {}
    upon: {}
    particularly: {}
  # Saved classifiers rest on these, through the step plain_motion.
  motions:
    'this house believes(?: that(?=\s))?(?!\s+in\s)|THBT': ""
    this house would|THW: "We should "
    this house believes in|this house supports: "We should support "
    this house opposes: "We should oppose "
    this house prefers: "We should prefer "
    this house regrets: "We should regret "
  sentence_sign: >-
    [.!?]["'”’]?$|n['’]t\b|^(?:we|I|THW|THBT|this house)\b|\b(?:is|are|was|were|be|has|have|had|do|does|did|should|must|can|cannot|could|will|would|shall|may|might|ought|needs?)\b
  empty_claim: We should do this.
  empty_target: this
  target_claim: I am in favor of {target}
