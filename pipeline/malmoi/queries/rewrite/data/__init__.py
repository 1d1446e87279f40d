"""The files that rewriting ships with."""

from pathlib import Path

ANTONYMS = Path(__file__).with_name("antonyms.txt")
THESAURUS = Path(__file__).with_name("thesaurus.txt")
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
