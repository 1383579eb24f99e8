"""Arrays in, plain results out. Nothing here knows about HTTP, the database or the queue."""
