"""The stages documents, morphemes and terms; the same analysis for new text; the lexicon and the index."""
