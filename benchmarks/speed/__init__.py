"""The speed table. Each module lists cases; `table` times them and their peers."""
