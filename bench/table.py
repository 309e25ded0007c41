"""Printing results as Markdown, ready for docs/benchmarks.md."""


def table(title, columns, rows):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def percent(part, whole):
    return f"{100 * part / whole:.0f}%" if whole else "-"
