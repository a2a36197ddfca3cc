"""The experiments of two papers, run again beside their published figures."""
