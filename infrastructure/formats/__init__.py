"""Bytes in and out: what users type, save, read and exchange. Nothing here knows storage."""
