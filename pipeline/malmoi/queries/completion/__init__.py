"""Completes a half-typed query from the query log and the collection."""
