"""The files that rewriting ships with."""

from pathlib import Path

ANTONYMS = Path(__file__).with_name("antonyms.txt")
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
