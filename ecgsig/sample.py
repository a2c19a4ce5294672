"""Where the bundled recording is."""

from pathlib import Path

SAMPLE = Path(__file__).parent / "data" / "sample"
"""Five minutes of MIT-BIH record 208, as a WFDB record name for `ecgsig.read`."""
