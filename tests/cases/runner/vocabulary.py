"""What a case file imports: resources, descriptors, typed numbers and checks."""

import math
import random
import struct
from collections import namedtuple
from functools import partial

# The runner sets both before it evaluates a case.
S = 0  # the subgroup size
rng = random.Random()

STRUCT_CODES = {
    "u8": "B", "i8": "b", "u16": "H", "i16": "h", "u32": "I", "i32": "i", "u64": "Q", "i64": "q",
    "f16": "e", "f32": "f", "f64": "d",
}

# VkFormat, the type of a channel, and the number of channels.
FORMATS = {
    "rgba8": (37, "u8", 4), "rgba8ui": (41, "u8", 4), "rgba8i": (42, "i8", 4),
    "rgba16i": (96, "i16", 4), "rgba16f": (97, "f16", 4), "r32ui": (98, "u32", 1),
    "r32i": (99, "i32", 1), "r32f": (100, "f32", 1), "rgba32ui": (107, "u32", 4),
    "rgba32f": (109, "f32", 4),
}
VIEWS = ["1d", "2d", "3d", "cube", "1darray", "2darray"]  # by VkImageViewType
WRAPS = ["repeat", "mirror", "clamp"]  # by VkSamplerAddressMode

# VkDescriptorType
SAMPLER, COMBINED, SAMPLED_IMAGE, STORAGE_IMAGE, _, STORAGE_TEXELS, UNIFORM, STORAGE = range(8)
USAGE_DEVICE_ADDRESS = 0x20000

Address = namedtuple("Address", "buffer offset")
Descriptor = namedtuple("Descriptor", "type resource first bytes format filter wrap",
                        defaults=[None, 0, 0, 0, 0, 0])


class Failure(Exception):
    pass


def cast(kind, value):
    """`value` as the type would hold it: integers wrap, floats round to nearest even."""
    if kind[0] == "f":
        code = "=" + STRUCT_CODES[kind]
        try:
            return struct.unpack(code, struct.pack(code, value))[0]
        except OverflowError:
            return math.copysign(math.inf, value)
    bits = int(kind[1:])
    value &= (1 << bits) - 1
    return value - (1 << bits) if kind[0] == "i" and value >> bits - 1 else value


u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64 = (partial(cast, k) for k in STRUCT_CODES)


def bitcast(source, target, value):
    packed = struct.pack(STRUCT_CODES[source], cast(source, value))
    return struct.unpack(STRUCT_CODES[target], packed)[0]


def flat(values):
    for value in values:
        yield from flat(value) if type(value) in (list, tuple, range) else [value]


def rand(count, bits=32):
    """Random unsigned values, about a quarter of them at or near a power of two."""
    def edge():
        power = 1 << rng.choice([0, bits // 2, bits - 1, bits])
        return (power + rng.randint(-2, 1)) % (1 << bits)

    return [edge() if rng.random() < 0.25 else rng.getrandbits(bits) for _ in range(count)]


class Buffer:
    """Typed values, or a count of values made of 0xCD bytes. `data` is before the run and `out`
    after it."""

    def __init__(self, kind, data):
        if isinstance(data, int):
            data = struct.unpack_from(STRUCT_CODES[kind], b"\xcd" * 8) * data
        self.kind = kind
        self.data = [v if isinstance(v, Address) else cast(kind, v) for v in flat(data)]
        self.name = self.address = self.result = None
        self.usage = 0
        self.examined = False

    def at(self, offset=0):
        """The device address of a byte, for push constants and u64 buffers."""
        self.usage |= USAGE_DEVICE_ADDRESS
        return Address(self, offset)

    @property
    def out(self):
        self.examined = True
        return self.result

    def where(self, index):
        return index


class Image(Buffer):
    """`fill(x, y, z, lod)` gives each texel, where z is the depth, layer or face. `texel` maps
    those keys to it."""

    def __init__(self, format, view, size, fill, levels=1):
        self.format, kind, self.channels = FORMATS[format]
        self.view = VIEWS.index(view)
        width, height, depth = (*size, 1, 1)[:3]
        self.levels = [(max(width >> lod, 1), max(height >> lod, 1),
                        max(depth >> lod, 1) if view == "3d" else depth) for lod in range(levels)]
        self.texel = {(x, y, z, lod): fill(x, y, z, lod)
                      for lod, (w, h, d) in enumerate(self.levels)
                      for z in range(d) for y in range(h) for x in range(w)}
        super().__init__(kind, self.texel.values())

    def where(self, index):
        return f"{list(self.texel)[index // self.channels]}.{index % self.channels}"


def storage(resource, first=0, bytes=0):
    """A byte range of a buffer, or an image from level `first` on. A bare resource means this."""
    kind = STORAGE_IMAGE if isinstance(resource, Image) else STORAGE
    return Descriptor(kind, resource, first, bytes)


def uniform(buffer, first=0, bytes=0):
    return Descriptor(UNIFORM, buffer, first, bytes)


def texel_buffer(buffer, format):
    return Descriptor(STORAGE_TEXELS, buffer, format=FORMATS[format][0])


def sampler(wrap="clamp", linear=False):
    return Descriptor(SAMPLER, filter=int(linear), wrap=WRAPS.index(wrap))


def texture(image, combined_with=None):
    if combined_with:
        return combined_with._replace(type=COMBINED, resource=image)
    return Descriptor(SAMPLED_IMAGE, image)


def require(condition, message):
    if not condition:
        raise Failure(message)


def mismatch(kind, got, wanted, tolerance):
    """Words for the difference between two values; None if there is none."""
    def show(value):
        return hex(value) if kind[0] == "u" else value

    if wanted is None or callable(wanted):
        return None if wanted is None or wanted(got) else f"is {show(got)}, expected another value"
    if isinstance(wanted, Address):
        wanted = wanted.buffer.address + wanted.offset
    wanted = cast(kind, wanted)
    is_equal = abs(got - wanted) <= tolerance if tolerance else repr(got) == repr(wanted)
    return None if is_equal else f"is {show(got)}, expected {show(wanted)}"


def expect(resource, wanted, tol=0):
    """`wanted` holds for each element a value, a predicate or None (anything); for an image, it
    may be a dict of the changed texels. Floats must match to the bit, and any NaN matches NaN,
    unless an absolute tolerance is given."""
    if isinstance(wanted, dict):
        wanted = {**resource.texel, **wanted}.values()
    wanted, got = list(flat(wanted)), resource.out
    require(len(wanted) == len(got),
            f"the case gives {len(wanted)} values for the {len(got)} of {resource.name}")
    wrong = [(index, words) for index, pair in enumerate(zip(got, wanted))
             if (words := mismatch(resource.kind, *pair, tol))]
    if wrong:
        index, words = wrong[0]
        raise Failure(f"{resource.name}[{resource.where(index)}] {words} "
                      f"({len(wrong)} of {len(got)} wrong)")
