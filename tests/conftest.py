import pytest
from click.testing import CliRunner

from vaultdbt.changes.lock import read_lock
from vaultdbt.cli import main
from vaultdbt.scaffold import scaffold

SOUND = """\
hubs:
  customer: {key: customer_no}
  order: {key: [company, order_no]}
links:
  buyer: {hubs: [order, customer], driving_key: order}
pits:
  customer: {anchor: customer}
sources:
  erp:
    tables:
      orders:
        loaded_at: loaded
        columns: {company: string, order_no: int, cust_no: string, name: string, total: int, loaded: timestamp}
        keys: {order: [company, order_no], customer: cust_no}
        links: [buyer]
        satellites:
          customer: {parent: customer, columns: [name]}
          order: {parent: order, columns: [total]}
"""


class Folder:
    """A project with a small sound model, and the command line."""

    def __init__(self, path):
        self.path, self.model = path, path / "vault" / "model.yml"
        scaffold(path)
        self.model.write_text(SOUND)

    def edit(self, *replacements):
        text = self.model.read_text("utf-8")
        for old, new in zip(replacements[::2], replacements[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        self.model.write_text(text, "utf-8")

    def run(self, command, *arguments):
        return CliRunner().invoke(main, [command, str(self.path), *arguments], catch_exceptions=False)

    def rehash_marks(self):
        [lock] = read_lock(self.path)
        return {name: table.rehash for name, table in lock.tables.items() if table.rehash}

    def files(self):
        return {
            path.relative_to(self.path).as_posix(): path.read_bytes() for path in self.path.rglob("*") if path.is_file()
        }


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "shop")
