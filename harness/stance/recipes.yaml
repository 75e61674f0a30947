# The built-in recipes, written as a user's own are. docs/recipes.md describes the keys.

# zero-shot, with more connectives and a classifier that starts from the contrast.
best:
  openers: true
  linear: [0.0003, 0.003, 0.01, 0.03, 0.1, 0.3]
  classifier:
    num_iterations: 150
    learning_rate: 0.03
    num_leaves: 6
    feature_fraction: 0.3
    extra_trees: true
    lambda_l2: 30

# Its templates and its sides are those of the texts' language, in connectives/languages/. Some premises make "however"
# likely after any claim, so it scores the premise after the claim and after its denial, and subtracts.
zero-shot: {}

# Stodden et al. (2023), as they describe it.
plain:
  <<: &stodden
    connectives: group1
    one_order: true  # each connective in one template: so, yet, still and rather with the premise first
    centred: false
    masked_only: true  # other models are refused
    dtype: float32
    # Appendix A, and min_child_samples, which only the authors' code has.
    classifier:
      num_iterations: 100
      lambda_l1: 0.0001
      lambda_l2: 0.002
      num_leaves: 220
      feature_fraction: 0.9
      bagging_fraction: 0.8
      bagging_freq: 2
      min_child_samples: 50
  templates:
    - {name: claim-premise, text: "{claim} [MASK] {premise}", claim: [strip, open], premise: [strip, inside]}
    - {name: premise-claim, text: "{premise} [MASK] {claim}", claim: [strip, inside], premise: [strip, open]}
  any_language: true  # its templates hold no English

# The same, as they code it.
paper:
  <<: *stodden
  templates:
    - {name: claim-premise, text: "{claim} [MASK] {premise}", claim: [paper_first], premise: [paper_second]}
    - {name: premise-claim, text: "{premise} [MASK] {claim}", claim: [paper_second], premise: [paper_first]}
  verbatim: true  # no text is tidied, rid of its quotations or cut into passages
  bare_entries: true  # connectives are looked up as the fill-mask pipeline does
  selects_on_validation: true  # a search does, in place of cross-validating by topic
  # Further steps for a built-in corpus's claims. The authors wrote argmin's with a space before the full stop.
  claim_steps: {argmin: [spaced_stop], argmin_cross_topic: [spaced_stop]}
