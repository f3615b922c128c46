"""Read a download: list its entries, group them by sender and attempt, and unpack those."""
