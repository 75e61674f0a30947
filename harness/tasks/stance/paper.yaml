# The figures of Stodden et al. (2023). Each triple is for argmin, ibmcs and perspectrum.

# Test macro-F1 by model and connective set: Tables 2, 4 and 6.
macro_f1:
  DistilBERT:
    group1: [0.5233, 0.5499, 0.6079]
    group2: [0.512, 0.5373, 0.5753]
    group3: [0.5006, 0.5331, 0.569]
  BERT-base:
    group1: [0.5718, 0.55, 0.6442]
    group2: [0.5448, 0.5314, 0.5939]
    group3: [0.5213, 0.5316, 0.5593]
  BERT-large:
    group1: [0.6104, 0.581, 0.6828]
    group2: [0.5705, 0.5898, 0.6366]
    group3: [0.561, 0.5494, 0.6154]
  RoBERTa-base:
    group1: [0.6218, 0.5961, 0.689]
    group2: [0.6019, 0.5842, 0.6508]
    group3: [0.5757, 0.5709, 0.6152]
  RoBERTa-large:
    group1: [0.7204, 0.7633, 0.8274]
    group2: [0.708, 0.767, 0.8021]
    group3: [0.6683, 0.7422, 0.7677]
  XLM-R-base:
    group1: [0.583, 0.5456, 0.613]
    group2: [0.5678, 0.5473, 0.5899]
    group3: [0.5455, 0.553, 0.5608]
  XLM-R-large:
    group1: [0.6601, 0.7247, 0.7475]
    group2: [0.6171, 0.7082, 0.7287]
    group3: [0.607, 0.6921, 0.7149]
  all seven:
    group1: [0.7467, 0.7885, 0.8314]
    group2: [0.7218, 0.7638, 0.8185]
    group3: [0.6861, 0.7449, 0.7897]
    other: [0.6792, 0.6676, 0.7539]
    random: [0.7286, 0.771, 0.8286]
    all: [0.7423, 0.785, 0.8456]
    attack: [0.7305, 0.7872, 0.8288]
    support: [0.7265, 0.7531, 0.8164]
    both: [0.7132, 0.7513, 0.8058]

# Fine-tuned models of 2021 (Schiller et al., and Hardalov et al. for MoLe), as Table 2 quotes them.
fine_tuned:
  BERT-SDL: [0.6167, 0.5347, 0.8012]
  MT-DNN-SDL: [0.6019, 0.7066, 0.848]
  MT-DNN-MDL: [0.6174, 0.7772, 0.8374]
  MoLe: [0.6373, 0.7938, 0.8527]

# Spearman's rho of RoBERTa-large's probabilities with stance, over all splits: Table 3.
spearman:
  although: [-0.24, -0.54, -0.53]
  except: [-0.26, -0.49, -0.44]
  instead: [-0.13, -0.36, -0.28]
  nor: [-0.15, -0.23, -0.24]
  or: [-0.04, -0.12, -0.1]
  rather: [-0.14, -0.18, -0.22]
  still: [-0.2, -0.27, -0.22]
  though: [-0.22, -0.53, -0.52]
  unless: [-0.2, -0.35, -0.36]
  until: [-0.18, -0.34, -0.32]
  while: [-0.11, -0.37, -0.21]
  yet: [-0.29, -0.45, -0.41]
  because: [0.04, 0.17, 0.08]
  for: [0.07, 0.07, 0.13]
  given: [0.02, 0.07, 0.04]
  since: [0.07, 0.18, 0.06]
  so: [0.08, 0.05, 0.03]
  with: [0.0, -0.13, 0.01]
  and: [0.09, -0.13, 0.09]
  as: [0.06, 0.14, 0.12]
  but: [-0.32, -0.54, -0.58]
  if: [-0.01, -0.09, -0.08]
  then: [-0.02, -0.21, -0.12]
  when: [-0.02, -0.28, -0.13]
