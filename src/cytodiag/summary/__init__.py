"""From a record to the JSON-ready numbers that every rendering shows."""
