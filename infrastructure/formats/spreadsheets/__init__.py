"""A spreadsheet of rolls: from a file to cells, to rows, to the same moves as live play."""
