from regret_exact.exact.reals.elementary import *  # noqa: F403
