"""The teacher's pass. PyTorch gets batches of like length, as sentence-transformers makes them."""

from functools import partial

import numpy as np
import torch
import transformers

from benchmarks.peers import MINILM
from benchmarks.wide.case import in_python
from blendjax.embedding.teacher import Teacher


def cases(inputs):
    teacher, network = Teacher(MINILM), transformers.AutoModel.from_pretrained(MINILM).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MINILM)

    @torch.inference_mode()
    def of_texts(texts):
        vectors, texts = [], sorted(texts, key=len)
        for at in range(0, len(texts), 32):
            batch = tokenizer(
                texts[at : at + 32], padding=True, truncation=True, max_length=128, return_tensors="pt"
            )
            mask = batch["attention_mask"][:, :, None]
            vectors.append((network(**batch).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1))
        return vectors

    @torch.inference_mode()
    def of_pieces(ids):
        rows = torch.tensor([[tokenizer.cls_token_id, piece, tokenizer.sep_token_id] for piece in ids])
        return [network(batch).last_hidden_state.mean(dim=1) for batch in rows.split(512)]

    for count in (50, 400):
        texts = inputs.examples("messages", count).texts
        ours, theirs = partial(teacher.encode_texts, texts), partial(of_texts, texts)
        yield in_python("teacher on texts", f"{count:,} texts", ours, "PyTorch", theirs)
    ids = np.arange(2000, 5000)
    ours, theirs = partial(teacher.encode_pieces, ids, "last"), partial(of_pieces, ids)
    yield in_python("teacher on pieces", "3,000 pieces", ours, "PyTorch", theirs)
