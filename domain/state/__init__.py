"""The fold of the log: the campaign, its scenes and rolls, and the head."""
