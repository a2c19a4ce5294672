"""What only the stored models of formats 1 and 2 need: their columns, their decisions and their headers."""
