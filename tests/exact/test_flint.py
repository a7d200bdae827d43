from threading import Event, Thread

from regret_exact.exact import flint


def test_another_thread_cannot_change_the_precision_in_use():
    entered, leave = Event(), Event()

    def coarse():
        with flint.precision(20):
            entered.set()
            leave.wait()

    with flint.precision(300):
        (other := Thread(target=coarse)).start()
        entered.wait(0.05)
        seen = flint.ctx.prec
    leave.set()
    other.join()
    assert seen == 300
