"""Between text and a pretrained model's tokens, both ways."""

import unicodedata
from pathlib import Path

from tokenizers.decoders import ByteLevel
from transformers import AutoTokenizer
from transformers.convert_slow_tokenizer import bytes_to_unicode

from malmoi.errors import InputError
from malmoi.support.hub import loading, tokenizable

SPACE = "▁"
_BYTE_OF = {letter: byte for byte, letter in bytes_to_unicode().items()}


class Vocabulary:
    def __init__(self, name: str, folder: Path) -> None:
        with loading(name):
            self.tokenizer = AutoTokenizer.from_pretrained(
                folder,
                local_files_only=True,
                trust_remote_code=False,
                split_special_tokens=True,  # "<mask>" in a user's text is text
            )
        self._marks = set(self.tokenizer.all_special_ids)
        if len(self.tokenizer) <= len(self._marks):
            raise InputError(f"{name} lacks its tokenizer. Save that into the same folder.")
        backend = getattr(self.tokenizer, "backend_tokenizer", None)
        self._is_bytes = backend is not None and isinstance(backend.decoder, ByteLevel)

    def __len__(self) -> int:
        return len(self.tokenizer)

    def ids(self, text: str) -> list[int]:
        # macOS writes Hangul as separate jamo, which the models have hardly seen.
        composed = unicodedata.normalize("NFC", tokenizable(text))
        ids = self.tokenizer.encode(composed, add_special_tokens=False, verbose=False)
        # Some vocabularies also hold their marks as plain pieces, and so still find them in a text.
        unknown = self.tokenizer.unk_token_id
        return [unknown if i in self._marks and unknown is not None else i for i in ids]

    def continuing_ids(self, text: str) -> list[int]:
        """Of a text that goes on from a blank: in "___가", 가 does not begin a word."""
        for stand_in in ("0", "x"):
            before = self.ids(stand_in)
            ids = self.ids(stand_in + text)
            if ids[: len(before)] == before:
                return ids[len(before) :]
        return self.ids(text)

    def token(self, token_id: int) -> str:
        r"""Readable: a space is ▁, and a byte that is only part of a letter is such as \xec."""
        piece: str = self.tokenizer.convert_ids_to_tokens(token_id)
        if not self._is_bytes or not set(piece) <= _BYTE_OF.keys():
            return piece
        spelled = bytes(_BYTE_OF[letter] for letter in piece)
        return spelled.decode(errors="backslashreplace").replace(" ", SPACE)

    def form(self, token_id: int) -> str:
        """Without the sign that it begins or continues a word."""
        token = self.token(token_id)
        return token.removeprefix("##").removeprefix(SPACE) or token

    def is_word(self, token_id: int) -> bool:
        """Not a mark, punctuation, or part of a letter."""
        return token_id not in self._marks and self.form(token_id).isalnum()
