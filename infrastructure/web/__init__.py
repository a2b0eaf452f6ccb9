"""The live table: routes, the socket, and the pages that phones load."""
