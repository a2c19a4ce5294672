from . import dtw as dtw
from . import tabular as tabular
from .beats import Beats as Beats
from .beats import Span as Span
from .errors import EcgsigError as EcgsigError
from .io import read as read
from .record import Record as Record

__version__: str
from .sample import SAMPLE as SAMPLE
