"""A reference model: vectors from elsewhere, which know words that the collection lacks."""

import io
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from malmoi.corpus.word_lists import clean
from malmoi.errors import InputError
from malmoi.korean.jamo import is_korean
from malmoi.models.vectors.ngram_vectors import matrix_of
from malmoi.settings import FileByContent, as_path
from malmoi.store.folder import Folder
from malmoi.store.manifest import Output
from malmoi.store.tables import Table
from malmoi.support.arrays import Array
from malmoi.support.files import checksum
from malmoi.support.optional import require_gensim

_MOST_WORDS = 200_000  # vector files list the commonest words first
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


class Reference:
    def __init__(self, table: Table, words: Sequence[str]) -> None:
        """`words` are those of the collection that another word is compared with."""
        self._size = len(words)
        self._rows: dict[str, int] = {}
        if table.rows:
            stored = table.read()
            self._rows = {word: row for row, word in enumerate(stored["word"].to_pylist())}
            self._vectors = matrix_of(stored)
            rows = np.array([self._rows.get(word, -1) for word in words], np.int64)
            self._of_words = self._vectors[rows] * (rows >= 0)[:, None]

    def __contains__(self, word: str) -> bool:
        return word in self._rows

    def cosines(self, word: str) -> Array:
        if word not in self._rows:
            return np.zeros(self._size, np.float32)
        cosines: Array = self._of_words @ self._vectors[self._rows[word]]
        return cosines


def find_reference(value: Any) -> Any:
    if (path := as_path(value)) is None:
        return value
    if not path.exists():
        raise InputError(
            f"{path} does not exist. Name another build's folder, or a word2vec or fastText file."
        )
    if path.is_dir():
        output = _vector_output(path)
        return FileByContent(checksum=output.tables[output.stage].sha256, path=path)
    return FileByContent(checksum=checksum(path), path=path)


def reference_table(reference: FileByContent) -> pa.Table:
    """The Korean words of the model, with vectors of length 1."""
    assert reference.path
    words, vectors = (_read_build if reference.path.is_dir() else _read_file)(reference.path)
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        # Models trained on tagged text have keys such as 숙소/NNG.
        if len(rows) < _MOST_WORDS and is_korean(word := clean(word.partition("/")[0])):
            rows.setdefault(word, row)
    if not rows:
        raise InputError(f"The reference model {reference.path} holds no Korean words.")
    kept = vectors[list(rows.values())].astype(np.float32)
    kept /= np.maximum(np.linalg.norm(kept, axis=1, keepdims=True), 1e-12)
    return pa.table(
        {
            "word": list(rows),
            "vector": pa.FixedSizeListArray.from_arrays(kept.ravel(), kept.shape[1]),
        }
    )


def _vector_output(path: Path) -> Output:
    stages = Folder(path).manifest().stages
    for name in ("fasttext", "word2vec"):
        if name in stages and not stages[name].skipped:
            return stages[name]
    raise InputError(f"The build in {path} has neither a fasttext nor a word2vec stage.")


def _read_build(path: Path) -> tuple[list[str], Array]:
    output = _vector_output(path)
    table = Folder(path).open_tables(output)[output.stage].read()
    return table["term"].to_pylist(), table["vector"].combine_chunks().flatten().to_numpy().reshape(
        len(table), -1
    )


def _read_file(path: Path) -> tuple[list[str], Array]:
    try:
        with io.BufferedReader(pa.input_stream(path)) as file:  # which unpacks a .gz
            if file.peek().startswith(_FASTTEXT_MAGIC):
                return _read_fasttext(path)
            return _read_word2vec(file, is_binary=".bin" in path.suffixes)
    except InputError:
        raise
    except (ValueError, EOFError, OSError, AssertionError, NotImplementedError) as error:
        raise InputError(
            f"{path} is not a word2vec file (text, or binary and named .bin) or a fastText .bin: {error}"
        ) from None


def _read_fasttext(path: Path) -> tuple[list[str], Array]:
    require_gensim("A fastText .bin", "name the model's .vec file")
    from gensim.models.fasttext import load_facebook_vectors

    keyed = load_facebook_vectors(str(path))
    return keyed.index_to_key, keyed.vectors


def _read_word2vec(file: io.BufferedReader, *, is_binary: bool) -> tuple[list[str], Array]:
    size, dim = map(int, file.readline(100).split())
    words: list[str] = []
    vectors = []
    for _ in range(min(size, 5 * _MOST_WORDS)):
        if is_binary:
            word = b"".join(takewhile(b" ".__ne__, iter(partial(file.read, 1), b"")))
            vector = np.frombuffer(file.read(4 * dim), "<f4")
        else:
            word, *numbers = file.readline().rstrip().split(b" ")
            vector = np.array(numbers, np.float32)
        if len(vector) != dim:
            raise ValueError(f"word {len(words) + 1:,} has {len(vector)} numbers, not {dim}")
        words.append(word.strip().decode(errors="replace"))
        vectors.append(vector)
    return words, np.array(vectors)
