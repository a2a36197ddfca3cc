"""The features of a Hugging Face image model. It is downloaded, and runs on this machine."""

import hashlib
import os
from importlib.util import find_spec

from PIL import Image

from cytodiag.arrays import Floats
from cytodiag.errors import InputError
from cytodiag.images.reading import Pixels
from cytodiag.memory import out_of_memory


class Embedder:
    """Call it with an image for the mean of the model's last layer over that image."""

    def __init__(self, source: str) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError(
                '--embed needs the embed extra. In cytodiag\'s folder, run: pip install ".[embed]"'
            )
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            # A model file may name the source, so nothing that comes from there is run as code.
            self._prepare = transformers.AutoImageProcessor.from_pretrained(
                source, trust_remote_code=False
            )
            model, loading = transformers.AutoModel.from_pretrained(
                source,
                trust_remote_code=False,
                use_safetensors=True,
                dtype="float32",
                output_loading_info=True,
            )
            self._model = getattr(model, "vision_model", model).eval()
            self._of(Image.new("RGB", (64, 64)))
        except Exception as error:
            if out_of_memory(error):
                raise
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"Cannot load {source!r} as an image model. --embed takes a name on Hugging Face, "
                f"such as facebook/dinov2-small, or a model's folder. The cause: {cause}"
            ) from error
        checksum = hashlib.sha256()
        for name, weights in model.named_parameters():
            if name not in loading["missing_keys"]:  # those are random, and unused
                checksum.update(weights.detach().contiguous().numpy())
        self.name = f"{source}@{checksum.hexdigest()[:6]}"

    def __call__(self, image: Pixels) -> Floats:
        picture = Image.fromarray(image)
        return self._of(picture.reduce(max(1, min(picture.size) // 1024)))

    def _of(self, picture: Image.Image) -> Floats:
        import torch

        with torch.inference_mode():
            inputs = self._prepare(picture, return_tensors="pt")
            layer = self._model(inputs["pixel_values"]).last_hidden_state[0]
        # A transformer gives (patches, features), and a convolution (features, rows, columns).
        return (layer.mean(0) if layer.ndim == 2 else layer.mean((1, 2))).numpy()
