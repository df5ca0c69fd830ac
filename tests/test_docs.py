"""Every YAML example in the manual is valid, and every link leads somewhere."""

import re
from pathlib import Path

import pytest
import yaml

from vaultdbt.resolve import load_vault
from vaultdbt.scaffold import scaffold

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text("utf-8") for page in [*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md"))]}
EXAMPLES = {
    f"{page.stem}-{number}": text
    for page, content in PAGES.items()
    for number, text in enumerate(re.findall(r"^```yaml\n(.*?)^```", content, re.S | re.M))
}


@pytest.mark.parametrize("text", EXAMPLES.values(), ids=EXAMPLES)
def test_a_yaml_example_is_a_whole_model_or_extends_the_wholesale_one(tmp_path, text):
    scaffold(tmp_path, None if "hubs" in yaml.safe_load(text) else "wholesale")
    (tmp_path / "vault" / "example.yml").write_text(text, "utf-8")
    assert load_vault(tmp_path).tables


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.M)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
