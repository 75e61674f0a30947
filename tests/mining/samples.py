"""Texts to mine, and the items that they give."""

TEXTS = ['It was "noon". The café was full. So we went home.', "I rang them twice, but Zoë never came down."]
MASKED = ['It was "noon". The café was full, [MASK] we went home.', "I rang them twice, [MASK] Zoë never came down."]
WORDS = ["so", "but"]
