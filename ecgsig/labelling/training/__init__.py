"""From annotated records to a model."""
