"""Files of a model or data set, from a folder or the Hugging Face hub."""

import io
import json
from contextlib import suppress
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import (
    HFValidationError,
    HTTPError,
    LocalEntryNotFoundError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
)

from blendjax.embedding.cache import checksum
from blendjax.errors import InputError

_MODEL_SUFFIXES = (".json", ".model", ".safetensors", ".txt")
_TEACHER_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def fetch(name_or_folder: str | Path, filename: str, *, repo_type: str | None = None) -> Path:
    """Where a file is on disk. The network is used only if it is not in the hub's cache."""
    path = find(name_or_folder, filename, repo_type=repo_type)
    if path is None:
        raise InputError(f"{name_or_folder} has no file {filename}. Choose a name or folder that has one.")
    return path


def find(name_or_folder: str | Path, filename: str, *, repo_type: str | None = None) -> Path | None:
    """As `fetch`, but None if the folder or repository has no such file."""
    if Path(name_or_folder).is_dir():
        path = Path(name_or_folder, filename)
        return path if path.is_file() else None
    name = str(name_or_folder)
    try:
        known = huggingface_hub.try_to_load_from_cache(name, filename, repo_type=repo_type)
    except HFValidationError:
        raise InputError(
            f"{name} is neither a folder nor a hub name such as owner/model. Check its spelling."
        ) from None
    if known is None:
        return _download(name, filename, repo_type)
    # Anything but a path is the cache's record that the repository lacks the file.
    return Path(known) if isinstance(known, str) else None


def revision(name_or_folder: str | Path) -> str:
    """What identifies a model's contents: its commit on the hub, or a hash of a folder's model files."""
    folder = fetch(name_or_folder, "config.json").parent
    if not Path(name_or_folder).is_dir():
        return folder.name
    checksums = {}
    for path in sorted(folder.iterdir()):
        if path.suffix in _MODEL_SUFFIXES and path.is_file():
            with path.open("rb") as file:
                checksums[path.name] = checksum(file)
    return checksum(io.BytesIO(json.dumps(checksums).encode()))


def _download(name: str, filename: str, repo_type: str | None) -> Path | None:
    url = huggingface_hub.hf_hub_url(name, filename, repo_type=repo_type)
    try:
        # With no network the download retries for a long while; this request fails at once. If the file is
        # absent the download is still tried, because it records the absence for runs that are offline.
        with suppress(RemoteEntryNotFoundError):
            huggingface_hub.get_hf_file_metadata(url)
        return Path(huggingface_hub.hf_hub_download(name, filename, repo_type=repo_type))
    except RemoteEntryNotFoundError:
        return None
    except RepositoryNotFoundError:
        raise InputError(
            f"{name} is neither a folder nor a repository that the hub lets you read. "
            "Check its spelling; if it is private or gated, run `hf auth login`."
        ) from None
    except (HTTPError, ConnectionError, LocalEntryNotFoundError) as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(
            f"{filename} of {name} is not in the cache, and the hub did not give it ({cause}). "
            f"Run `{_command(name, filename, repo_type)}` with a network; if that is on another machine, "
            f"copy its hub cache to {huggingface_hub.constants.HF_HUB_CACHE}."
        ) from None


def _command(name: str, filename: str, repo_type: str | None) -> str:
    """The command that downloads a file; for part of a teacher, the other parts too."""
    files = " ".join(_TEACHER_FILES) if filename in _TEACHER_FILES else filename
    return f"hf download {name} {files}" + (f" --repo-type {repo_type}" if repo_type else "")
