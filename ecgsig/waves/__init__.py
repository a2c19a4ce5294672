"""Wave boundaries, median beats and their measurements, for beats that have been found already."""
