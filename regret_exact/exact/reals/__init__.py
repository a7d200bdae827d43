"""Real numbers that are not fractions: in a normal form, in balls, and in intervals of doubles."""
