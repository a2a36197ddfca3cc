"""Performance against one setting or the training size, from the request to the figure."""
