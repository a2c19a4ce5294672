"""The patient's own beat shapes: windows, matching by DTW, and the bank that remembers them."""
