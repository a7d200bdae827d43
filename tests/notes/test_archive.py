import re
from pathlib import Path

import pytest

from regret_exact.notes import archive, derive
from regret_exact.problems import example_files
from tests.notes.reading import formulas

PROOFS = Path(__file__).parents[2] / "proofs"
WHOLE = {
    1: [
        r"\bar{R}_3=(0.60-0.60)+(0.60-0.45)+(0.60-0.45)=0.30",
        r"R_3=1.80-2=-0.20\text{ successes}",
        r"(0.60-1)+(0.45-0)+(0.45-1)=-0.50",
        r"0.30+(-0.50)=-0.20",
    ],
    2: [
        r"\bar{R}_3=0+0.15+0.15=0.30\text{ expected successes}",
        r"R_3=3(0.60)-1=0.80\text{ successes}",
        r"(0.60-0)+(0.45-1)+(0.45-0)=0.50",
        r"0.30+0.50=0.80",
    ],
    3: [
        *["0.75(0.60)=0.45", "0.75(0.40)=0.30", "0.25(0.40)=0.10", "0.25(0.60)=0.15"],
        r"\mathbb{E}(\bar{R}_1)=0.75(0)+0.25(0.60-0.40)=0.0500\text{ expected successes}",
        r"\mathbb{E}(R_1)=0.45(-0.40)+0.30(0.60)+0.10(-0.40)+0.15(0.60)=0.0500\text{ successes}",
    ],
    4: [
        *[r"\Delta_1=12-12=0", r"\Delta_2=12-10=2", r"\Delta_3=12-7=5"],
        r"\mathbb{E}[\mathcal{R}^{ps}_{100}]=0(40)+2(35)+5(25)=0+70+125=195\text{ points}",
    ],
    5: ["0(30)=0", "1(15)=15", "4(5)=20", "1(10)=10", "4(10)=40"],
    6: [
        r"\mathbb{E}[\mathcal{R}^{ps}_{80}]=0(48)+0.5(20)+2(12)=0+10+24=34\text{ units of reward}",
    ],
}
PARTS = {
    1: ["3(0.60)=1.80", "1+0+1=2"],
    5: ["0+15+20=35", "0+10+40=50"],
    6: ["80-20-12=48", "5-4.5=0.5", "5-3=2"],
    7: ["0.70-0.50=0.20", "2(0.70)=1.40", "1.40-2=-0.60"],
    8: ["0(20)+1(15)+4(5)=15+20=35"],
    9: [r"\Delta_1=6-6=0", r"\Delta_2=6-6=0"],
}


def printed(number):
    return formulas(derive(example_files()[number - 1], compact=number in (2, 8)).latex())


@pytest.mark.parametrize("number", WHOLE)
def test_displayed_formulas(number):
    assert {formula.replace(" ", "") for formula in WHOLE[number]} <= set(printed(number))


@pytest.mark.parametrize("number", PARTS)
def test_intermediate_formulas(number):
    text = "\n".join(printed(number))
    for part in PARTS[number]:
        assert re.search(rf"(^|=){re.escape(part)}($|\\text)", text, re.MULTILINE), part


def test_proofs_folder_is_current():
    stored = {file.name: file.read_text(encoding="utf-8") for file in PROOFS.iterdir()}
    fresh = archive.files()
    stale = sorted(name for name in stored | fresh if stored.get(name) != fresh.get(name))
    assert not stale, "Run python -m regret_exact.notes.archive proofs, and delete what is extra."
