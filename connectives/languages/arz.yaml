# Egyptian Arabic. The fields are those of `Language` in __init__.py.
script: Arabic
options:
  causal: عشان كده
  concessive: لكن
  temporal: ساعتها
  expansion: بالفعل
spellings:
  causal: [علشان كده, عشان كدة, علشان كدة]
  concessive: [بس]
connectives: >-
  و ف ثم أو او أم بل بس لكن ولكن لكنه لكنها لكني لكنني عشان علشان لأن لان لأنه لانه لأنها لأني لاني لذلك
  ولذلك لذا لهذا بالتالي وبالتالي إذ إذا اذا إذن لو ولو لما ولما عندما حين حيث بينما حتى رغم إلا الا
  كما أما يعني بعدين وبعدين بعدها ساعتها بالفعل فعلا كمان وكمان أيضا
prefixes: وف
# ما...ش is one negation, written as one word or two. The exceptions only look like it.
negation: >-
  و?(?:ما \w+ش|م(?!(?:شمش|عاش|دهش|نعش|فتش|فرش|نكوش|غشوش|نقوش|وحش|راكش)\b)\w*ش|لا|عمر\w* ما|بدون|من غير)
question: |-
  أنهي اختيار هو الأنسب للفراغ اللي في النص ده؟

  {text}

  {options}

  رد بالحرف الإنجليزي بتاع الاختيار بس، زي A أو B.
  الإجابة:
dummy:
  - حصلت حاجة.
  - حصلت حاجة تانية.

# This wording is Standard Arabic, and serves all dialects. It has no `ensemble`: on half of the targets of ExaASC, the
# multilingual entailment model did better with the English hypotheses than with three Arabic wordings.
stance:
  also_for: [ar, ary]
  model: FacebookAI/xlm-roberta-large
  templates:
    - name: asserted
      sign: 1
      text: "أنا مع القول: {claim} [MASK] {premise}"
      target_text: "أنا مع {claim}. [MASK] {premise}"
      claim: [detokenise, closed]
      target: [detokenise, open]
      premise: [detokenise, closed]
    - name: denied
      sign: -1
      text: "أنا ضد القول: {claim} [MASK] {premise}"
      target_text: "أنا ضد {claim}. [MASK] {premise}"
      claim: [detokenise, closed]
      target: [detokenise, open]
      premise: [detokenise, closed]
  supporting: [كما, لأن, لذلك, أيضا, خاصة]
  opposing: [لكن, ولكن, رغم, إلا, بينما]
  neutral: [الآن, اليوم, حاليا]
  empty_claim: يجب أن نفعل هذا.
  empty_target: هذا
  target_claim: أنا مع {target}
