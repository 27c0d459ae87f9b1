"""Runs a converted network on a sequence of tokens, and keeps its work on the start that it last saw."""

import json
import operator
import os
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glaneur.local.inference.memory import release_after_loading, untouched_zeros
from glaneur.settings import NO_TELEMETRY

CONTEXT_TOKENS = 8192
TOKENS_AT_ONCE = 256
GRAPH = "graph.onnx"
WEIGHTS = "weights"
EMBEDDINGS = "embeddings.npy"


class Network:
    def __init__(self, folder: Path, threads: int) -> None:
        os.environ.update(NO_TELEMETRY)  # ONNX Runtime reads it on import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Threads that spin while they wait stall as soon as Airflow takes one of their cores.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
        release_after_loading(folder / WEIGHTS)
        self._embeddings = np.load(folder / EMBEDDINGS, mmap_mode="r")
        self._gain = json.loads((folder / "config.json").read_bytes()).get("embedding_multiplier", 1)
        self.vocabulary_size = len(self._embeddings)
        self._binding = self._session.io_binding()
        self._caches = []
        for port in self._session.get_inputs():
            if "room" in port.shape:
                shape = [CONTEXT_TOKENS if size == "room" else size for size in port.shape]
                cache = onnxruntime.OrtValue.ortvalue_from_numpy(untouched_zeros(shape))
                self._binding.bind_ortvalue_input(port.name, cache)
                self._binding.bind_ortvalue_output(f"new.{port.name}", cache)
                self._caches.append(cache)
        self._seen: list[int] = []

    def remembered(self, tokens: Sequence[int]) -> int:
        """Return how many of the first tokens need not be read again."""
        return sum(1 for _ in takewhile(bool, map(operator.eq, self._seen, tokens)))

    def scores(self, tokens: Sequence[int], rows: int) -> NDArray[np.float32]:
        """Return the scores of what may follow each of the last `rows` tokens."""
        self._seen = self._seen[: self.remembered(tokens[:-rows])]
        while len(tokens) - len(self._seen) > TOKENS_AT_ONCE + rows:
            self._advance(tokens[len(self._seen) :][:TOKENS_AT_ONCE], 1)
        return self._advance(tokens[len(self._seen) :], rows)

    def _advance(self, tokens: Sequence[int], rows: int) -> NDArray[np.float32]:
        length = len(self._seen) + len(tokens)
        inputs = {
            "embeddings": self._embedded(tokens).astype(np.float32)[None] * self._gain,
            "last": np.array([length - 1], np.int32),
            "length": np.array(length, np.int32),
            "wanted": np.arange(len(tokens) - rows, len(tokens)),
        }
        for name, values in inputs.items():
            self._binding.bind_cpu_input(name, values)
        logits = np.empty((1, rows, self.vocabulary_size), np.float32)
        self._binding.bind_output("logits", "cpu", 0, np.float32, logits.shape, logits.ctypes.data)
        self._session.run_with_iobinding(self._binding)
        self._seen += tokens
        return logits.reshape(rows, -1)

    def _embedded(self, tokens: Sequence[int]) -> NDArray[np.float16]:
        """Read the tokens' rows from the file. Through its mapping, their neighbours would stay in memory."""
        table, width = self._embeddings, self._embeddings.strides[0]
        with Path(table.filename).open("rb") as file:
            rows = b"".join(os.pread(file.fileno(), width, table.offset + token * width) for token in tokens)
        return np.frombuffer(rows, table.dtype).reshape(len(tokens), -1)
