from .evaluation import evaluate as evaluate
from .manifest import Manifest as Manifest
from .measuring import measure_folder as measure_folder
from .result import Result as Result
from .run import Run as Run
from .run import label_folder as label_folder
from .variability import hrv_folder as hrv_folder
