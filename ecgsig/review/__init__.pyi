from .corrections import Corrections as Corrections
from .groups import Group as Group
from .groups import group_beats as group_beats
