"""An auditable play record and replay for the dice games Push and Aurora."""
