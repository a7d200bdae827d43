"""Symbolic steps, proved by the kernel or refuted on a small bandit."""
