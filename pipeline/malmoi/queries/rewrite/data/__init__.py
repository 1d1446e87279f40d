"""The files that rewriting ships with."""

from pathlib import Path

ANTONYMS = Path(__file__).with_name("antonyms.txt")
THESAURUS = Path(__file__).with_name("thesaurus.txt")
SYNONYMS = Path(__file__).with_name("synonyms.txt")
WEIGHTS = Path(__file__).with_name("weights.npz")
