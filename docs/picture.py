#!/usr/bin/env python3
"""Makes the README's picture: a recorded trial in Read, above the same trial in Why.

Usage: picture.py OUT.png SOT [KEY...]

The keys lead to another trial than the first, as `f` does. Needs tmux, Pillow and the DejaVu fonts.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from dataclasses import dataclass, replace

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]
COLUMNS, READ_ROWS, WHY_ROWS = 132, 38, 30
CELL_WIDTH, CELL_HEIGHT = 9, 18
FONT = ImageFont.truetype("DejaVuSansMono.ttf", 15)
BOLD = ImageFont.truetype("DejaVuSansMono-Bold.ttf", 15)


@dataclass(frozen=True)
class Pen:
    fg: Colour = (220, 220, 220)
    bg: Colour = (0, 0, 0)
    bold: bool = False
    underlined: bool = False
    reversed: bool = False


def restyled(pen: Pen, sequence: str) -> Pen:
    """Applies one SGR sequence. The explorer is run in true colour, so no palette is needed."""
    codes = (int(code.split(":")[0] or 0) for code in sequence.split(";"))
    for code in codes:
        if code in (38, 48) and next(codes) == 2:
            colour = (next(codes), next(codes), next(codes))
            pen = replace(pen, fg=colour) if code == 38 else replace(pen, bg=colour)
        else:
            pen = {
                0: Pen(),
                1: replace(pen, bold=True),
                4: replace(pen, underlined=True),
                7: replace(pen, reversed=True),
                39: replace(pen, fg=Pen().fg),
                49: replace(pen, bg=Pen().bg),
            }.get(code, pen)
    return pen


def render(capture: str, columns: int, rows: int) -> Image.Image:
    image = Image.new("RGB", (columns * CELL_WIDTH, rows * CELL_HEIGHT))
    draw, pen = ImageDraw.Draw(image), Pen()
    for row, line in enumerate(capture.splitlines()):
        x, y = 0, row * CELL_HEIGHT
        for sequence, character in re.findall(r"\x1b\[([0-9;:]*)m|(.)", line):
            if not character:
                pen = restyled(pen, sequence)
            elif not unicodedata.combining(character):
                width = CELL_WIDTH * (2 if unicodedata.east_asian_width(character) in "WF" else 1)
                fg, bg = (pen.bg, pen.fg) if pen.reversed else (pen.fg, pen.bg)
                draw.rectangle((x, y, x + width, y + CELL_HEIGHT), fill=bg)
                draw.text((x, y), character, font=BOLD if pen.bold and character.isalnum() else FONT, fill=fg)
                if pen.underlined:
                    draw.line((x, y + CELL_HEIGHT - 2, x + width, y + CELL_HEIGHT - 2), fill=fg)
                x += width
    return image


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        variables = {**os.environ, "SOT_HOME": folder, "HF_HOME": folder, "COLORTERM": "truecolor"}

        def tmux(*arguments: str) -> str:
            command = ["tmux", "-u", "-S", f"{folder}/tmux", *arguments]
            return subprocess.run(command, env=variables, check=True, capture_output=True, text=True).stdout

        def wait_for(words: str) -> None:
            until = time.monotonic() + 30
            while words not in (screen := tmux("capture-pane", "-p")):
                if time.monotonic() > until:
                    sys.exit(f"the screen never showed {words!r}:\n{screen}")
                time.sleep(0.1)

        def screen_after(*keys: str, rows: int) -> list[str]:
            tmux("resize-window", "-y", str(rows))
            for key in keys:
                time.sleep(1)
                tmux("send-keys", key)
            time.sleep(1)
            return tmux("capture-pane", "-p", "-e", "-N").splitlines()

        tmux("new-session", "-d", "-x", str(COLUMNS), sys.argv[2], "recorded")
        try:
            wait_for("Narrative")
            read = screen_after(*sys.argv[3:], "l", rows=READ_ROWS)
            why = screen_after("w", rows=WHY_ROWS)
        finally:
            tmux("kill-server")
    lines = [*read, "\x1b[0m", *why]
    render("\n".join(lines), COLUMNS, len(lines)).save(sys.argv[1], optimize=True)


if __name__ == "__main__":
    main()
