"""The `python` blocks of the README run in order, and a `text` block right after one is what it prints."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[1] / "README.md"
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)


def test_the_page_prints_what_it_shows(url, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WAREHOUSE", url)
    examples, names = EXAMPLE.findall(PAGE.read_text()), {}
    assert examples
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out == shown
