"""Record what PyTorch computes, for `test_teacher.py`. Needs the `bench` extra.

Run `python tests/embedding/record_teachers.py`. It rewrites `teachers/`: tiny random models, one per file
layout, and a few outputs of those and of real models.
"""

import json
import string
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

FOLDER = Path(__file__).parent / "teachers"
REAL = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "distilbert/distilbert-base-uncased",
    "FacebookAI/roberta-base",
]
TEXTS = ["the cat sat", "", "A quick fox, oddly, naps!"]
PIECES = [7, 30, 12]
COLUMNS = 4


def save_tiny(kind, dtype):
    torch.manual_seed(0)
    folder = FOLDER / kind
    folder.mkdir(parents=True, exist_ok=True)
    letters = list(string.ascii_lowercase)
    if "roberta" in kind:
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", *letters]
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
        tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    else:
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
        (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(pieces) + 3, hidden_size=8, num_hidden_layers=2, num_attention_heads=2
    )
    config.update({"hidden_dim" if kind == "distilbert" else "intermediate_size": 12})
    config.max_position_embeddings = 82
    model = transformers.AutoModel.from_config(config).eval()
    weights = {}
    for name, parameter in model.named_parameters():
        stored = torch.randn_like(parameter).mul(0.6).to(dtype)
        parameter.data = stored.float()
        if kind == "bert":  # The layout of the original BERT files.
            name = "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
        weights[name] = stored
    config.save_pretrained(folder)
    save_file(weights, folder / "model.safetensors")
    if "roberta" in kind:
        return model, lambda text: tokenizer.encode(text).ids
    return model, transformers.AutoTokenizer.from_pretrained(folder).encode


def outputs(model, encode):
    def run(ids):
        layers = torch.stack(model(torch.tensor([ids]), output_hidden_states=True).hidden_states)
        return layers[:, 0, :, :COLUMNS].double()

    first, last = encode("")
    pieces = [run([first, piece, last]) for piece in PIECES]
    texts = [run(encode(text)) for text in TEXTS]
    found = {
        "pieces_last": [layers[-1].mean(0) for layers in pieces],
        "pieces_max": [layers[:, 1].amax(0) for layers in pieces],
        "texts": [layers[-1].mean(0) for layers in texts],
        "tokens_max": list(texts[0].amax(0)),
    }
    return {name: torch.stack(rows).round(decimals=5).tolist() for name, rows in found.items()}


def pair_gradient(model):
    """The gradient, in one word's vector, of the first column's sum over a sequence with two token types."""
    states = model(torch.tensor([[2, 7, 3, 9, 3]]), token_type_ids=torch.tensor([[0, 0, 0, 1, 1]]))[0]
    states[..., 0].sum().backward()
    return model.get_input_embeddings().weight.grad[9].tolist()


def main():
    recorded = {"texts": TEXTS, "pieces": PIECES}
    layouts = {
        "bert": torch.float32,
        "distilbert": torch.float16,
        "roberta": torch.float32,
        "xlm-roberta": torch.bfloat16,
    }
    for kind, dtype in layouts.items():
        model, encode = save_tiny(kind, dtype)
        recorded[kind] = outputs(model, encode)
        if kind == "bert":
            recorded["bert_gradient"] = pair_gradient(model)
    for name in REAL:
        model = transformers.AutoModel.from_pretrained(name).eval()
        recorded[name] = outputs(model, transformers.AutoTokenizer.from_pretrained(name).encode)
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in recorded.items())
    (FOLDER / "recorded.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
