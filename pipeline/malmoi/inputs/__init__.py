"""Files and frames as rows, and the reader of users' lists."""
