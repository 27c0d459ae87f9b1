"""The quantiser, and converted networks against the same arithmetic in plain numpy."""

import json

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from safetensors.numpy import save_file

from glaneur.local.inference.conversion import convert
from glaneur.local.inference.network import TOKENS_AT_ONCE, Network
from glaneur.local.inference.quantisation import BLOCK, quantise

WIDTH, INNER, HEADS, SHARED_HEADS, LAYERS, WORDS = 64, 96, 4, 2, 2, 50
HEAD = WIDTH // HEADS
FAMILIES = {
    "llama": {},
    "smollm3": {"no_rope_layers": [1, 0]},
    "granite": {"attention_multiplier": 0.1, "embedding_multiplier": 3.0, "residual_multiplier": 0.6},
}


def rounded(matrix, bits):
    levels, scales = quantise(matrix, bits)
    if bits == 4:
        levels = np.stack([levels & 15, levels >> 4], axis=-1).reshape(*scales.shape, BLOCK)
    return ((levels.astype(np.float32) - 2 ** (bits - 1)) * scales[..., None]).reshape(matrix.shape)


@given(
    arrays(
        np.float32,
        st.tuples(st.sampled_from([1, 3, 65]), st.sampled_from([BLOCK, 2 * BLOCK])),
        elements=st.floats(-100, 100, width=16),
    ),
    st.sampled_from([4, 8]),
)
def test_each_block_is_restored_within_half_a_level_on_average(matrix, bits):
    blocks = matrix.reshape(-1, BLOCK)
    errors = rounded(matrix, bits).reshape(-1, BLOCK) - blocks
    peaks = np.abs(blocks).max(axis=1)
    half_a_level, rounding_of_the_scale = 0.5 / (2 ** (bits - 1) - 1), 2**-8
    assert (np.sqrt((errors**2).mean(axis=1)) <= peaks * (half_a_level + rounding_of_the_scale)).all()


def random_weights(tied):
    random = np.random.default_rng(0)
    shapes = {"model.embed_tokens": (WORDS, WIDTH), "model.norm": (WIDTH,)}
    shapes |= {} if tied else {"lm_head": (WORDS, WIDTH)}
    for layer in range(LAYERS):
        for name, shape in {
            "input_layernorm": (WIDTH,),
            "post_attention_layernorm": (WIDTH,),
            "self_attn.q_proj": (WIDTH, WIDTH),
            "self_attn.k_proj": (SHARED_HEADS * HEAD, WIDTH),
            "self_attn.v_proj": (SHARED_HEADS * HEAD, WIDTH),
            "self_attn.o_proj": (WIDTH, WIDTH),
            "mlp.gate_proj": (INNER, WIDTH),
            "mlp.up_proj": (INNER, WIDTH),
            "mlp.down_proj": (WIDTH, INNER),
        }.items():
            shapes[f"model.layers.{layer}.{name}"] = shape
    return {
        f"{name}.weight": random.normal(len(shape) == 1, 0.125, shape).astype(ml_dtypes.bfloat16)
        for name, shape in shapes.items()
    }


def reference(weights, config, bits, tokens):
    def norm(values, name):
        gains = weights[f"{name}.weight"].astype(float)
        return values / np.sqrt((values**2).mean(-1, keepdims=True) + config["rms_norm_eps"]) * gains

    def project(values, name):
        return values @ rounded(weights[f"{layer}.{name}_proj.weight"], bits).T

    def heads(values):
        split = values.reshape(len(tokens), -1, HEAD).swapaxes(0, 1)
        return split.repeat(HEADS // len(split), axis=0)

    def rotate(values):
        angles = np.outer(range(len(tokens)), config["rope_theta"] ** (-np.arange(0, HEAD, 2) / HEAD))
        left, right = np.split(values, 2, axis=-1)
        turned = (left + 1j * right) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag], axis=-1)

    embeddings, residual = weights["model.embed_tokens.weight"], config.get("residual_multiplier", 1)
    hidden = embeddings[tokens].astype(float) * config.get("embedding_multiplier", 1)
    for number, rotates in enumerate(config.get("no_rope_layers", [1] * LAYERS)):
        layer = f"model.layers.{number}"
        normed = norm(hidden, f"{layer}.input_layernorm")
        queries, keys, values = (heads(project(normed, f"self_attn.{name}")) for name in "qkv")
        if rotates:
            queries, keys = rotate(queries), rotate(keys)
        shares = np.tril(
            np.exp(queries @ keys.swapaxes(1, 2) * config.get("attention_multiplier", HEAD**-0.5))
        )
        attended = (shares / shares.sum(-1, keepdims=True) @ values).swapaxes(0, 1).reshape(-1, WIDTH)
        hidden = hidden + residual * project(attended, "self_attn.o")
        normed = norm(hidden, f"{layer}.post_attention_layernorm")
        gate = project(normed, "mlp.gate")
        hidden = hidden + residual * project(
            gate / (1 + np.exp(-gate)) * project(normed, "mlp.up"), "mlp.down"
        )
    return norm(hidden, "model.norm") @ rounded(weights.get("lm_head.weight", embeddings), 8).T


@pytest.mark.parametrize("bits", [4, 8])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_converted_network_scores_as_the_plain_arithmetic_does(family, bits, tmp_path):
    config = FAMILIES[family] | {
        "hidden_size": WIDTH,
        "num_attention_heads": HEADS,
        "num_key_value_heads": SHARED_HEADS,
        "num_hidden_layers": LAYERS,
        "rms_norm_eps": 1e-5,
        "rope_theta": 10_000,
    }
    weights = random_weights(tied=family != "llama")
    for shard in (0, 1):
        save_file(dict(list(weights.items())[shard::2]), tmp_path / f"model-{shard}.safetensors")
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "tokenizer.json").touch()
    convert(tmp_path, tmp_path / "converted", bits, lambda done, total: None)
    network = Network(tmp_path / "converted", threads=1)

    long = np.random.default_rng(1).integers(WORDS, size=TOKENS_AT_ONCE + 20).tolist()
    # Read in two parts, continued by one token, then taken back to an earlier point.
    for tokens, rows in ((long, 4), ([*long, 7], 1), ([*long[:9], 1, 2, 3], 3)):
        expected = reference(weights, config, bits, tokens)[-rows:]
        assert np.linalg.norm(network.scores(tokens, rows) - expected) < 0.05 * np.linalg.norm(expected)
