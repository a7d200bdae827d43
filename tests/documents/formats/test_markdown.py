import json
from pathlib import Path

import nbformat
import pytest

MARKDOWN = r"""---
title: "A"
---
$\newcommand{\half}{\frac12}$
It costs $5 and $6, or $7 = 2 + $4. Yet $\half+\half=2$. WRONG
Between $5 and $1+1=3$ WRONG
`$1+1=3$` and ``a ` $1+1=3$`` and $ 1+1=3 $ WRONG
<!-- $1+1=3$ -->

```{r}
x$a = 1+1=3$b
```

    $1+1=3$

A display
$$
1
+ 1
=
2
- 0
= 3 % WRONG
$$

> $$
> 1+1
> =3 % WRONG
> $$

- An item

    \(1+1=3\) WRONG

\\(1+1=3\\) and $`1+1=2`$ WRONG

| a | b |
|---|---|
| $1+1=2$ | $1+1=3$ WRONG |

```math
1+1=3 % WRONG
```

```{note}
$1+1=3$ WRONG
```

\begin{align}
1+1&=2\\
&=3 % WRONG
\end{align}

$$2+2$$

$$=5$$ WRONG

## Why $1+1=3$ WRONG

<!-- regret-exact: ignore -->

$$
1+1=3
$$

$1+1=3$ <!-- regret-exact: ignore -->

<!-- regret-exact: ignore -->

| $1+1=3$ |
|---|
| $1+1=3$ |

$$6=1+2$$

$$\begin{aligned} &\quad{}+3 \\ &=7 \end{aligned}$$ WRONG
"""


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize("name", ["a.md", "a.qmd", "A.Rmd"])
def test_the_lines_of_the_wrong_links(wrong_lines, marked, name, start, end):
    assert wrong_lines(start + MARKDOWN.replace("\n", end), name) == marked(MARKDOWN)


def test_a_notebook_has_the_lines_of_its_file(checked, wrong_lines, marked):
    cells = [nbformat.v4.new_code_cell("'$1+1=3$'"), nbformat.v4.new_markdown_cell(MARKDOWN)]
    notebook = nbformat.v4.new_notebook(cells=cells)
    for text in nbformat.writes(notebook), nbformat.writes(notebook, 3):
        assert wrong_lines(text, "a.ipynb") == marked(text)
    assert "cell 2" in str(checked(text, "a.ipynb"))
    assert wrong_lines(json.dumps(notebook), "a.ipynb") == [1] * len(marked(text))


@pytest.mark.parametrize(
    ("line", "followed"),
    [
        ("{{< include _more.qmd >}}", True),
        ('```{r, child="_more.qmd"}\n```', True),
        ("`{{< include _more.qmd >}}` {{{< include _more.qmd >}}}", False),
    ],
)
def test_included_files_share_macros_and_keep_their_own_lines(checked, line, followed):
    Path("_more.qmd").write_text("$\\newcommand{\\two}{2}$\n\n$1+2=\\two$")
    found = [(x.file, x.verdict) for x in checked(f"{line}\n\n$1+1=\\two$", "a.qmd").findings]
    expected = [("_more.qmd", "wrong"), ("a.qmd", "exact")] if followed else [("a.qmd", "skipped")]
    assert found == expected


def test_the_title_of_a_callout_starts_no_section(verdicts):
    text = "Two arms have $\\mu_A=0.6$ and $\\mu_B=0.4$.\n\n{}\n## Check\n$\\Delta_B=0.3$"
    assert verdicts(text.format("::: {.callout-tip}"), "a.qmd") == "wrong"
    assert verdicts(text.format(":::"), "a.qmd") == ""
