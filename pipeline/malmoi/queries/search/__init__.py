"""Search: which documents match the steps of a query, and in what order."""
