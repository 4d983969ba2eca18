"""Published weights, kept in the folder where PyTorch keeps them."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from tensorparity.compat.core.namespace import torch
from tensorparity.compat.core.registry import export
from tensorparity.compat.runtime.host import replacing


@export("hub.get_dir")
def get_dir() -> str:
    cache = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"))
    return str(Path(os.environ.get("TORCH_HOME", cache / "torch"), "hub").expanduser())


@export("hub.load_state_dict_from_url", "utils.model_zoo.load_url")
def load_state_dict_from_url(
    url: str,
    model_dir: str | None = None,
    map_location: Any = None,
    progress: bool = True,
    check_hash: bool = False,
    file_name: str | None = None,
    weights_only: bool = False,
) -> Any:
    path = Path(
        model_dir or Path(get_dir(), "checkpoints"), file_name or Path(urllib.parse.urlparse(url).path).name
    )
    if not path.exists():
        if progress:
            print(f'Downloading: "{url}" to {path}')
        path.parent.mkdir(parents=True, exist_ok=True)
        with urllib.request.urlopen(url) as source, replacing(path) as file:
            shutil.copyfileobj(source, file)
            file.flush()
            if check_hash:
                _check_hash(Path(file.name))
    return torch.load(path, map_location, weights_only=weights_only)


def _check_hash(path: Path) -> None:
    """A name like resnet18-f37072fd.pth holds the start of the file's SHA-256."""
    stated = re.search(r"-([a-f0-9]*)\.", path.name)
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if stated and not found.startswith(stated[1]):
        raise RuntimeError(f"{path.name} was downloaded with the hash {found}")
