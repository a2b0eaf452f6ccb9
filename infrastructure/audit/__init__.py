"""The audit: small checks over a stream of batches, each giving located findings."""
