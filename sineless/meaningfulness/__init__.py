"""The task of running Keogh and Lin's experiment."""
