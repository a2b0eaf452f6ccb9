"""The story as text, Markdown, HTML and Partylog. Each renders the same beats."""
