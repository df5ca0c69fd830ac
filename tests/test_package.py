import re
import subprocess
import sys
import zipfile
from pathlib import Path

from vaultdbt.bundled_files import HASH_VECTORS

ROOT = Path(__file__).parents[1]


def test_the_wheel_alone_generates_the_example(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    for arguments in (["init", "--example", "wholesale"], ["generate"]):
        subprocess.run(
            [sys.executable, "-m", "vaultdbt", *arguments, tmp_path / "shop"], cwd=tmp_path / "site", check=True
        )
    assert (tmp_path / "shop" / ".gitignore").exists()
    assert (tmp_path / "site" / "vaultdbt" / "bundled" / HASH_VECTORS.relative_to(ROOT)).exists()
    bundled = {path.name for path in (tmp_path / "shop" / "macros" / "vaultdbt").rglob("*.sql")}
    assert bundled > {path.name for path in (ROOT / "macros").rglob("*.sql")}


# Each part may import only those before it.
LAYERS = "problems checksum bundled_files dbt_project model resolve changes render write scaffold generate warehouse importing map doctor cli __main__"


def test_imports_run_one_way():
    order = LAYERS.split()
    for path in (ROOT / "vaultdbt").rglob("*.py"):
        own = path.relative_to(ROOT / "vaultdbt").parts[0].removesuffix(".py")
        for other in re.findall(r"(?:from|import) vaultdbt\.(\w+)", path.read_text("utf-8")):
            assert order.index(other) <= order.index(own), f"{path} imports {other}"
