"""The task of dividing a collection into groups; and the algorithms, which other tasks use too."""
