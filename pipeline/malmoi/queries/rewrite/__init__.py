"""Replaces the words of a query that the collection does not hold."""
