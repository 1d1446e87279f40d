"""One HTML file that tells what a build holds."""
