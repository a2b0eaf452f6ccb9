"""The audit: small checks over a stream of pages, each giving located findings."""
