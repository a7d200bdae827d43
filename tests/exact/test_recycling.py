import numpy as np

from regret_exact.exact.recycling import Recycler


def test_memory_is_used_again_only_when_no_view_of_it_is_left():
    recycler, shape = Recycler(), (500, 500)
    view = recycler.empty("a", shape, np.int64)[0].view(float)
    address = view.ctypes.data
    other = recycler.empty("a", shape, np.int64)
    assert not np.shares_memory(view, other)
    del view
    assert recycler.empty("a", (600, 600), np.int64).ctypes.data == address
