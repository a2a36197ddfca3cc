"""Renderings of a summary: terminal text, CSV, SVG and HTML. Nothing is computed here."""
