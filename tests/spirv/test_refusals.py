"""Bad, unsupported and oversized modules: each gets its status and a message that says why."""

import array
import struct
import unittest

from modules import assemble, shader, translate

ARGUMENT, INVALID, UNSUPPORTED, LIMIT = 1, 2, 3, 4
IMAGE = dict(
    decorations="OpDecorate %variable Binding 0",
    declarations="""%image = OpTypeImage %uint 1D 0 0 0 2 R32ui
        %pointer = OpTypePointer UniformConstant %image
        %variable = OpVariable %pointer UniformConstant""",
)


def lines(count, line):
    return "\n".join(line(i) for i in range(count))


def function(name, body):
    return f"""%{name} = OpFunction %void None %action
        %{name}_start = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"""


def nested_ifs(depth):
    opening = lines(
        depth,
        lambda i: f"""%v{i} = OpLoad %uint %out\n%c{i} = OpIEqual %bool %x %v{i}
            OpSelectionMerge %m{i} None\nOpBranchConditional %c{i} %t{i} %m{i}\n%t{i} = OpLabel""",
    )
    closing = lines(depth, lambda i: f"OpBranch %m{depth - 1 - i}\n%m{depth - 1 - i} = OpLabel")
    return shader(f"{opening}\nOpStore %out %x\n{closing}")


