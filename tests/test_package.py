import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_alone_generates_the_example(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    for arguments in (["init", "--example", "wholesale"], ["generate"]):
        subprocess.run(
            [sys.executable, "-m", "vaultdbt", *arguments, tmp_path / "shop"], cwd=tmp_path / "site", check=True
        )
    assert (tmp_path / "shop" / ".gitignore").exists()
    bundled = {path.name for path in (tmp_path / "shop" / "macros" / "vaultdbt").rglob("*.sql")}
    assert bundled > {path.name for path in (ROOT / "macros").rglob("*.sql")}
