"""Are two outcomes the same, and which ones changed?"""

# docs/outcomes.md has the figures behind this.
CAUTION = (
    "A verdict is a lead for a person. "
    "On papers, two in three of those called major are wrong, and half of the real ones are missed."
)
