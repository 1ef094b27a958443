"""The two networks, as functions of NumPy arrays.

DINOv2 (Oquab et al., 2024) describes each patch of a picture. SAM 2 (Ravi et al., 2025) gives the
extent of what is pointed at. Each is loaded once, on first use, and threads share it.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from shapegas.arrays import Array, Points
from shapegas.vision.weights import DINO, FOLDER_VARIABLE, SAM, folder_of

PATCH = 14  # pixels
LAYERS = (5, 7, 9, 11, 12)  # early ones know exactly where a thing is, and late ones what it is
MASK_STEP = 4  # pixels of SAM's input for each of its masks'
_MEAN, _DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]  # of ImageNet, as both expect

_loading = threading.Lock()
_room_for_sam = threading.Semaphore(3)  # a pass takes over half a gigabyte


class Proposal(NamedTuple):
    """`logits` are above 0 in the object. `quality` is the overlap that SAM expects with it."""

    logits: Array
    quality: float


def patch_features(rgb: Array) -> Array:
    """(rows, columns, layers, 384), each of unit length. The sides are multiples of `PATCH`."""
    network, grid = _loaded(0), (rgb.shape[0] // PATCH, rgb.shape[1] // PATCH)
    with _running():
        states = network(_image(rgb), output_hidden_states=True).hidden_states
        patches = [network.layernorm(states[layer])[0, -grid[0] * grid[1] :] for layer in LAYERS]
        features = np.stack([_array(one) for one in patches], axis=1)
    return unit(features).reshape(*grid, len(LAYERS), -1).astype(np.float16)


def embedding(rgb: Array) -> list[Array]:
    """What SAM makes of a square picture, whose side is a multiple of 256. The slow part."""
    network = _loaded(len(rgb))
    with _room_for_sam, _running():
        return [_array(one) for one in network.get_image_embeddings(_image(rgb))]


def proposals(
    embedded: list[Array], inside: Points, box: Points | None = None, outside: Points | None = None
) -> list[Proposal]:
    """Three readings of the prompt: points and two corners, in the pixels of the mask."""
    network = _loaded(MASK_STEP * embedded[0].shape[-1])
    points = inside if outside is None else np.concatenate([inside, outside])
    with _running():
        found = network(
            image_embeddings=list(map(_tensor, embedded)),
            input_points=_tensor(MASK_STEP * (points[None, None] + 0.5)),
            input_labels=_tensor(np.arange(len(points))[None, None] < len(inside)).int(),
            input_boxes=None if box is None else _tensor(MASK_STEP * (box + 0.5).reshape(1, 1, 4)),
            multimask_output=True,
        )
        return list(map(Proposal, _array(found.pred_masks[0, 0]), _array(found.iou_scores[0, 0])))


def load(side: int = 0) -> None:
    """DINOv2, and SAM for any `side`, before a thread needs them: a download can then be shown."""
    _loaded(0)
    _loaded(side)


def unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def _loaded(side: int) -> Any:
    with _loading:
        return _load(side, os.environ.get(FOLDER_VARIABLE))


@cache
def _load(side: int, named: str | None) -> Any:
    """SAM for pictures of this side; or, for 0, DINOv2."""
    folder = folder_of(SAM if side else DINO, named)
    import transformers

    transformers.logging.disable_progress_bar()
    settings: dict[str, Any] = {"use_safetensors": True, "local_files_only": True}
    kind: Any = transformers.Sam2Model if side else transformers.Dinov2WithRegistersModel
    if side:
        # Its file names the class for videos, of which the one for pictures is a part.
        config = kind.config_class.from_json_file(folder / "config.json")
        config.prompt_encoder_config.image_size = side
        config.vision_config.backbone_feature_sizes = [[side // n] * 2 for n in (4, 8, 16)]
        settings["config"] = config
    return kind.from_pretrained(folder, **settings).eval().to(_device())


@cache
def _device() -> Any:
    import torch

    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _has_bfloat16() -> bool:
    """Where a processor only emulates it, it is many times slower than float32."""
    import torch

    if _device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    able = torch.cpu.get_capabilities()
    return _device().type == "cpu" and bool(able.get("amx_bf16") or able.get("avx512_bf16"))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


@contextmanager
def _running() -> Iterator[None]:
    """On one core, as the workers have the others. The limit holds for this thread alone."""
    import torch

    torch.get_num_threads()  # which sets up this thread's pool, and would undo an earlier limit
    with (
        _libraries().limit(limits=1),
        torch.inference_mode(),
        torch.autocast(_device().type, torch.bfloat16, enabled=_has_bfloat16()),
    ):
        yield


def _image(rgb: Array) -> Any:
    return _tensor(((rgb / np.float32(255) - _MEAN) / _DEVIATION).transpose(2, 0, 1)[None])


def _tensor(array: Array) -> Any:
    import torch

    return torch.from_numpy(np.ascontiguousarray(array, np.float32)).to(_device())


def _array(tensor: Any) -> Array:
    return tensor.float().cpu().numpy()
