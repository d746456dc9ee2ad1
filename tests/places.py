"""Where the Python tests find the sources, the command line and the large data sets."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("VECPROP_PROGRAM", ROOT / "build/release/vecprop")).resolve()
TEST_DATA = Path(os.environ.get("VECPROP_TEST_DATA", ROOT.parent / "shared/data"))
