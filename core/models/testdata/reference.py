"""Write reference.jsonl: what Hugging Face's transformers makes of texts.txt.

Needs torch and transformers. Each line of texts.txt is a query, a tab and a text with JSON's escapes.
"""

import json
from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]
import transformers  # type: ignore[import-not-found, unused-ignore]

HERE = Path(__file__).parent
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
# One dimension in this many is kept, so that the file stays small.
STRIDE = 32


def pairs() -> list[tuple[str, str]]:
    short = []
    for line in (HERE / "texts.txt").read_text(encoding="utf-8").splitlines():
        query, text = line.split("\t")
        short.append((query, json.loads('"' + text.replace('"', '\\"') + '"')))
    prose = " ".join(text for _, text in short[:20])
    # These pass the limits on tokens: the text alone, the query alone, and both.
    return [
        *short,
        ("when does the ferry leave", prose * 2),
        (prose * 2, "The ferry leaves at dawn."),
        (prose, prose),
        (prose + " and more", prose),
    ]


def main() -> None:
    torch.set_grad_enabled(False)
    pair_tokenizer = transformers.AutoTokenizer.from_pretrained(RERANKER)
    reranker = transformers.AutoModelForSequenceClassification.from_pretrained(RERANKER)
    tokenizer = transformers.AutoTokenizer.from_pretrained(EMBEDDER)
    embedder = transformers.AutoModel.from_pretrained(EMBEDDER)
    with (HERE / "reference.jsonl").open("w", encoding="utf-8") as out:
        for query, text in pairs():
            pair = pair_tokenizer([query], [text], truncation=True, max_length=512, return_tensors="pt")
            single = tokenizer([text], truncation=True, max_length=256, return_tensors="pt")
            mean = embedder(**single).last_hidden_state[0].mean(0)
            vector = (mean / mean.norm())[::STRIDE].tolist()
            case = {
                "query": query,
                "text": text,
                "ids": pair["input_ids"][0].tolist(),
                "logit": round(reranker(**pair).logits.item(), 5),
                "vector": [round(value, 6) for value in vector],
            }
            print(json.dumps(case, ensure_ascii=False, separators=(",", ":")), file=out)


if __name__ == "__main__":
    main()
