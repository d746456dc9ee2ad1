"""Fails if an inner loop of the matrix product moves a vector to or from the stack.

Reads the output of `objdump --disassemble --demangle --no-show-raw-insn`, for x86 or ARM.
"""

import re
import sys
from collections.abc import Iterator

BRANCH = re.compile(r"(?:j\w+|b\.?\w*|[ct]bn?z)\s.*?([0-9a-f]+) <")
MULTIPLY_ADD = re.compile(r"fmla|vfmadd")
VECTOR_ON_STACK = re.compile(r"\b[qv]\d+\b.*\[(sp|x29)|(?=.*%[yz]mm).*(\(%rsp\)|-0x\w+\(%rbp\))")


def inner_loops(function: str) -> Iterator[list[str]]:
    """The runs of instructions with multiply-adds and no branch but one back to their start."""
    run: list[tuple[int, str]] = []
    for address, text in re.findall(r"^ *([0-9a-f]+):\s+(.*)$", function, re.MULTILINE):
        run.append((int(address, 16), text))
        if branch := BRANCH.match(text):
            start = int(branch[1], 16)
            body = [line for at, line in run if at >= start]
            if run[0][0] <= start and any(map(MULTIPLY_ADD.match, body)):
                yield body
            run = []


def main() -> int:
    loops = spilling = 0
    for function in sys.stdin.read().split("\n\n"):
        name = function.partition("\n")[0]
        for body in inner_loops(function) if "multiply_tiles<" in name else ():
            loops += 1
            if any(map(VECTOR_ON_STACK.search, body)):
                spilling += 1
                print(name, *body, sep="\n  ")
    print(f"{spilling} of {loops} inner loops spill")
    return 1 if spilling > 0 or loops == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
