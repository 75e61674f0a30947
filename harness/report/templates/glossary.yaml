# The general terms of a report. A caption that uses one of a term's spellings links to it. Each metric explains itself.
95% interval:
  spellings: [95% interval, 95% bootstrap intervals]
  meaning: >-
    How far a figure could move on other test data of the same kind. It comes from scoring many resamples of the test
    set, drawn by topic, scenario or row
paired test:
  spellings: [paired test, paired bootstrap test, clearly ahead]
  meaning: >-
    A comparison of two results on the same rows. Its p says how often so large a difference would arise by luck alone.
    Below 0.05, one result is clearly ahead
chance:
  spellings: [chance]
  meaning: What guessing scores. A result beats chance when its whole 95% interval is on the better side of it
baseline:
  spellings: [baseline]
  meaning: A simple rival that shows what a score is worth, such as always giving the commonest answer
recipe:
  spellings: [recipe]
  meaning: >-
    How a model's scores become stance labels. It follows the model's name: zero-shot learns nothing from labels, best
    trains a classifier, paper does so as Stodden et al. did, and ensemble adds entailment and similarity
scoring method:
  spellings: [scoring method]
  meaning: >-
    How a model is asked about the gap. With mask it fills the gap, with sentence it scores the whole sentence for each
    connective, with next it reads only up to the gap, with infill it writes the missing span, and with ask it answers
    a multiple-choice question
token:
  spellings: [token counts, tokens]
  meaning: A word, or a piece of one, as a model reads it. A connective of more tokens gets a lower raw probability
log-odds:
  spellings: [log-odds, Log-odds]
  meaning: The log-probability of the causal connective minus that of the concessive one. Above 0, the causal one is the likelier
shift:
  spellings: [shift, shifts]
  meaning: The log-odds of two clauses after the causal context, minus those after the concessive one. It should be above 0
calibration:
  spellings: [calibrated]
  meaning: Subtracting a model's constant liking for each connective, so that only the effect of the text is left
Spearman's ρ:
  spellings: [Spearman's ρ, Spearman]
  meaning: How well two orderings agree, from −1 (reversed) through 0 (unrelated) to 1 (the same)
AUC:
  spellings: [AUC]
  meaning: How often a case that should score higher does score higher than one that should not. Guessing gives 0.5
contribution:
  spellings: [contributions]
  meaning: How far one feature, the score of one connective, moves the classifier's output for a row
Krippendorff's α:
  spellings: [Krippendorff's α]
  meaning: How well people agree with each other. It is 1 where all agree, and 0 where they agree only by luck
model-written:
  spellings: [model-written]
  meaning: A language model wrote and labelled this data, and no person has judged it
signature:
  spellings: [Signature]
  meaning: One line that says how a result was made, with the versions of its model and data
stance:
  spellings: []
  meaning: The task of telling whether a premise supports or attacks a claim
so/but:
  spellings: []
  meaning: The task of choosing so or but between the same two clauses, after a causal and after a concessive context
connective choice:
  spellings: []
  meaning: The task of filling a gap with the connective that people wrote or chose
