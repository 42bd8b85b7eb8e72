"""Describes a case's dispatch to the host program: a script, and a blob that holds the data."""

import itertools
import math
import struct

import vocabulary
from shaders import requirements
from vocabulary import STRUCT_CODES, Address, Buffer, Descriptor, Image, cast, flat, storage

USAGE_TRANSFER = 0x3

# The usage bit of a buffer or an image behind each type of descriptor.
USAGES = {
    vocabulary.COMBINED: 0x4, vocabulary.SAMPLED_IMAGE: 0x4, vocabulary.STORAGE_IMAGE: 0x8,
    vocabulary.STORAGE_TEXELS: 0x8, vocabulary.UNIFORM: 0x10, vocabulary.STORAGE: 0x20,
}

# The host leaves a buffer's device address in these bytes before its data.
ADDRESS_BYTES = 8


def size_of(kind):
    return int(kind[1:]) // 8


class Script:
    def __init__(self, case, module, subgroup_size):
        """A subgroup size of 0 leaves the choice to the driver."""
        self.lines, self.relocations, self.spans = [], [], {}
        self.blob = bytearray(module)
        descriptors = [(binding, each if isinstance(each, Descriptor) else storage(each))
                       for binding, entry in enumerate(case["bind"]) for each in flat([entry])]
        self.resources = self.find_resources(case, descriptors)

        operations, names = requirements(module)
        names |= set(case.get("needs", "").split())
        names |= {"subgroupSizeControl"} if subgroup_size else set()
        self.lines.append(("device", operations, len(names), *sorted(names)))
        for resource in self.resources:
            self.add_resource(resource)
        for binding, descriptor in descriptors:
            self.add_descriptor(binding, descriptor)
        self.add_dispatch(case, len(module), subgroup_size)

    @staticmethod
    def find_resources(case, descriptors):
        bound = [(binding, each) for binding, each in descriptors if each.resource]
        for binding, each in bound:
            each.resource.name = each.resource.name or f"(in binding {binding})"
            each.resource.usage |= USAGES[each.type]
        named = [value for value in case.values() if isinstance(value, Buffer) and value.usage]
        return list(dict.fromkeys([each.resource for _, each in bound] + named))

    def place(self, values):
        """Appends (type, value) pairs, naturally aligned. Returns start, length and offsets."""
        self.blob += bytes(ADDRESS_BYTES + -len(self.blob) % 8)
        start, offsets = len(self.blob), []
        for kind, value in values:
            self.blob += bytes(-len(self.blob) % size_of(kind))
            offsets.append(len(self.blob) - start)
            if isinstance(value, Address):
                self.relocations.append(
                    ("address", len(self.blob), self.resources.index(value.buffer)))
                value = value.offset
            self.blob += struct.pack(STRUCT_CODES[kind], cast(kind, value))
        return start, len(self.blob) - start, offsets

    def add_resource(self, resource):
        span = self.place((resource.kind, value) for value in resource.data)[:2]
        self.spans[resource] = span
        if not isinstance(resource, Image):
            self.lines.append(("buffer", *span, resource.usage))
            return
        texel_bytes = resource.channels * size_of(resource.kind)
        starts = itertools.accumulate(
            (math.prod(level) * texel_bytes for level in resource.levels), initial=0)
        self.lines.append(("buffer", *span, USAGE_TRANSFER))
        self.lines.append(("image", resource.format, resource.view, resource.usage | USAGE_TRANSFER,
                           len(resource.levels), *flat(zip(starts, resource.levels))))

    def add_descriptor(self, binding, descriptor):
        kind, resource, first, size, *rest = descriptor
        if resource:
            size = size or self.spans[resource][1] - first
        index = self.resources.index(resource) if resource else 0
        self.lines.append(("bind", binding, kind, index, first, size, *rest))

    def add_dispatch(self, case, module_bytes, subgroup_size):
        constants = case.get("spec", {})
        push_start, push_bytes, _ = self.place(case.get("push", []))
        spec_start, spec_bytes, offsets = self.place(constants.values())
        for (number, (kind, _)), offset in zip(constants.items(), offsets):
            self.lines.append(("spec", number, offset, size_of(kind)))
        groups = [*flat([case.get("groups", 1)]), 1, 1][:3]
        self.lines += self.relocations
        self.lines.append(("dispatch", module_bytes, push_start, push_bytes, spec_start, spec_bytes,
                           subgroup_size, *groups))

    def text(self):
        return "\n".join(" ".join(map(str, line)) for line in self.lines)

    def read_results(self, blob):
        for resource, (start, _) in self.spans.items():
            layout = f"=Q{len(resource.data)}{STRUCT_CODES[resource.kind]}"
            resource.address, *resource.result = struct.unpack_from(
                layout, blob, start - ADDRESS_BYTES)
