import re
from pathlib import Path


def test_the_manuals_example_runs_and_gives_its_lines(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "docsets.md").read_text(encoding="utf-8")
    skeleton, program, lines = re.findall(r"```\w*\n(.*?)```", page, re.S)[:3]
    monkeypatch.chdir(tmp_path)
    Path("order.xml").write_text(skeleton)
    exec(program, {})
    assert Path("orders.docset").read_text().endswith(lines)
