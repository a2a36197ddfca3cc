"""Array routines that several families share."""
