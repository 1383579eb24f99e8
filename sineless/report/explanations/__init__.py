"""Each result's explanation, in words that someone without statistics can act on."""
