"""From a file or a Python object to one Table, whatever the format."""
