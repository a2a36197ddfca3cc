"""Running experiments. What they record is the source of every reported number."""
