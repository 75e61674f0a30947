# The so/but items for lm-evaluation-harness. Its acc is the item accuracy of the method sentence.
task: connectives_arz
dataset_path: ambiguous_implicit_relations # the folder in a clone's root, or its copy on the Hub
dataset_name: arz
test_split: test
output_type: multiple_choice
doc_to_text: "{{ masked.split(' [MASK]')[0] }}"
doc_to_choice: "{{ ['لكن' + masked.split('[MASK]')[1], 'عشان كده' + masked.split('[MASK]')[1]] }}"
doc_to_target: label
metric_list:
  - metric: acc
    aggregation: mean
    higher_is_better: true
metadata:
  version: 1
