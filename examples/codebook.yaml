instructions: Judge what the writer wants the council to do.
labels:
  support: Wants the ban, even with conditions.
  attack: Does not want it, or names a harm that it would do.
  off topic: Says nothing of the ban.
examples:
  - {text: "About time!", label: support}
