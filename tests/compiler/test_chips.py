"""Every chip that `tepui gpus` lists runs code, and has the facts that LLVM 19 gives it."""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PRELUDE, TEPUI, run

CHIPS = dict(line.split()[:2] for line in
             subprocess.check_output([TEPUI, "gpus"], text=True).splitlines()[1:])

ROOT_OF_SUM = """
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Floats { float f[]; };
    shared float s[64];
    void main() {
        s[gl_LocalInvocationID.x] = f[gl_GlobalInvocationID.x];
        barrier();
        f[gl_GlobalInvocationID.x] = sqrt(s[63 - gl_LocalInvocationID.x]) + 3.0;
    }
"""

# Keeps COUNT values across a barrier.
CROWDED = """
    layout(local_size_x = 64) in;
    layout(binding = 0) coherent buffer Uints { uint u[]; };
    void main() {
        uint kept[COUNT];
        [[unroll]] for (uint i = 0; i < COUNT; i++) kept[i] = u[64 * i + gl_LocalInvocationID.x];
        memoryBarrierBuffer();
        [[unroll]] for (uint i = 0; i < COUNT; i++) u[64 * i + gl_LocalInvocationID.x] = ~kept[i];
    }
"""

LLVM_ROOT = """
    declare float @llvm.amdgcn.sqrt.f32(float)
    define amdgpu_kernel void @root(ptr addrspace(1) %p) {
        %x = load volatile float, ptr addrspace(1) %p
        %root = call float @llvm.amdgcn.sqrt.f32(float %x)
        %sum = fadd float %root, 3.0
        store float %sum, ptr addrspace(1) %p
        ret void
    }
"""


def llvm_clobbering(vgprs):
    return f"""define amdgpu_kernel void @k{vgprs}() "amdgpu-flat-work-group-size"="64,64" {{
        call void asm sideeffect "", "~{{v{vgprs - 1}}}"()
        ret void
    }}\n"""


def llc(chip, wave, source, *options):
    return subprocess.check_output(["llc-19", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}",
                                    f"-mattr=+wavefrontsize{wave}", *options],
                                   input=source.encode())


def compile_for(chip, *arguments):
    return subprocess.run([TEPUI, "compile", "--gpu", chip, *arguments], capture_output=True,
                          check=True).stdout


class ChipsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.root = cls.to_spirv("root", ROOT_OF_SUM)
        cls.crowded = [cls.to_spirv(str(count), CROWDED.replace("COUNT", str(count)))
                       for count in (50, 100, 200)]

    @classmethod
    def to_spirv(cls, name, source):
        path = cls.folder / f"{name}.spv"
        subprocess.run(["glslangValidator", "-V", "--stdin", "-S", "comp", "-o", path],
                       input=PRELUDE + source, text=True, capture_output=True, check=True)
        return path

    def test_both_families_are_listed(self):
        numbers = [*range(1030, 1037), *range(1100, 1104)]
        self.assertEqual(sorted(CHIPS), [f"gfx{number}" for number in numbers])

    def test_runs_under_strict(self):
        squares = [float(i * i) for i in range(64)]
        for number, chip in enumerate(CHIPS):
            with self.subTest(chip):
                result = run(ROOT_OF_SUM, [("f32", squares)], wave=32 << number % 2, gpu=chip)
                self.assertEqual(result, [[66.0 - i for i in range(64)]])

    def test_code_name_gives_the_elf_machine_of_llvm(self):
        machine_byte = 48  # the lowest of e_flags
        for chip, code_name in CHIPS.items():
            with self.subTest(chip):
                self.assertEqual(compile_for(code_name, self.root, "-o", "-")[machine_byte],
                                 llc(chip, 64, "", "-filetype=obj")[machine_byte])

    def test_occupancy_is_that_of_llvm(self):
        for number, chip in enumerate(CHIPS):
            wave = 64 >> number % 2
            with self.subTest(chip):
                rows = json.loads(compile_for(chip, *self.crowded, "--wave", str(wave), "--stats",
                                              "--format", "json", "-o", self.folder))
                text = llc(chip, wave, "".join(llvm_clobbering(row["VGPRs"]) for row in rows))
                self.assertEqual([row["Subgroups per SIMD"] * 32 // wave for row in rows],
                                 [int(n) for n in re.findall(rb"Occupancy: (\d+)", text)])

    def test_errata_are_those_of_llvm(self):
        for chip in CHIPS:
            with self.subTest(chip):
                theirs = llc(chip, 32, LLVM_ROOT).decode()
                ours = compile_for(chip, self.root, "--wave", "32", "--emit", "asm").decode()
                waits_for_root = re.compile(r"v_sqrt_f32.*\n(.*\n)*?\s*s_waitcnt_depctr")
                self.assertEqual(bool(waits_for_root.search(ours)),
                                 bool(waits_for_root.search(theirs)))
                # Where 16 SGPRs must be set at launch, padding puts the group's id at the end.
                user_sgprs = int(re.search(r"user_sgpr_count (\d+)", theirs)[1])
                self.assertEqual(bool(re.search(r"\bs15\b", ours)), user_sgprs > 12)


if __name__ == "__main__":
    unittest.main()
