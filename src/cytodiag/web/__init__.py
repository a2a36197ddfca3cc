"""`cytodiag serve`: a local page and a JSON API over the Python API."""
