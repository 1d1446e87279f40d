"""Files for search engines: Solr synonyms with their review file, and a nori user dictionary."""
