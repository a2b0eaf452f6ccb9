"""Use cases. Only here is a transaction opened or a turn made."""
