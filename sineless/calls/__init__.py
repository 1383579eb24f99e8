"""What a Python user calls, and the results that come back."""
