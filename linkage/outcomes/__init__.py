"""Are two outcomes the same, and which ones changed?"""

# docs/outcomes.md has the figures behind this.
CAUTION = (
    "A verdict is a lead for a person. "
    "On papers, about half of those called major are wrong, and most real changes are only called unclear."
)
