"""Turns the published safetensors of a Llama-like model into a quantised ONNX graph, without torch."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from glaneur.local.inference.network import CONTEXT_TOKENS, EMBEDDINGS, GRAPH, WEIGHTS
from glaneur.local.inference.quantisation import BLOCK, quantise

MICROSOFT = "com.microsoft"
INT8_ARITHMETIC = 4
PAGE = 1 << 16


def convert(source: Path, target: Path, bits: int, progress: Callable[[int, int], None]) -> None:
    """Write the graph, its weights, the embeddings and the tokenizer to the folder `target`."""
    config = json.loads((source / "config.json").read_bytes())
    target.mkdir(parents=True, exist_ok=True)
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)
    layers = config["num_hidden_layers"]
    with (target / WEIGHTS).open("wb") as weights:
        graph = _Graph(source, config, weights)
        hidden = "embeddings"
        for layer in range(layers):
            progress(layer, layers)
            hidden = graph.layer(layer, hidden, bits)
        graph.head(hidden)
    embeddings = graph.tensor("model.embed_tokens.weight")
    np.save(target / EMBEDDINGS, embeddings.astype(np.float16))
    onnx.save(graph.model(), target / GRAPH)


class _Graph:
    def __init__(self, source: Path, config: dict[str, Any], weights: BinaryIO) -> None:
        self._config, self._weights = config, weights
        self._files: dict[str, Path] = {}
        for file in source.glob("*.safetensors"):
            with safe_open(file, "numpy") as shard:
                self._files |= dict.fromkeys(shard.keys(), file)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._caches: list[str] = []
        self._head_size = config["hidden_size"] // config["num_attention_heads"]
        speeds = config["rope_theta"] ** -(np.arange(0, self._head_size, 2) / self._head_size)
        angles = np.outer(np.arange(CONTEXT_TOKENS), speeds)
        self._rotations = [self._constant(turn(angles).astype(np.float32)) for turn in (np.cos, np.sin)]

    def tensor(self, name: str) -> NDArray[np.generic]:
        with safe_open(self._files[name], "numpy") as shard:
            return np.asarray(shard.get_tensor(name))

    def layer(self, number: int, hidden: str, bits: int) -> str:
        config, prefix = self._config, f"model.layers.{number}"
        residual = config.get("residual_multiplier", 1)

        def project(values: str, *names: str, scale: float = 1) -> str:
            matrix = np.concatenate([self.tensor(f"{prefix}.{name}_proj.weight") for name in names])
            return self._product(values, matrix, bits, scale)

        normed = self._norm(hidden, f"{prefix}.input_layernorm.weight")
        caches = [f"keys.{number}", f"values.{number}"]
        self._caches += caches
        # SmolLM3 leaves positions out of every fourth layer.
        rotates = config.get("no_rope_layers", [1] * (number + 1))[number]
        packed = project(normed, "self_attn.q", "self_attn.k", "self_attn.v")
        attended = self._node(
            "GroupQueryAttention",
            [packed, "", "", *caches, "last", "length", *self._rotations * rotates],
            [f"new.{name}" for name in caches],
            domain=MICROSOFT,
            num_heads=config["num_attention_heads"],
            kv_num_heads=config["num_key_value_heads"],
            scale=config.get("attention_multiplier", self._head_size**-0.5),
            do_rotary=rotates,
        )
        hidden = self._node("Add", [hidden, project(attended, "self_attn.o", scale=residual)])
        normed = self._norm(hidden, f"{prefix}.post_attention_layernorm.weight")
        gate = self._node("QuickGelu", [project(normed, "mlp.gate")], domain=MICROSOFT, alpha=1.0)  # SiLU
        gated = self._node("Mul", [gate, project(normed, "mlp.up")])
        return self._node("Add", [hidden, project(gated, "mlp.down", scale=residual)])

    def head(self, hidden: str) -> None:
        normed = self._norm(self._node("Gather", [hidden, "wanted"], axis=1), "model.norm.weight")
        name = "lm_head.weight" if "lm_head.weight" in self._files else "model.embed_tokens.weight"
        self._nodes.append(
            helper.make_node("Identity", [self._product(normed, self.tensor(name), 8)], ["logits"])
        )

    def model(self) -> onnx.ModelProto:
        port, real = helper.make_tensor_value_info, TensorProto.FLOAT
        cache = [1, self._config["num_key_value_heads"], "room", self._head_size]
        inputs = [
            port("embeddings", real, [1, "tokens", self._config["hidden_size"]]),
            port("last", TensorProto.INT32, [1]),
            port("length", TensorProto.INT32, []),
            port("wanted", TensorProto.INT64, ["rows"]),
            *(port(name, real, cache) for name in self._caches),
        ]
        outputs = [port("logits", real, None), *(port(f"new.{name}", real, cache) for name in self._caches)]
        graph = helper.make_graph(self._nodes, "decoder", inputs, outputs, self._constants)
        sets = [helper.make_opsetid("", 21), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=sets, ir_version=10)

    def _norm(self, values: str, name: str) -> str:
        gains = self._constant(self.tensor(name).astype(np.float32))
        return self._node(
            "SimplifiedLayerNormalization", [values, gains], epsilon=self._config["rms_norm_eps"]
        )

    def _product(self, values: str, matrix: NDArray[np.generic], bits: int, scale: float = 1) -> str:
        levels, scales = quantise(matrix, bits)
        product = self._node(
            "MatMulNBits",
            [values, self._constant(levels), self._constant(scales)],
            domain=MICROSOFT,
            N=matrix.shape[0],
            K=matrix.shape[1],
            bits=bits,
            block_size=BLOCK,
            accuracy_level=INT8_ARITHMETIC,
        )
        return (
            product
            if scale == 1
            else self._node("Mul", [product, self._constant(np.array(scale, np.float32))])
        )

    def _node(self, kind: str, inputs: list[str], others: list[str] | None = None, **options: Any) -> str:
        output = f"{kind}.{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output, *(others or [])], output, **options))
        return output

    def _constant(self, values: NDArray[np.generic]) -> str:
        """Append values to the file of weights, so that the model is never whole in memory."""
        tensor = numpy_helper.from_array(values, f"constant.{len(self._constants)}")
        offset = self._weights.seek(-self._weights.tell() % PAGE, 1)
        self._weights.write(tensor.raw_data)
        place = {"location": WEIGHTS, "offset": offset, "length": values.nbytes}
        self._constants.append(
            TensorProto(
                name=tensor.name,
                data_type=tensor.data_type,
                dims=tensor.dims,
                data_location=TensorProto.EXTERNAL,
                external_data=[{"key": key, "value": str(value)} for key, value in place.items()],
            )
        )
        return tensor.name
