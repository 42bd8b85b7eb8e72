"""Assembles modules around a few lines, and translates them with the program named by TRANSLATE."""

import os
import subprocess

TYPES = """
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%uvec2 = OpTypeVector %uint 2
%vec4 = OpTypeVector %float 4
%true = OpConstantTrue %bool
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%u3 = OpConstant %uint 3
%u4 = OpConstant %uint 4
%f1 = OpConstant %float 1
%input_uint = OpTypePointer Input %uint
%shared_uint = OpTypePointer Workgroup %uint
%lane = OpVariable %input_uint Input
%out = OpVariable %shared_uint Workgroup
"""


def shader(body="", header="", decorations="", declarations="", functions="", model="GLSL450"):
    """The body starts in a block %entry, where %x is the invocation's index; %out takes results."""
    return f"""OpCapability Shader
        {header}
        OpMemoryModel Logical {model}
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 64 1 1
        OpDecorate %lane BuiltIn LocalInvocationIndex
        {decorations}
        {TYPES}
        {declarations}
        %main = OpFunction %void None %action
        %entry = OpLabel
        %x = OpLoad %uint %lane
        {body}
        OpReturn
        OpFunctionEnd
        {functions}"""


def assemble(text):
    command = ["spirv-as", "--target-env", "spv1.6", "-", "-o", "-"]
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


def translate(module, *options):
    binary = assemble(module) if isinstance(module, str) else module
    command = [os.environ["TRANSLATE"], *options]
    return subprocess.run(command, input=binary, stdout=subprocess.PIPE, check=True).stdout.decode()
