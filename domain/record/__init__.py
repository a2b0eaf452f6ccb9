"""What the format specifies: events, entries, commitments, the tree, receipts and the seal."""
