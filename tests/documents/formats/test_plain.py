def test_pasted_text(wrong_lines):
    lines = [
        r"Take $\mu_A=0.80$ and $\mu_B=0.55$, at a price of $3 each or $5 for both.",
        r"\begin{aligned} 2(0.80)-2 &=1.60-2\\ &=0.40. \end{aligned}",
        r"R_2=2(0.80)-2 =0.40\text{ successes}.",
        "Path\tChance",
        "(A,1)\t0.75(0.60)=0.55",
        "In the year 2+2=5 was printed.",
        r"So $\mu^*=0.55$.",
        "A Second Example",
        r"Here $\mu^*=0.55$.",
    ]
    assert wrong_lines("\n".join(lines), "a.txt") == [2, 3, 5, 7]


def test_a_pasted_example(verdicts):
    lines = [
        "A Small Example",
        r"Take $\mu_A=0.80$ and $\mu_B=0.55$, so that $\mu^*=0.80$, and assign $B,A$.",
        r"R_2=2(0.80)-2 =-0.40\text{ successes}.",
    ]
    assert verdicts("\n\n".join(lines), "a.txt") == "exact exact"
