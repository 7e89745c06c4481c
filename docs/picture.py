#!/usr/bin/env python3
"""Makes the README's picture from a real run of the explorer in tmux.

Usage: picture.py OUT.png SOT [ARGUMENT...]

Needs tmux, Pillow and the DejaVu fonts. The run has a fresh SOT_HOME, unless one is set.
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
COLUMNS, ROWS = 132, 36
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
        variables = {"SOT_HOME": folder, **os.environ, "COLORTERM": "truecolor"}

        def tmux(*arguments: str) -> str:
            command = ["tmux", "-u", "-S", f"{folder}/tmux", *arguments]
            return subprocess.run(command, env=variables, check=True, capture_output=True, text=True).stdout

        def wait_for(pattern: str) -> None:
            deadline = time.monotonic() + 3600
            while not re.search(pattern, screen := tmux("capture-pane", "-p")):
                if time.monotonic() > deadline or re.search(r"failed|J says why", screen):
                    sys.exit(f"The run did not get there:\n{screen}")
                time.sleep(0.5)

        tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), *sys.argv[2:])
        try:
            wait_for("Question")
            tmux("send-keys", "Enter")
            # The judge has finished, or has marked three techniques in one row.
            wait_for(r"PD \d|(?:[A-Z]{2}▐){3}")
            tmux("send-keys", "2", "g", "4", "G", "3", "g", "s", "s")
            time.sleep(1)
            render(tmux("capture-pane", "-p", "-e", "-N"), COLUMNS, ROWS).save(sys.argv[1], optimize=True)
        finally:
            tmux("kill-server")


if __name__ == "__main__":
    main()
