"""Where the macros, the project template and the hash vectors are: inside a wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

MACROS = _ROOT / "macros"
PROJECT_TEMPLATE = _ROOT / "project_template"
HASH_VECTORS = _ROOT / "integration_tests" / "hash_vectors.yml"
