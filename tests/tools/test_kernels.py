"""`tepui run` and `tepui disasm` on code objects that clang makes."""

import struct
import unittest

from harness import ROOT, SHADERS, TEPUI, ToolTest

KERNELS = SHADERS / "kernels.cl"


def listed(kind, values):
    return f"{kind}:{','.join(map(str, values))}"


class KernelTest(ToolTest):
    def run_kernel(self, entry, *arguments, groups=1, local=1):
        """Each buffer's values, by the position of its argument."""
        output = self.tepui(
            "run",
            "kernels.elf",
            "--strict",
            "--entry",
            entry,
            "--groups",
            groups,
            "--local",
            local,
            *(f"--arg={each}" for each in arguments),
        )
        lines = (line.split(":") for line in output.splitlines())
        return {int(label): values.strip() for label, values in lines}

    def assert_values(self, text, wanted):
        self.assertEqual(list(map(int, text.split())), list(wanted))

    def check_every_kernel(self):
        steps = self.run_kernel("collatz", "u32:1,2,3,6,7,27", groups=2, local=3)
        self.assertEqual(steps, {0: "0 1 7 8 16 111"})

        numbers = self.run_kernel(
            "reverse", listed("i32", range(-100, 100)), "local/3", "local/800", groups=2, local=100
        )
        self.assert_values(numbers[0], [*range(-3, -301, -3), *range(297, -1, -3)])

        squares = [n * n + n // 7 for n in range(384)]
        counted = self.run_kernel(
            "count", listed("u32", squares), "u32/4", "i64/2", groups=3, local=128
        )
        self.assert_values(counted[1], [sum(n % 4 == k for n in squares) for k in range(4)])
        self.assert_values(counted[2], [squares[-1] << 32, -squares[-1]])

        values = self.run_kernel(
            "values", "f64/5", "i8=-5", "f32=0.5,2,3", "i64=-5000000000", "i32=9,2", "f64=0.1"
        )
        self.assertEqual(values, {0: "-5 6.5 -5000000000 7 0.1"})
        self.assertEqual(
            self.run_kernel("shape", "u32/5", groups="2,1,3", local="5,4"), {0: "5 4 10 4 3"}
        )
        self.assertEqual(
            self.run_kernel("lookup", "i32:0,1,10,39", local=4), {0: "1000 1003 1050 1741"}
        )

    def test_every_kind_of_object(self):
        for options in [
            [],
            ["-c"],
            ["-mwavefrontsize64"],
            ["-O0"],
            ["-mcumode", "-g", "-c"],
            ["-mcode-object-version=4", "-Wl,--strip-all"],
        ]:
            with self.subTest(options):
                self.clang(KERNELS, *options)
                self.check_every_kernel()

    def test_the_example(self):
        self.clang(ROOT / "examples/sum.cl")
        output = self.tepui(
            "run",
            "kernels.elf",
            "--strict",
            "--groups",
            2,
            "--local",
            4,
            "--arg",
            "i32:3,1,4,1,5,9,2,6",
            "--arg",
            "i32/1",
            "--arg",
            "local/16",
        )
        self.assertEqual(output, "0: 3 1 4 1 5 9 2 6\n1: 31\n")

    def test_data_reads_and_prints_every_type(self):
        self.clang(KERNELS)
        self.write("raw bytes=1", struct.pack("<3f", 1.5, -0.0, float("inf")))
        for data, printed in [
            ("i8:-128,127,0xff", "-128 127 -1"),
            ("u8: 1, 2 ,+255", "1 2 255"),
            ("u16/3", "0 0 0"),
            ("u32:010", "10"),
            ("i64:-9223372036854775808", "-9223372036854775808"),
            ("u64:18446744073709551615", "18446744073709551615"),
            ("f16:0.1,65504,0x3c00,6e-8", "0.1 65504 1 6e-08"),
            ("f32:0.1,16777217,1e-45,nan,1e30", "0.1 16777216 1e-45 nan 1e+30"),
            ("f64:0.30000000000000004,-inf", "0.30000000000000004 -inf"),
            ("f32:@raw bytes=1", "1.5 -0 inf"),
        ]:
            with self.subTest(data):
                self.assertEqual(self.run_kernel("untouched", data), {0: printed})

    def test_wrong_data(self):
        self.clang(KERNELS)
        self.write("odd", b"12345")
        for status, words, data in [
            (2, "'256' is not a value of type u8", "u8:256"),
            (2, "'-1' is not a value of type u32", "u32:-1"),
            (2, "'1.5' is not a value of type i32", "i32:1.5"),
            (2, "'70000' is not a value of type f16", "f16:70000"),
            (2, "'' is not a value of type u32", "u32:1,,2"),
            (2, "'1;2' is not a value", "u32:1;2"),
            (2, "with a type from i8 to u64", "f8:1"),
            (2, "at most 1 GiB", "u64/999999999999"),
            (1, "odd has 5 bytes", "u32:@odd"),
            (1, "cannot read absent", "u32:@absent"),
        ]:
            with self.subTest(data):
                self.refuses(
                    status, words, "run", "kernels.elf", "--entry=untouched", "--arg", data
                )

    def test_launches_that_do_not_fit_the_kernel(self):
        self.clang(KERNELS)
        signature = "the kernel is reverse(global int*, local char*, local long*)"
        for words, *arguments in [
            ("choose a kernel with --entry; the object has: collatz, reverse",),
            ("there is no kernel 'main'", "--entry=main"),
            ("1 --arg given, but 3 needed; " + signature, "--entry=reverse", "--arg=i32/1"),
            ("argument 0 must be a buffer", "--entry=collatz", "--arg=u32=1"),
            ("argument 1 must be local memory", "--entry=reverse", *["--arg=i32/1"] * 3),
            ("argument 1 must be a value", "--entry=store_at", "--arg=u32/1", "--arg=i32=1"),
            ("argument 1 must be a value", "--entry=store_at", "--arg=u32/1", "--arg=f64=1"),
            (
                "exceed the limit of 65536",
                "--entry=reverse",
                "--arg=i32/1",
                *["--arg=local/40000"] * 2,
            ),
            ("requires --local 2,1,1", "--entry=pair_only", "--local=3", "--arg=u32/3"),
            ("at most 256 work-items", "--entry=collatz", "--local=32,32", "--arg=u32/1"),
            ("a kernel takes --arg", "--entry=collatz", "--buffer=0=u32/1"),
            ("was compiled for wave32", "--entry=collatz", "--wave=64", "--arg=u32:1"),
        ]:
            with self.subTest(words):
                self.refuses(1, words, "run", "kernels.elf", *arguments)
        self.assertEqual(
            self.tepui("run", "kernels.elf", "--entry=pair_only", "--arg=u32/2"), "0: 5 6\n"
        )

    def test_faults_fail_the_run(self):
        self.clang(KERNELS)
        run = ["run", "kernels.elf", "--arg=u32/2"]
        self.refuses(1, "global_store_b32", *run, "--entry=store_at", "--arg=i64=1000000000")
        self.refuses(1, "5000", *run, "--entry=spin", "--step-limit=5000")
        self.refuses(1, "v_add_nc_u32", *run, "--entry=impatient", "--strict")

    def test_statistics_append_under_one_header(self):
        self.clang(KERNELS)
        for number in (27, 1):
            self.tepui(
                "run", "kernels.elf", "--entry=collatz", f"--arg=u32:{number}", "--stats=s.tsv"
            )
        header, *rows = (
            line.split("\t") for line in (self.folder / "s.tsv").read_text().splitlines()
        )
        long, short = (int(row[header.index("valu")]) for row in rows)
        self.assertGreater(long, short + 111)

    def test_objects_that_cannot_be_used(self):
        self.clang(ROOT / "examples/sum.cl", "-mcpu=gfx900", name="old.elf")
        self.refuses(1, "old.elf: the object is for an unsupported chip", "run", "old.elf")
        self.refuses(1, "not for an AMD GPU", "disasm", TEPUI)
        self.refuses(1, "not an ELF file", "disasm", KERNELS)
        source = self.write("call.cl", "kernel void k(global int *a) { a[get_global_id(0)] = 1; }")
        self.clang(source, "-c")
        self.refuses(1, "uses '_Z13get_global_idj', which it does not define", "run", "kernels.elf")
        self.write("cut.elf", self.clang(KERNELS).read_bytes()[:3000])
        self.refuses(1, "cut.elf: damaged ELF file", "disasm", "cut.elf")

    def test_disassembly_follows_the_wave_size(self):
        self.clang(KERNELS, "-mwavefrontsize64")
        listing = self.tepui("disasm", "kernels.elf")
        self.assertIn("collatz: ; gfx1100, wave64\n", listing)
        self.assertRegex(listing, r"v_cmp_\w+ vcc, ")
        self.assertRegex(listing, r"\ts_endpgm +; [0-9a-f]{6}: bfb00000\n")


if __name__ == "__main__":
    unittest.main()
