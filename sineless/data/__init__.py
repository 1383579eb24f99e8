"""Series with their times, names and channels, and the windows that are cut from them."""
