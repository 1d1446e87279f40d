"""The command that labels texts."""

import malmoi
from malmoi.cli.options import Csv, Json, Out
from malmoi.cli.output import show_frames
from malmoi.cli.text import Texts, text_batches


def classify(out: Out, texts: Texts = None, csv: Csv = None, as_json: Json = False) -> None:
    """Give each text its likeliest label."""
    model = malmoi.load(out).classifier
    columns = ["label", "probability", "text"]
    predictions = (model.predict(batch)[columns] for batch in text_batches(texts))
    show_frames(predictions, as_json=as_json, csv=csv)
