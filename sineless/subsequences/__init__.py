"""The task of clustering sliding or random windows, whose pitfalls Keogh and Lin describe."""
