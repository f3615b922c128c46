"""From standings to a file: scores says what may go out, and filling or plain writes it."""
