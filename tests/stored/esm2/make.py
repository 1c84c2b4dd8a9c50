"""Writes reference.npz: ESM-2's states by the reference implementation. Needs torch and transformers."""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer, EsmModel

MODELS = {
    "facebook/esm2_t12_35M_UR50D": "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
    "facebook/esm2_t6_8M_UR50D": "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
}
SEQUENCES = [
    "M",
    "MKTXBUZOAYIAKQRQ",
    "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKTRREAEDLQVGQVELGGGPGAGSLQPLALEGSLQKRGIVEQCCTSICSLYQLENYCN",
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG" * 3,
]

states = {}
for name, revision in MODELS.items():
    model = EsmModel.from_pretrained(name, revision=revision, add_pooling_layer=False).eval()
    tokenizer, rows = AutoTokenizer.from_pretrained(name, revision=revision), []
    for sequence in SEQUENCES:
        with torch.inference_mode():
            output = model(**tokenizer(sequence, return_tensors="pt"), output_hidden_states=True)
        layers = output.hidden_states[model.config.num_hidden_layers * 2 // 3], output.last_hidden_state
        rows.append([[layer[0].mean(0).numpy(), layer[0, -2].numpy()] for layer in layers])
    states[name.split("/")[1]] = np.array(rows)
np.savez_compressed(Path(__file__).with_name("reference.npz"), sequences=SEQUENCES, **states)
