from .index import IndexRow as IndexRow
from .index import write_index as write_index
from .page import write_page as write_page
