"""ESM-2 as an ONNX graph, built from the publisher's weights.

ONNX Runtime brings no GPU libraries, and multiplies whole numbers 1.6 times as fast as floats.
"""

import json
import os
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError, SetupError

Singles = NDArray[np.float32]

#: The most residues that ESM-2 was trained on.
MAX_RESIDUES = 1022

_START, _END = 0, 2
_LETTERS = b"LAGVSERTIDPKQNFYMHWCXBUZO"
_TOKENS = np.full(256, 4 + _LETTERS.index(b"X"))
_TOKENS[list(_LETTERS)] = 4 + np.arange(len(_LETTERS))
# In training, 12% of the tokens were blanked; the model makes up for their return by this factor.
_TOKEN_DROPOUT = 0.88
# On AVX2, two products with a byte are added in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 64
_CONTRIB = "com.microsoft"


def runtime() -> ModuleType:
    # Unless this is set when it loads, the runtime reports its use to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError as error:
        advice = "run `pip install onnxruntime`, on an older Python if need be, or give only GO terms"
        raise SetupError(f"reading sequences needs onnxruntime ({error}): {advice}") from error
    return onnxruntime


class ESM2:
    """The model in a folder with ``config.json`` and ``model.safetensors``. Threads may share it.

    :param exact: multiply in floats, as the reference implementation does
    """

    def __init__(self, folder: Path, exact: bool = False) -> None:
        from safetensors import SafetensorError

        onnxruntime = runtime()
        try:
            graph = _Graph(folder, exact).serialized()
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError.at(folder, None, f"is not an ESM-2 model, or is damaged: {error}") from error
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a protein for each core is faster than all cores on one
        options.enable_mem_pattern = False  # it would keep a plan for each length
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def states(self, sequence: str) -> list[Singles]:
        """The states two thirds of the way through and at the end, each of the shape (tokens, width).

        The tokens are a start, the residues and an end. Proteins go one at a time, because activations are
        rounded on a scale that a batch would share.
        """
        residues = _TOKENS[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]
        tokens = np.array([[_START, *residues, _END]], np.int64)
        return [states[0] for states in self._session.run(None, {"tokens": tokens})]


class _Graph:
    def __init__(self, folder: Path, exact: bool) -> None:
        from onnx import NodeProto, TensorProto
        from safetensors import safe_open

        self.config = json.loads((folder / "config.json").read_bytes())
        self.file = safe_open(folder / "model.safetensors", "numpy")
        self.exact = exact
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def serialized(self) -> bytes:
        from onnx import TensorProto, helper

        if (self.config["model_type"], self.config["position_embedding_type"]) != ("esm", "rotary"):
            raise ValueError("its config.json describes another kind of model")
        table = self.weight("embeddings.word_embeddings.weight")
        x = self.add("Gather", table * (_TOKEN_DROPOUT if self.config["token_dropout"] else 1), "tokens")
        layers = [x := self.layer(x, f"encoder.layer.{n}") for n in range(self.config["num_hidden_layers"])]
        outputs = layers[len(layers) * 2 // 3 - 1], self.norm(x, "encoder.emb_layer_norm_after")
        graph = helper.make_graph(
            self.nodes,
            "esm2",
            [helper.make_tensor_value_info("tokens", TensorProto.INT64, [1, "tokens"])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self.constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()

    def layer(self, x: str, name: str) -> str:
        heads = {"domain": _CONTRIB, "num_heads": self.config["num_attention_heads"]}
        normed = self.norm(x, f"{name}.attention.LayerNorm")
        query, key, value = (
            self.linear(normed, f"{name}.attention.self.{part}") for part in ("query", "key", "value")
        )
        speeds = self.weight(f"{name}.attention.self.rotary_embeddings.inv_freq")
        angles = np.outer(np.arange(MAX_RESIDUES + 2), speeds)
        turns = np.zeros(1, np.int64), np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        query, key = (self.add("RotaryEmbedding", part, *turns, **heads) for part in (query, key))
        attended = self.add("MultiHeadAttention", query, key, value, **heads)
        x = self.add("Add", x, self.linear(attended, f"{name}.attention.output.dense"))
        wide = self.linear(self.norm(x, f"{name}.LayerNorm"), f"{name}.intermediate.dense")
        return self.add(
            "Add", x, self.linear(self.add("Gelu", wide, domain=_CONTRIB), f"{name}.output.dense")
        )

    def linear(self, x: str, name: str) -> str:
        weight, bias = self.weight(f"{name}.weight").T, self.weight(f"{name}.bias")
        if self.exact:
            return self.add("Add", self.add("MatMul", x, weight), bias)
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-20) / _LARGEST_WEIGHT
        rounded = np.rint(weight / scale).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", x, rounded, scale, "", bias, domain=_CONTRIB)

    def norm(self, x: str, name: str) -> str:
        weight, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.add("LayerNormalization", x, weight, bias, epsilon=self.config["layer_norm_eps"])

    def weight(self, name: str) -> Singles:
        return self.file.get_tensor(f"esm.{name}").astype(np.float32)

    def add(self, operator: str, *inputs: str | NDArray[np.generic], **attributes: object) -> str:
        """Add a node, and return the name of its output. An input is such a name, or a constant."""
        from onnx import helper, numpy_helper

        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
                value = self.constants[-1].name
            names.append(value)
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))  # type: ignore[arg-type]
        return output
