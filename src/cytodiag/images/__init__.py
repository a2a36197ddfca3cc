"""From microscope images to a table. This package needs the `images` extra."""

import os

# ONNX Runtime reports its use to Microsoft unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
