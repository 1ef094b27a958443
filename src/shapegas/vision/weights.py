"""Which weights the networks use, and where they come from."""

import hashlib
import logging
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from shapegas.errors import NoNetworks
from shapegas.runtime.progress import current_watcher

FOLDER_VARIABLE = "SHAPEGAS_WEIGHTS"
CONFIG_FILE, WEIGHTS_FILE = "config.json", "model.safetensors"


@dataclass(frozen=True)
class Weights:
    """A repository on the Hugging Face hub, and the SHA-256 digest of each file that is used."""

    repository: str
    revision: str
    megabytes: int
    digests: dict[str, str]

    def __str__(self) -> str:
        return f"{self.repository}, revision {self.revision}"


DINO = Weights(
    "facebook/dinov2-with-registers-small",
    "0d9846e56b43a21fa46d7f3f5070f0506a5795a9",
    88,
    {
        CONFIG_FILE: "ae98d74b7fc56b1138ce06940184aa886370b9b1686f9239d30eeb6ef1a2cb37",
        WEIGHTS_FILE: "78e7f952c5af83cf6da38f08ff52b062bbe00c1adf39c4c7e0361969f27abae7",
    },
)
SAM = Weights(
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    156,
    {
        CONFIG_FILE: "860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce",
        WEIGHTS_FILE: "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
    },
)


def folder_of(weights: Weights, named: str | None) -> Path:
    """With both files, whole: within the folder that the user `named`, or in the hub's cache."""
    if not all(map(find_spec, ("torch", "transformers"))):
        raise NoNetworks('the pretrained networks are not installed: pip install ".[vision]"')
    if named:
        folder = Path(named).expanduser() / weights.repository.partition("/")[2]
    else:
        folder = _downloaded(weights)
    for name, digest in weights.digests.items():
        if not (folder / name).is_file():
            raise NoNetworks(f"{folder / name} is missing: copy it there from {weights}")
        with (folder / name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != digest:
                remedy = f"copy it again from {weights}" if named else "delete it, and run again"
                raise NoNetworks(f"{(folder / name).resolve()} is damaged: {remedy}")
    return folder


def _downloaded(weights: Weights) -> Path:
    from huggingface_hub import try_to_load_from_cache

    for name in weights.digests:
        path = try_to_load_from_cache(weights.repository, name, revision=weights.revision)
        path = path if isinstance(path, str) else _download(weights, name)
    return Path(str(path)).parent


def _download(weights: Weights, name: str) -> str:
    import huggingface_hub as hub

    where, chatter = weights.repository, logging.getLogger("huggingface_hub")
    level = chatter.level
    chatter.setLevel(logging.ERROR)
    try:
        # One question first: a download would retry for half a minute before it gave up.
        hub.get_hf_file_metadata(hub.hf_hub_url(where, name, revision=weights.revision))
        megabytes = weights.megabytes if name == WEIGHTS_FILE else 0
        if megabytes:
            logging.getLogger("shapegas").info(
                f"Downloading the network {where} ({megabytes} MB), the first time only. "
                "Your photos stay on this machine."
            )
        bar = _bar(where, megabytes)
        return hub.hf_hub_download(where, name, revision=weights.revision, tqdm_class=bar)
    except Exception as error:  # those of the hub's HTTP library share no base with its own
        raise NoNetworks(
            f"the network {where} could not be downloaded: connect to the internet and run "
            f"again, or set {FOLDER_VARIABLE} to a folder with a copy of it"
        ) from error
    finally:
        chatter.setLevel(level)


def _bar(task: str, megabytes: int) -> Any:
    """A class for the hub to report to, which passes it on as any other progress."""
    from huggingface_hub.utils import tqdm

    watcher = current_watcher()

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **settings: Any) -> None:
            super().__init__(*arguments, **settings | {"disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if megabytes:
                watcher(task, min(round(self.n / 1e6), megabytes), megabytes)

    return Bar
