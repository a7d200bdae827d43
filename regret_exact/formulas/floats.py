from regret_exact.exact.reals.intervals import Intervals

__all__ = ["Intervals"]
