import os
import signal
import subprocess
import sys

import pytest

ARMS = "--means 0.60,0.45"
COMMAND = [sys.executable, "-m", "regret_exact"]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_long_work_shows_a_bar_and_an_interrupt_ends_it_quietly(tmp_path):
    (tmp_path / "slow.py").write_text("import time\ndef rule(counts):\n    time.sleep(30)\n")
    terminal, device = os.openpty()
    line = f"analyze {ARMS} --policy slow.py:rule --horizon 2 -o result"
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(
        [*COMMAND, *line.split()],
        stderr=device,
        cwd=tmp_path,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(device)
        shown = b""
        while b"Computing" not in shown:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
    shown += os.read(terminal, 65536)
    os.close(terminal)
    assert process.returncode == 130
    assert b"Traceback" not in shown
    assert [file.name for file in tmp_path.iterdir()] == ["slow.py"]
