import csv
import io


def rows(done):
    return list(csv.DictReader(io.StringIO(done.out)))


def test_users_text_stays_text(run):
    line = "analyze --means p,q --arms '=1+1,[bold]' --title '[red]x' --expected-counts 1,1"
    assert run(line).out.startswith("[red]x")
    cells = [cell for row in rows(run(line, "--csv")) for cell in row.values()]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "-")) for cell in cells)


def test_a_label_displaces_no_column(run):
    done = run("grid --means 1,0 --policy uniform --horizon 2 --csv --value 'regret: 7'")
    cells = [cell for cell in zip(*csv.reader(io.StringIO(done.out))) if cell[0] == "regret"]
    assert cells == [("regret", "1"), ("regret", "7")]
