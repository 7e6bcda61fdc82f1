"""Standard streams that outlive their reader, so that `| head` does not change the exit code."""

import io
import sys
from typing import Any


class _Unheard(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def outlive_readers() -> None:
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) and stream is getattr(sys, f"__{name}__"):
            buffer = io.BufferedWriter(_Unheard(stream.fileno(), "w", closefd=False))
            setattr(
                sys, name, io.TextIOWrapper(buffer, stream.encoding, "backslashreplace", line_buffering=True)
            )
