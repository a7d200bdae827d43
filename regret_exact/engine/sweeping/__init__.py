"""The sweep: each round is planned on rows of states, and then moves their weights."""
