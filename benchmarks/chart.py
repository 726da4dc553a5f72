"""Draw docs/recall.svg from the first table of docs/benchmarks.md: `python -m benchmarks.chart`."""

from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
# The table's column for each bar, with its legend and colour.
BARS = {
    "file log": ("the files' latest commits", "#c9ced6"),
    "prompt search": ("search on the prompt", "#8b95a5"),
    "file": ("MemHooks, given the files", "#7fb2f0"),
    "edit": ("MemHooks, given the lines", "#1f6fd6"),
}
WIDTH, HEIGHT, BASE, SCALE, BAR = 760, 300, 265, 220, 28


def first_table() -> list[dict[str, str]]:
    lines = (DOCS / "benchmarks.md").read_text(encoding="utf-8").partition("\n|")[2].partition("\n\n")[0].splitlines()
    head, _, *rows = ([cell.strip(" *") for cell in line.strip("|").split("|")] for line in lines)
    return [dict(zip(head, row, strict=True)) for row in rows if not row[0].startswith(("mean", "target"))]


def chart() -> str:
    rows = first_table()
    shapes = [f'<rect width="{WIDTH}" height="{HEIGHT}" rx="8" fill="#fff"/>']
    shapes.append('<text x="20" y="28" font-size="15">Tasks in which the cited commit is among ten memories</text>')
    for position, (column, (legend, colour)) in enumerate(BARS.items()):
        shapes.append(f'<rect x="{20 + 180 * position}" y="42" width="11" height="11" fill="{colour}"/>')
        shapes.append(f'<text x="{36 + 180 * position}" y="52">{legend}</text>')
        for group, row in enumerate(rows):
            value = float(row[column].split()[0])
            x, top = 30 + group * (WIDTH - 40) // len(rows) + position * BAR, BASE - round(value * SCALE)
            shapes.append(f'<rect x="{x}" y="{top}" width="{BAR - 2}" height="{BASE - top}" fill="{colour}"/>')
            shapes.append(f'<text x="{x + 1}" y="{top - 4}" font-size="11">{value:.0%}</text>')
            if not position:
                shapes.append(f'<text x="{x}" y="{BASE + 18}">{row["history"]}</text>')
    size = f'viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    return "\n".join([opening, *shapes, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "recall.svg").write_text(chart(), encoding="utf-8")
