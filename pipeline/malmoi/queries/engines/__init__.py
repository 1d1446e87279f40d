"""Files for search engines: synonyms, a character mapping, their review file, a nori dictionary."""
