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
    How a model's scores become stance labels. Its name, such as best or zero-shot, follows the model's name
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
  meaning: The log-probability of the causal connective (so) minus the log-probability of the concessive connective (but). Above 0, so is the likelier
shift:
  spellings: [shift, shifts]
  meaning: How much more a model favours so over but after the causal context than after the concessive context. It should be above 0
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
connective:
  spellings: [connective, connectives]
  meaning: A word or phrase that joins two clauses and tells how they relate, such as so, but or because
causal:
  spellings: [causal]
  meaning: The second clause follows from the first, as after so. A causal context makes a reader expect that
concessive:
  spellings: [concessive]
  meaning: The second clause holds despite the first, as after but. A concessive context makes a reader expect that
asserted:
  spellings: [asserted]
  meaning: The template that states the claim, leaves a gap for a connective, and goes on with the premise
denied:
  spellings: [denied]
  meaning: The template that opens with “I disagree that” and the claim, leaves a gap, and goes on with the premise
suite:
  spellings: [suite]
  meaning: The fixed set of tasks that need no training, which together give a model's overall score. Its version follows the word
majority:
  spellings: [majority]
  meaning: The baseline that always gives the commonest answer
negation rule:
  spellings: [negation rule]
  meaning: The baseline that needs no model, and answers but where the text has an odd number of negating words, and otherwise so
split-half ceiling:
  spellings: [split-half ceiling]
  meaning: How well a model could agree with people at best, estimated from how well half of the people agree with the other half
stance:
  meaning: The task of telling whether a premise supports or attacks a claim
so/but:
  meaning: The task of choosing so or but between the same two clauses, after a causal and after a concessive context
connective choice:
  meaning: The task of filling a gap with the connective that people wrote or chose

# The parts of systems' names. An option that is not listed here brings its own help text.
best:
  meaning: The recipe that trains a classifier on connectives' scores after the asserted and after the denied claim
zero-shot:
  meaning: The recipe that uses no labels. It sets supporting connectives against opposing connectives
paper:
  meaning: The recipe of Stodden et al. (2023) as their code has it. LightGBM classifies connectives' probabilities
plain:
  meaning: The recipe of Stodden et al. (2023) as their paper describes it. LightGBM classifies connectives' probabilities
ensemble:
  meaning: The recipe that joins several models' signals of a comment's side and of whether it is on the topic
fast:
  meaning: The recipe that labels a comment in one pass, with the adapter that ships with the package
tuned:
  meaning: The recipe that trains a small adapter on the model, so that the model's answer at the gap tells the stance
chat:
  meaning: The recipe that asks a chat model outright which label fits
tfidf:
  meaning: The baseline that classifies the words and word pairs of claim and premise, with no language model
nli:
  meaning: The baseline that asks an entailment model whether the premise implies that its author is for or against the claim
premise-only:
  meaning: The baseline that hides the claim, and so shows what the premises alone give away
random:
  meaning: The baseline that guesses each label equally often
commonest answer:
  spellings: [commonest answer]
  meaning: The baseline that always gives the commonest answer
of:
  meaning: The recipe that a baseline is built on
set:
  meaning: Which of the connective sets of Stodden et al. (2023) was used. group1 has their 24 markers of support and attack
limit:
  meaning: At most so many rows of each split were used, as a seeded sample
train_limit:
  meaning: At most so many rows were trained on, as a seeded sample
dtype:
  meaning: The number format that the model computed in. float32 is the most exact, and bfloat16 and int8 are faster
method:
  meaning: How the model was asked about the gap, such as by filling it (mask) or by scoring whole sentences (sentence)
connectives:
  meaning: The connectives that the user named in place of the usual ones
calibrated:
  meaning: The model's constant liking for each connective was subtracted before each item was decided
overall:
  meaning: A model's mean score over the suite's tasks, on a scale where chance is 0 and a perfect score is 1
overall in English:
  meaning: A model's mean score over the suite's English tasks, where chance is 0 and a perfect score is 1
