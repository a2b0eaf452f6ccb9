"""Play lines: the one grammar of the prompt, scripts, shell commands and the Python API."""
