from .adaptation import adapt as adapt
from .export import beat_table as beat_table
from .export import write_beat_table as write_beat_table
from .recordings import check_output as check_output
from .trainer import cross_validate as cross_validate
from .trainer import train as train
from .windows import beat_windows as beat_windows
from .windows import write_windows as write_windows
