"""The task of finding which shapes follow which."""
