"""How an answer is called and marked. `check` and the judge share it, so they cannot disagree."""
