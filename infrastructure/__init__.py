"""Storage, the audit, sources of dice, and the readers and writers of files."""
