"""Any number of leads in, clean ones out."""
