"""Turns SmolLM2's published safetensors into the 8-bit GGUF file that llama.cpp loads, without torch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
Q8_0 = gguf.GGMLQuantizationType.Q8_0

Weights = NDArray[np.float32]


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, source)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source_name, weights in _tensors(source / "model.safetensors"):
        name = names.get_name(source_name, try_suffixes=(".weight",))
        if name is None:
            raise ValueError(f"{source_name} is not a tensor of a Llama network")
        if name.endswith("attn_q.weight"):
            weights = _interleave(weights, config["num_attention_heads"])
        elif name.endswith("attn_k.weight"):
            weights = _interleave(weights, config["num_key_value_heads"])
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, Q8_0), raw_dtype=Q8_0)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _describe_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)


def _tensors(path: Path) -> Iterator[tuple[str, Weights]]:
    """Yield the tensors of a safetensors file, whose own library cannot give bfloat16 to numpy."""
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(header_size))
        header.pop("__metadata__", None)
        for name, tensor in header.items():
            if tensor["dtype"] != "BF16":
                raise ValueError(f"{name} is {tensor['dtype']}, not BF16")
            start, end = tensor["data_offsets"]
            file.seek(8 + header_size + start)
            # A bfloat16 is the upper half of a float32.
            bits = np.frombuffer(file.read(end - start), "<u2").astype(np.uint32) << 16
            yield name, bits.view(np.float32).reshape(tensor["shape"])


def _interleave(weights: Weights, heads: int) -> Weights:
    """Reorder rows so that rotary pairs lie side by side, as llama.cpp wants, not half a head apart."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, rows // heads // 2, columns).swapaxes(1, 2).reshape(rows, columns)
