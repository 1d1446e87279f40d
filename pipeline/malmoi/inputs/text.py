"""Users' files as text."""

from pathlib import Path

import charset_normalizer

from malmoi.errors import InputError


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{name} is not {encoding}: line {line} holds bytes that it does not have."
            ) from None
        except LookupError:
            raise InputError(
                f'"{encoding}" is not an encoding. The usual ones are utf-8, cp949 and utf-16.'
            ) from None
    best = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp949"], threshold=1.0
    ).best()
    if best is None:
        advice = "Save it as UTF-8. For a source, --encoding also finds a damaged line."
        raise InputError(f"{name} is not UTF-8, UTF-16 or CP949 text. {advice}")
    return str(best)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))
