"""What the 32-bit columns of `lm_ngrams` can hold."""

from malmoi.errors import InputError

MOST = 2**31 - 1


def check_fits(number: int, what: str, remedy: str) -> None:
    if number > MOST:
        raise InputError(
            f"The n-gram model cannot hold more than {MOST:,} {what}. "
            f"{remedy}, or leave lm out with --only."
        )
