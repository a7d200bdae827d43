"""The built-in policies, and the ways to write one's own."""

from regret_exact.policies import designs, indices
from regret_exact.policies.custom import FromCounts, FromHistory, WithMemory
from regret_exact.policies.designs import *  # noqa: F403
from regret_exact.policies.indices import *  # noqa: F403
from regret_exact.policies.plans import ExploreThenCommit, SuccessiveElimination
from regret_exact.policies.policy import Policy
from regret_exact.policies.posteriors import BayesOptimal, GaussianThompson, Thompson
from regret_exact.policies.preferences import Exp3, GradientBandit
from regret_exact.policies.reshaping import Clipped, Mixed, Tempered
from regret_exact.policies.spelling import as_policy
from regret_exact.policies.typed import Index, Proportional
from regret_exact.policies.wrappers import Batched, BurnIn, Delayed

__all__ = [
    "FromCounts",
    "FromHistory",
    "Index",
    "Policy",
    "Proportional",
    "WithMemory",
    "as_policy",
]
__all__ += ["BayesOptimal", "GaussianThompson", "Thompson"]
__all__ += ["Exp3", "ExploreThenCommit", "GradientBandit", "SuccessiveElimination"]
__all__ += ["Batched", "BurnIn", "Clipped", "Delayed", "Mixed", "Tempered"]
__all__ += [*designs.__all__, *indices.__all__]
