"""Shaders that grow in one direction. Each function gives GLSL whose size is linear in `n`."""
from collections.abc import Callable


def shader(body: str, declarations: str = "") -> str:
    return f"""#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data {{ uint data[]; }};
{declarations}
void main() {{
    uint id = gl_GlobalInvocationID.x, x = data[id], y = id;
    {body}
    data[id] = x ^ y;
}}
"""


def repeat(n: int, line: str) -> str:
    """The line n times, with each @ replaced by its number."""
    return "".join(line.replace("@", str(i)) + "\n" for i in range(n))


def long_arithmetic(n: int) -> str:
    return shader(repeat(n, "x = x * 3u + (y ^ @u); y += x >> 5;"))


def long_memory(n: int) -> str:
    return shader(repeat(n, "x += data[id + @u]; data[y + @u] = x;"))


def long_loads(n: int) -> str:
    return shader(repeat(n, "x = x * 3u + data[id + @u];"))


def long_branches(n: int) -> str:
    return shader(repeat(n, "if (x > @u) data[y] = x; else y = data[x]; x += y;"))


def long_loops(n: int) -> str:
    return shader(repeat(n, "for (uint i = @u; i < x; i++) y += data[i]; x ^= y;"))


def long_exits(n: int) -> str:
    return shader("while (x != 0u) {" + repeat(n, "x = data[x]; if (x == @u) break; y += x;") + "}")


def long_returns(n: int) -> str:
    return shader(repeat(n, "x = data[x]; if (x == @u) return;"))


def deep_branches(n: int) -> str:
    return shader(repeat(n, "if (x > @u) { x = data[x]; y += x;") + repeat(n, "data[y] = @u; }"))


def deep_loops(n: int) -> str:
    return shader(repeat(n, "while (x > @u) { x = data[x]; y += x;") + repeat(n, "x ^= y; }"))


def deep_calls(n: int) -> str:
    chain = "".join(f"uint f{i + 1}(uint a) {{ return f{i}(data[a] + {i}u) * a; }}\n"
                    for i in range(n))
    return shader(f"x = f{n}(x);", "uint f0(uint a) { return a; }\n" + chain)


def wide_values(n: int) -> str:
    return shader(repeat(n, "uint v@ = data[id + @u];") + "data[x] = y;"
                  + repeat(n, "x = x * 3u + v@;"))


def wide_uniform_values(n: int) -> str:
    return shader(repeat(n, "uint v@ = limits[@] * gl_WorkGroupID.x;")
                  + "while (x > y) {" + repeat(n, "y = y * 3u + v@;") + "}",
                  "layout(binding = 1) readonly buffer Limits { uint limits[]; };")


def wide_loop(n: int) -> str:
    return shader(repeat(n, "uint v@ = id + @u;")
                  + "for (uint i = 0u; i < x; i++) {" + repeat(n, "y += v@; v@ ^= y;") + "}")


def wide_and_long(n: int) -> str:
    """Every value is live across every branch."""
    return shader(repeat(n, "uint v@ = data[id + @u];")
                  + repeat(n, "if (x > @u) data[y] = x; x += v@;"))


def wide_switch(n: int) -> str:
    return shader("switch (x) {" + repeat(n, "case @u: y = data[y + @u]; break;") + "}")


def wide_functions(n: int) -> str:
    return shader(repeat(n, "x = f@(x);"),
                  repeat(n, "uint f@(uint a) { return data[a] * 5u + @u; }"))


def wide_arrays(n: int) -> str:
    return shader(repeat(n, "uint a@[2] = uint[](x, y); x += a@[y & 1u] * @u; y ^= x;"))


# Each with its smaller size. The larger, ten times that, stays within the compiler's limits.
SHAPES: dict[Callable[[int], str], int] = {
    long_arithmetic: 2000, long_memory: 1000, long_loads: 1000, long_branches: 400, long_loops: 300,
    long_exits: 300, long_returns: 300,
    deep_branches: 50, deep_loops: 50, deep_calls: 25,
    wide_values: 400, wide_uniform_values: 300, wide_loop: 300, wide_and_long: 300,
    wide_switch: 300, wide_functions: 300, wide_arrays: 300,
}
