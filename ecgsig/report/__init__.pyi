from .index import IndexRow as IndexRow
from .index import write_index as write_index
from .page import write_page as write_page
from .plots.confusion import plot_confusion as plot_confusion
from .plots.emd import plot_emd as plot_emd
from .plots.strip import plot_strip as plot_strip
from .plots.templates import plot_match as plot_match
from .plots.templates import plot_templates as plot_templates
