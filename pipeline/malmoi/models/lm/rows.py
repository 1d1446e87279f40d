"""Step 6: prunes the n-grams, and gives each its backoff weight and the row of its context."""

from collections.abc import Iterable, Iterator

import numpy as np

from malmoi.models.lm.estimates import Estimates
from malmoi.models.lm.limits import check_fits
from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.tokens import END
from malmoi.models.lm.workspace import Workspace
from malmoi.support.arrays import Array


def table_rows(
    orders: Iterable[Estimates], settings: LmSettings, workspace: Workspace
) -> Iterator[list[Array]]:
    """The columns of `lm_ngrams`, block by block."""
    written = 0
    context_rows = workspace.tape()  # by context of the current order: its row in the table
    context_rows.append(np.array([-1]))
    remaining = iter(orders)
    current = next(remaining, None)
    while current:
        above = next(remaining, None)  # it holds this order's backoff weights
        next_context_rows = workspace.tape()
        for start in range(0, len(current.token), workspace.block):
            stop = start + workspace.block
            context = current.context.read(start, stop)
            token = current.token.read(start, stop)
            count = current.count.read(start, stop)
            is_kept = count >= settings.least_count(current.order)
            kept = int(np.count_nonzero(is_kept))
            check_fits(written + kept, "n-grams", "Raise lm.min_count, lower lm.order")

            backoff = np.zeros(len(token), np.float32)
            if above:
                followed = np.flatnonzero((token != END) & (count > 0))
                backoff[:] = above.log_unseen_if_empty
                backoff[followed] = above.log_unseen.take(len(followed))
                # What follows a pruned n-gram is pruned too, so its row is never asked for.
                rows = np.cumsum(is_kept, dtype=np.int32) + (written - 1)
                next_context_rows.append(rows[followed])

            first, last = int(context[0]), int(context[-1])
            columns = [
                np.full(len(token), current.order, np.int8),
                context_rows.read(first, last + 1).take(context - first),
                token,
                count,
                current.log_prob.read(start, stop),
                backoff,
            ]
            yield columns if kept == len(token) else [column[is_kept] for column in columns]
            written += kept
        current = above
        context_rows = next_context_rows
