"""Learns the collection's own words, and mends Kiwi's analysis wherever it cut one of them otherwise."""
