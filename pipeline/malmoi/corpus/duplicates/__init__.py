"""Exact and near duplicates among documents: `groups` lists them, and `dropping` leaves them out."""
