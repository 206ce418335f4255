from collections.abc import Iterator
from typing import Any

from tieout.evidence.settings import Configs, Entry


def jobs(entry: Entry, configs: Configs) -> Iterator[Any]:
    raise NotImplementedError