class RefusalsTest(unittest.TestCase):
    def refuses(self, status, message, module, *options):
        output = translate(module, *options)
        self.assertRegex(output, rf"^status {status}: ")
        self.assertIn(message, output)

    def accepts(self, module):
        self.assertIn(".subgroup_size", translate(module))

    def test_the_header(self):
        good = assemble(shader())
        self.refuses(INVALID, "word 0 (header): not SPIR-V", b"#version 450\n")
        self.refuses(INVALID, "word 0 (header): not SPIR-V", b"")
        self.refuses(INVALID, "not a multiple of four", good + b"\n")
        self.refuses(INVALID, "ends inside the header", good[:12])
        newer = good[:4] + struct.pack("<I", 0x10700) + good[8:]
        self.refuses(UNSUPPORTED, "word 1 (header): SPIR-V version 1.7 is not supported", newer)
        unknown = good[:20] + struct.pack("<I", 0x1FFF0) + good[20:]
        self.refuses(UNSUPPORTED, "word 5 (unknown): opcode 65520 is not known", unknown)

    def test_the_other_byte_order_gives_the_same(self):
        good = assemble(shader("OpStore %out %x", header='OpExtension "SPV_KHR_8bit_storage"'))
        words = array.array("I", good)
        words.byteswap()
        self.assertIn("store_shared", translate(good))
        self.assertEqual(translate(words.tobytes()), translate(good))

    def test_every_truncation(self):
        good = assemble(shader())
        for size in range(20, len(good), 4):
            self.assertRegex(translate(good[:size]), rf"^status {INVALID}: word \d+ ")

    def test_features_by_name(self):
        geometry = shader(header="OpCapability Geometry")
        self.refuses(UNSUPPORTED, "word 7 (OpCapability): capability Geometry (2) is not", geometry)
        wide = shader(header="OpCapability Int64")
        self.refuses(UNSUPPORTED, "Int64 (11) is not allowed by the options", wide, "capability=1")
        rays = shader(header='OpExtension "SPV_KHR_ray_query"')
        self.refuses(UNSUPPORTED, "extension SPV_KHR_ray_query is not supported", rays)
        clock = shader(header='OpExtension "SPV_KHR_shader_clock"')
        self.refuses(UNSUPPORTED, "SPV_KHR_shader_clock is not allowed", clock, "extension=other")
        other_set = shader(header='%s = OpExtInstImport "SPV_AMD_shader_explicit_vertex_parameter"')
        self.refuses(UNSUPPORTED, "instruction set SPV_AMD_shader_explicit", other_set)
        self.refuses(UNSUPPORTED, "(OpEmitVertex): the instruction is not", shader("OpEmitVertex"))
        other_stage = shader().replace("GLCompute", "Geometry")
        self.refuses(UNSUPPORTED, "execution model Geometry is not supported", other_stage)

    def test_the_choice_of_entry_point(self):
        two = shader().replace('"main"', '"main"\nOpEntryPoint GLCompute %main "other"')
        self.refuses(ARGUMENT, "the module has 2 entry points: name one", two)
        self.refuses(ARGUMENT, 'no entry point "third"', two, "entry=third")
        self.refuses(ARGUMENT, "no entry point of this stage", two, "stage=2")
        self.assertIn(".subgroup_size", translate(two, "entry=other"))
        late = shader().replace("64 1 1", '64 1 1\nOpEntryPoint GLCompute %main "other"')
        self.refuses(INVALID, "entry points must come before execution modes", late, "entry=other")

    def test_operands(self):
        for body, message in [
            ("%y = OpIAdd %uint %x %f1", "wrong type (expected: integer, 32 bits, 1 component)"),
            ("%y = OpIAdd %float %x %x", "(OpIAdd): the result has the wrong type"),
            ("%y = OpIAdd %uint %y %x", "is not a value that is defined before this use"),
            ("%y = OpIAdd %x %x %x", "is not a type"),
            ("OpBranch %entry\n%entry = OpLabel", "is defined twice"),
            ("%y = OpCompositeExtract %uint %x 0", "reaches into what is no composite"),
            ("%y = OpCompositeConstruct %uvec2 %x", "too few constituents"),
            ("%y = OpBitcast %uvec2 %x", "do not have the same number of bits"),
            ("OpStore %lane %x", "storage class cannot be written"),
            ("OpStore %x %x", "a pointer is expected"),
            ("OpControlBarrier %x %u2 %u0", "is not a constant"),
            ("%y = OpDPdx %float %f1", "only for fragment shaders"),
            ("OpStore %out %x MakePointerAvailable %u1", "need NonPrivatePointer"),
        ]:
            with self.subTest(body):
                self.refuses(INVALID, message, shader(body))

    def test_a_built_in_of_no_size(self):
        module = shader(
            "%y = OpLoad %empty %index",
            decorations="OpDecorate %index BuiltIn LocalInvocationIndex",
            declarations="""%empty = OpTypeStruct
                %pointer = OpTypePointer Input %empty
                %index = OpVariable %pointer Input""",
        )
        self.refuses(INVALID, "built-in LocalInvocationIndex has the wrong type", module)

    def test_image_operands(self):
        for access, message in [
            ("%t = OpImageRead %uint %i %x MakeTexelVisible %u1", "Visible needs NonPrivateTexel"),
            ("OpImageWrite %i %x %x MakeTexelAvailable %u1", "Available needs NonPrivateTexel"),
            ("OpImageWrite %i %x %x SignExtend|ZeroExtend", "exclude each other"),
            ("OpImageWrite %i %x %x Sample %u0", "Sample is for a multisampled image"),
        ]:
            with self.subTest(access):
                module = shader("%i = OpLoad %image %variable\n" + access, **IMAGE)
                self.refuses(INVALID, message, module)

    def test_control_flow(self):
        selection = """%c = OpIEqual %bool %x %u1\nOpSelectionMerge %merge None
            OpBranchConditional %c %then %merge\n%then = OpLabel\n%y = OpIAdd %uint %x %x
            OpBranch %merge\n%merge = OpLabel\n"""
        self.refuses(INVALID, "does not dominate this use", shader(selection + "OpStore %out %y"))
        half_phi = shader(selection + "%z = OpPhi %uint %y %then")
        self.refuses(INVALID, "no operand for block", half_phi)
        back = "OpBranch %a\n%a = OpLabel\nOpBranchConditional %true %a %b\n%b = OpLabel"
        self.refuses(INVALID, "not the header of its loop", shader(back))
        self.refuses(INVALID, "has no terminator", shader("%a = OpLabel"))
        other = function("f", "OpStore %out %x")
        call = "%r = OpFunctionCall %void %f"
        self.refuses(INVALID, "does not dominate this use", shader(call, functions=other))
        self.refuses(INVALID, "takes 0 arguments, not 1", shader(call + " %x", functions=other))
        again = function("f", "%s = OpFunctionCall %void %f")
        self.refuses(INVALID, "recursion is not allowed", shader(call, functions=again))

    def test_limits_of_the_module(self):
        good = assemble(shader())
        self.refuses(LIMIT, "module size is past the limit", good + b"\0\0\1\0" * (4 << 20))
        self.accepts(good[:12] + struct.pack("<I", 1 << 22) + good[16:])
        too_many = good[:12] + struct.pack("<I", (1 << 22) + 1) + good[16:]
        self.refuses(LIMIT, "word 3 (header): the id bound is past the limit", too_many)
        self.refuses(LIMIT, "1024 invocations", shader().replace("64 1 1", "64 17 1"))

    def test_limits_of_types(self):
        deep = "%a0 = OpTypeStruct\n" + lines(300, lambda i: f"%a{i + 1} = OpTypeStruct %a{i}")
        self.refuses(LIMIT, "types nest past the limit of 255", shader(declarations=deep))
        huge = """%n = OpConstant %uint 0x40000000\n%huge = OpTypeArray %uint %n
            %private = OpTypePointer Private %huge\n%p = OpVariable %private Private
            %shared = OpTypePointer Workgroup %huge\n%s = OpVariable %shared Workgroup"""
        self.accepts(shader(declarations=huge))
        for body, message in [
            ("%y = OpUndef %huge\n%z = OpCompositeExtract %uint %y 0", "a value is past the limit"),
            ("%y = OpLoad %huge %p", "a private variable is past the size limit"),
            ("%y = OpLoad %huge %s", "is past the limit of 65536 bytes"),
        ]:
            self.refuses(LIMIT, message, shader(body, declarations=huge))

    def test_limits_of_control_flow(self):
        self.accepts(nested_ifs(1023))
        self.refuses(LIMIT, "past the nesting limit", nested_ifs(5000))

        def calls(depth, each):
            def body(i):
                return lines(each, lambda j: f"%r{i}_{j} = OpFunctionCall %void %g{i + 1}")

            chain = lines(depth, lambda i: function(f"g{i}", body(i)))
            last = function(f"g{depth}", "")
            return shader("%r = OpFunctionCall %void %g0", functions=f"{chain}\n{last}")

        self.accepts(calls(20000, 1))
        self.refuses(LIMIT, "grows, by inlining and copying, past the limit", calls(60, 2))


if __name__ == "__main__":
    unittest.main()
