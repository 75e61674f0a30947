# The so/but items for lm-evaluation-harness. Its acc is the item accuracy of the method sentence.
task: connectives_en
dataset_path: ambiguous_implicit_relations # the folder in a clone's root, or its copy on the Hub
dataset_name: en
test_split: test
output_type: multiple_choice
doc_to_text: "{{ masked.split(' [MASK]')[0] }}"
doc_to_choice: "{{ ['but' + masked.split('[MASK]')[1], 'so' + masked.split('[MASK]')[1]] }}"
doc_to_target: label
metric_list:
  - metric: acc
    aggregation: mean
    higher_is_better: true
metadata:
  version: 1
