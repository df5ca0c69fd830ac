"""A fresh project, driven through the command line."""

from click.testing import CliRunner
from ruamel.yaml import YAML

from vaultdbt.cli import main
from vaultdbt.resolve import load_vault
from vaultdbt.scaffold import scaffold


class ImportProject:
    def __init__(self, folder):
        self.inputs, self.folder = folder, folder / "project"
        self.model_file = self.folder / "vault" / "erp.yml"
        scaffold(self.folder)

    def input(self, name, content):
        path = self.inputs / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *arguments, source="erp", fails=False):
        """What the import printed. A failure must leave the model as it was, and a success a valid one."""
        before = self.files()
        words = ["import", *map(str, arguments), "--source", source, "--project-dir", str(self.folder)]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        if fails or "--dry-run" in words:
            assert self.files() == before
        else:
            load_vault(self.folder)
        return result.output

    def ddl(self, script, *options, dialect="postgres", **settings):
        return self.run("ddl", self.input("schema.sql", script), "--dialect", dialect, *options, **settings)

    def files(self):
        return {path.name: path.read_bytes() for path in (self.folder / "vault").iterdir()}

    def write(self, name, text):
        (self.folder / "vault" / name).write_text(text)

    def edit(self, old, new):
        text = self.model_file.read_text()
        assert old in text, text
        self.model_file.write_text(text.replace(old, new))

    def model(self, source="erp"):
        return YAML(typ="safe").load(self.model_file.with_stem(source))

    def tables(self, source="erp"):
        return self.model(source)["sources"][source]["tables"]
