"""Are two outcomes the same, and which ones changed?"""
