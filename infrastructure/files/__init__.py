"""Reading and writing files safely, and telling them from URLs."""
