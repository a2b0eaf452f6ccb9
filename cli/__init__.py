"""The `rollbook` command, the table prompt and all that is drawn in a terminal."""
