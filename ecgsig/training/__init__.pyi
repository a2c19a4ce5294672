from .course import train as train
from .export import beat_table as beat_table
from .export import write_beat_table as write_beat_table
from .recordings import check_output as check_output
