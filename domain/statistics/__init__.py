"""Risk statistics, which keep choice apart from luck."""
