"""Lines of Markdown tables."""


def row(name, cells):
    return f"| {name} | {' | '.join(map(str, cells))} |"


def header(name, cells):
    return row(name, cells) + "\n" + "|---" * (len(cells) + 1) + "|"
