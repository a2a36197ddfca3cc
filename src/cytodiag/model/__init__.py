"""The diagnostic model: tuned families combined, with a threshold, checks and a file."""
