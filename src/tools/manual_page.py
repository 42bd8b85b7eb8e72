"""Prints the manual page, from the help of the program itself: manual_page.py TEPUI."""

import re
import subprocess
import sys
from collections.abc import Iterator

ENDING = r"""
.SH EXIT STATUS
0 on success, 1 for bad input or a failed run, and 2 for a wrong call.
.B tepui sim
passes on the status of its command.
.SH EXAMPLES
.nf
tepui compile shader.comp \-\-emit asm
tepui run shader.comp \-\-check \-\-buffer 0=u32:3,1,4 \-\-buffer 1=u32/4
tepui sim \-\-strict \-\- vulkaninfo \-\-summary
.fi
.SH NOTES
Tepui has run only on its simulated device, never on real hardware.
"""


def escape(text: str) -> str:
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-")


def ask(*arguments: str) -> str:
    return subprocess.check_output([sys.argv[1], *arguments], text=True)


def describe(command: str) -> Iterator[str]:
    usage, *paragraphs = ask(command, "--help").split("\n\n")
    synopsis, summary = usage.removeprefix("Usage: ").splitlines()
    yield from [".SS " + escape(synopsis), escape(summary)]
    for option, meaning in re.findall(r"^  (--\S+(?: \S+)?) +(.*)", paragraphs[0], re.M):
        yield from [".TP", ".B " + escape(option), escape(meaning)]
    for paragraph in paragraphs[1:]:
        yield from [".PP", *map(escape, paragraph.splitlines())]


def main() -> None:
    print(f'.TH TEPUI 1 "" "{ask("--version").strip()}"')
    print(".SH NAME\ntepui \\- compile shaders for AMD GPUs and run them on a simulated one")
    print(".SH SYNOPSIS\n.B tepui\n.I COMMAND\n.RI [ OPTION ]...\n.SH COMMANDS")
    for command in re.findall(r"^  (\w+)", ask("--help"), re.M):
        print("\n".join(describe(command)))
    print(ENDING.strip())


if __name__ == "__main__":
    main()
