from regret_exact.exact.reals.irrational import *  # noqa: F403
