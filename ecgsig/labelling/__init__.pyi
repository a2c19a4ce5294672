from .pipeline import detect_peaks as detect_peaks
from .pipeline import label as label
from .stream import Stream as Stream
