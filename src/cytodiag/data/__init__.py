"""From a typed table to a Dataset: the outcome, the patients, and which columns are features."""
