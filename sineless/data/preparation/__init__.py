"""From the data as it was given to the series that a task analyses, and from members back."""
