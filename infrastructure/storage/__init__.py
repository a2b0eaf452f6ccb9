"""Where a book lives: SQLite or PostgreSQL, through the same SQLAlchemy Core code."""
