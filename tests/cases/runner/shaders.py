"""Turns a case's GLSL or SPIR-V assembly into a valid module, and finds what the module needs."""

import os
import re
import struct
import subprocess

from vocabulary import require

GLSL_EXTENSIONS = """
    EXT_shader_explicit_arithmetic_types EXT_shader_atomic_int64 EXT_nonuniform_qualifier
    EXT_spirv_intrinsics EXT_buffer_reference2 EXT_buffer_reference_uvec2
    EXT_control_flow_attributes KHR_memory_scope_semantics KHR_shader_subgroup_vote
    KHR_shader_subgroup_ballot KHR_shader_subgroup_arithmetic KHR_shader_subgroup_quad
    KHR_shader_subgroup_shuffle KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_clustered
""".split()

GLSL_PRELUDE = "#version 460\n" + "".join(
    f"#extension GL_{name} : enable\n" for name in GLSL_EXTENSIONS) + """\
#define BUFFER(n, type, name) layout(binding = n) buffer Buffer##n { type name[]; }
#define GID gl_GlobalInvocationID.x
#define LID gl_LocalInvocationIndex
#define LANE gl_SubgroupInvocationID
#define SLOT ((gl_WorkGroupID.x * gl_NumSubgroups + gl_SubgroupID) * gl_SubgroupSize + LANE)
#line 1
"""

# Replaces the word COMMON in assembly, together with a uint constant for each %c<number> in use.
SPIRV_COMMON = """%void = OpTypeVoid  %fn = OpTypeFunction %void  %bool = OpTypeBool
%uint = OpTypeInt 32 0  %int = OpTypeInt 32 1  %float = OpTypeFloat 32
%uvec2 = OpTypeVector %uint 2  %uvec3 = OpTypeVector %uint 3  %uvec4 = OpTypeVector %uint 4
%ivec2 = OpTypeVector %int 2  %ivec4 = OpTypeVector %int 4  %vec2 = OpTypeVector %float 2
%vec4 = OpTypeVector %float 4  %in_uvec3 = OpTypePointer Input %uvec3
%gid3 = OpVariable %in_uvec3 Input
"""

OP_EXTENSION, OP_CAPABILITY = 10, 17
HEADER_BYTES = 20

# These capabilities are in the order of VkSubgroupFeatureFlagBits.
SUBGROUP_CAPABILITIES = range(61, 69)

# The Vulkan features and extensions behind each SPIR-V capability.
FEATURES = {
    9: "shaderFloat16", 10: "shaderFloat64", 11: "shaderInt64", 12: "shaderBufferInt64Atomics",
    22: "shaderInt16", 39: "shaderInt8", 42: "shaderResourceMinLod", 61: "computeFullSubgroups",
    4423: "VK_EXT_shader_subgroup_ballot", 4433: "storageBuffer16BitAccess",
    4441: "variablePointersStorageBuffer", 4442: "variablePointersStorageBuffer variablePointers",
    4448: "storageBuffer8BitAccess", 5055: "VK_KHR_shader_clock", 5302: "runtimeDescriptorArray",
    5345: "vulkanMemoryModel", 5346: "vulkanMemoryModelDeviceScope", 5347: "bufferDeviceAddress",
} | {
    capability: f"shader{kind}ArrayDynamicIndexing shader{kind}ArrayNonUniformIndexing"
    for capability, kind in enumerate(
        ["UniformBuffer", "SampledImage", "StorageBuffer", "StorageImage"], start=5306)
}


def run_tool(*command):
    # A preloaded device is meant for the driver, not for these tools.
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    done = subprocess.run(command, env=environment, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    require(done.returncode == 0, f"{command[0]}: {' '.join(done.stdout.split())[:400]}")


def build_module(case, stem):
    binary, target = stem.with_suffix(".spv"), ["--target-env", case.get("target", "vulkan1.2")]
    if "glsl" in case:
        source = stem.with_suffix(".comp")
        source.write_text(GLSL_PRELUDE + case["glsl"])
        run_tool("glslangValidator", "--quiet", *target, "-o", binary, source)
    else:
        numbers = sorted({int(number) for number in re.findall(r"%c(\d+)\b", case["spirv"])})
        constants = "\n".join(f"%c{number} = OpConstant %uint {number}" for number in numbers)
        source = stem.with_suffix(".spvasm")
        source.write_text(case["spirv"].replace("COMMON", SPIRV_COMMON + constants))
        run_tool("spirv-as", *target, "-o", binary, source)
    run_tool("spirv-val", *target, binary)
    return binary.read_bytes()


def requirements(module):
    """The subgroup operation bits, and the names of features and extensions."""
    operations, names, at = 0, set(), HEADER_BYTES
    while True:
        opcode, words, operand = struct.unpack_from("HHI", module, at)
        if opcode == OP_CAPABILITY:
            names.update(FEATURES.get(operand, "").split())
            if operand in SUBGROUP_CAPABILITIES:
                operations |= 1 << SUBGROUP_CAPABILITIES.index(operand)
        elif opcode != OP_EXTENSION:
            return operations, names
        elif module.startswith(b"SPV_AMD", at + 4):
            extension = module[at + 4:at + 4 * words].rstrip(b"\0").decode()
            names.add(extension.replace("SPV", "VK", 1))
        at += 4 * words
