"""LLVM's name for an operation on a generation that spells it otherwise than GFX11 does."""

import re

MEMORY = r"^((?:t?buffer|flat|global|scratch)_"
SIZES = {
    "u8": "ubyte", "i8": "sbyte", "u16": "ushort", "i16": "sshort", "b8": "byte", "b16": "short",
    "b32": "dword", **{f"b{32 * count}": f"dwordx{count}" for count in (2, 3, 4, 8, 16)},
}
ANY_SIZE = "|".join(SIZES)

# Substitutions, applied in order.
GFX10_3 = [
    (r"_not1", "n2"), (r"(?<=[dr])_not0", "n1"),
    (r"^s_ctz", "s_ff1"), (r"^s_clz_i32_u", "s_flbit_i32_b"), (r"^s_cls", "s_flbit"),
    (r"^s_set_inst_prefetch_distance", "s_inst_prefetch"),
    (r"^v_clz_i32", "v_ffbh"), (r"^v_ctz_i32", "v_ffbl"), (r"^v_cls", "v_ffbh"),
    (r"dx9_zero", "legacy"), (r"dot2acc", "dot2c"), (r"pk_(rtz|norm)", r"pk\1"),
    (r"cvt_nearest", "cvt_rpi"), (r"cvt_floor", "cvt_flr"), (r"_t_f", "_tru_f"),
    (r"^ds_storexchg", "ds_wrxchg"), (r"^ds_store", "ds_write"), (r"^ds_load", "ds_read"),
    (r"cmpstore", "cmpst"), (r"_2addr_stride64", "2st64"), (r"_2addr", "2"),
    (r"(_d16(?:_hi)?)_format", r"_format\1"),
    (MEMORY + rf"(?:load|store))(_d16(?:_hi)?|_addtid)_({ANY_SIZE})$", r"\1_\3\2"),
    *((rf"^((?!ds_)\w+_(?:load|store))_{size}(?=_|$)", rf"\1_{name}")
      for size, name in SIZES.items()),
    (MEMORY + r"atomic_)(min|max)_i", r"\1s\2_i"), (MEMORY + r"atomic_)(min|max)_u", r"\1u\2_u"),
    (MEMORY + r"atomic_)(\w+)_f(\d+)$", r"\1f\2_f\3"),
    (MEMORY + r"atomic_\w+)_.32$", r"\1"), (MEMORY + r"atomic_\w+)_.64$", r"\1_x2"),
]
SUBSTITUTIONS = {"AMD_GFX10_3": GFX10_3}


def spelling(name: str, generation: str) -> str:
    for pattern, replacement in SUBSTITUTIONS.get(generation, []):
        name = re.sub(pattern, replacement, name)
    return name
