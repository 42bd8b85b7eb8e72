"""Reads piglit's OpenCL program tests: a source, with launches and their expected values."""

import math
import re
import struct
from dataclasses import dataclass, field

STRUCT_CODES = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q",
    "ulong": "Q", "half": "e", "float": "f", "double": "d",
}
UNSIGNED_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}


class Unsupported(Exception):
    pass


@dataclass
class Argument:
    """A value, or a buffer of `length` vectors. `values` is None for NULL or no input."""

    is_buffer: bool
    code: str
    width: int
    length: int
    values: list | None
    tolerance: float = 0
    is_in_ulps: bool = False

    @property
    def element_bytes(self):
        return struct.calcsize(self.code)

    @property
    def stored_width(self):
        return 4 if self.width == 3 else self.width

    @property
    def size(self):
        return self.length * self.stored_width * self.element_bytes

    def bits(self, value):
        if self.code not in "efd":
            return value % (1 << 8 * self.element_bytes)
        try:
            return int.from_bytes(struct.pack("<" + self.code, value), "little")
        except OverflowError:
            return self.bits(math.copysign(math.inf, value))

    def value(self, bits):
        return struct.unpack("<" + self.code, bits.to_bytes(self.element_bytes, "little"))[0]

    def places(self):
        """Where each value lies among the stored elements."""
        return [vector * self.stored_width + lane
                for vector in range(self.length) for lane in range(self.width)]

    def stored_bits(self):
        elements = [0] * (self.length * self.stored_width)
        for place, value in zip(self.places(), self.values or []):
            elements[place] = self.bits(value)
        return elements

    def accepts(self, wanted, got_bits):
        wanted_bits = self.bits(wanted)
        wanted, got = self.value(wanted_bits), self.value(got_bits)
        if not math.isfinite(wanted):
            return math.isnan(got) if math.isnan(wanted) else got == wanted
        # As in piglit, an ulp is the step away from zero.
        unit = abs(self.value(wanted_bits + 1) - wanted) if self.is_in_ulps else 1
        return got == wanted or abs(got - wanted) <= self.tolerance * unit

    def mismatches(self, got_bits):
        return [f"{self.value(got_bits[place])} instead of {wanted}"
                for place, wanted in zip(self.places(), self.values)
                if not self.accepts(wanted, got_bits[place])]


@dataclass
class Section:
    settings: dict = field(default_factory=dict)
    arguments: list = field(default_factory=list)  # of (is an output, text)


def parse_number(word, code):
    is_hexadecimal = "x" in word.lower()
    if code in "efd":
        return float.fromhex(word) if is_hexadecimal else float(word)
    return int(word, 16 if is_hexadecimal else 8 if re.fullmatch(r"-?0\d+", word) else 10)


def parse_argument(text):
    """Returns the position and the argument."""
    match = re.fullmatch(r"(\d+)\s+(buffer\s+)?([a-z]+)(\d*)(?:\[(\d+)\])?\s+(.*?)"
                         r"(?:\s+tolerance\s+(\S+)(\s+ulp)?)?", text)
    position, buffer, kind, width, length, words, tolerance, ulp = match.groups()
    if kind not in STRUCT_CODES:
        raise Unsupported(f"an argument of type {kind}")

    argument = Argument(bool(buffer), STRUCT_CODES[kind], int(width or 1), int(length or 1), None,
                        float(tolerance or 0), bool(ulp))
    if words != "NULL":
        values = [parse_number(word, argument.code) for word in words.split() if word != "repeat"]
        count = argument.length * argument.width
        argument.values = (values * count if words.startswith("repeat") else values)[:count]
    return int(position), argument


def parse_sections(path):
    """The configuration, then the tests."""
    text = path.read_text(errors="replace")
    if path.suffix == ".cl":
        comment = re.search(r"/\*!(.*?)!\*/", text, re.S)
        text = comment[1] if comment else ""

    sections = []
    for line in re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text)).splitlines():
        key, _, value = map(str.strip, line.partition(":"))
        if key in ("[config]", "[test]"):
            sections.append(Section())
        elif key in ("arg_in", "arg_out"):
            sections[-1].arguments.append((key == "arg_out", value))
        elif key and sections:
            sections[-1].settings[key] = value
    return sections


def find_programs(piglit):
    folders = [piglit / "tests/cl/program/execute", piglit / "generated_tests/cl"]
    return [path for folder in folders for path in sorted(folder.rglob("*"))
            if path.suffix in (".cl", ".program_test") and parse_sections(path)]
