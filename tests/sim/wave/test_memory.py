"""Loads, stores and atomics in each address space, and how waves are launched and scheduled."""

import unittest

from harness import CODE, DATA, READ_ONLY, WAIT, lanes, results, run

KEPT = 0xdddddddd
PATTERN = [0x83828180 + 0x04040404 * n for n in range(8)]  # byte n is 0x80 + n

# For each space: what puts a lane's address in v2 and v3, and the operands of a load and a store.
SPACES = {
    "global": ("v_add_nc_u32 v2, 2048, v2", "{}, v2, s[0:1]", "v2, {}, s[0:1]"),
    "flat": ("v_add3_u32 v2, s0, 2048, v2; v_mov_b32 v3, 0", "{}, v[2:3]", "v[2:3], {}"),
    "flat to lds": ("v_mov_b32 v3, 0x10000000", "{}, v[2:3]", "v[2:3], {}"),
    "flat to scratch": ("v_and_b32 v2, 32, v2; v_mov_b32 v3, 0x20000000", "{}, v[2:3]",
                        "v[2:3], {}"),
    "scratch": ("v_and_b32 v2, 32, v2", "{}, v2, off", "v2, {}, off"),
    "scratch uniformly": ("s_mov_b32 s20, 16", "{}, off, s20", "off, {}, s20"),
    "buffer": ("s_mov_b32 s20, 2048", "{}, v2, s[4:7], s20 offen", "{}, v2, s[4:7], s20 offen"),
    "ds": ("", "{}, v2", "v2, {}"),
}


def first_lane(source, outputs=4, **settings):
    """v10 and on, when the data starts with PATTERN."""
    rows = lanes(source, PATTERN + [0] * 56, outputs=outputs, **settings)
    return [row[0] for row in rows]


class Accesses(unittest.TestCase):
    def test_sizes_in_every_space(self):
        for space, (address, load, store) in SPACES.items():
            def access(name, registers, offset):
                if space == "ds":
                    name = name.replace("d16_hi_b16", "u16_d16_hi").replace("d16_i8", "i8_d16")
                    name = name.replace("d16_hi_b8", "b8_d16_hi")
                operands = (load if "load" in name else store).format(registers)
                return f"{space.split()[0]}_{name} {operands} offset:{offset}"

            fill = "; ".join(f"v_add_nc_u32 v{4 + n}, {PATTERN[n]}, v0" for n in range(4))
            source = "; ".join([
                "v_lshlrev_b32 v2, 5, v0", address, fill, access("store_b128", "v[4:7]", 0),
                access("store_d16_hi_b8", "v4", 12), access("load_b64", "v[10:11]", 8),
                access("load_i8", "v12", 1), access("load_u16", "v13", 6),
                access("load_d16_hi_b16", "v14", 2), access("load_d16_i8", "v15", 3),
                access("load_b32", "v16", 1)])
            with self.subTest(space=space):
                source = source.replace("2048", "0x8000")
                rows = lanes(source, outputs=7, lds=2048, scratch=64)
                self.assertEqual(list(zip(*rows)), [
                    (0x8b8a8988 + n, 0x8f8e8d82, 0xffffff81, 0x8786, 0x8382dddd, 0xddddff83,
                     0x84838281 + (n << 24)) for n in range(64)])

    def test_raw_buffer_range_is_checked_for_each_dword(self):
        def load(records, operands, offset=0):
            return first_lane(f"s_mov_b32 s6, {records}; v_mov_b32 v2, {offset};"
                              f"buffer_load_b128 v[10:13], v2, s[4:7], {operands}")
        self.assertEqual(load(11, "0 offen"), PATTERN[:2] + [0, 0])
        self.assertEqual(load(16, "4 offen offset:4"), PATTERN[2:4] + [0, 0])
        self.assertEqual(load(16, "32 offen"), [0] * 4)
        self.assertEqual(load(32, "0 offen offset:8", offset=-4), PATTERN[1:5])

    def test_stores_out_of_range_are_dropped(self):
        source = "v_lshlrev_b32 v1, 2, v0; buffer_store_b32 v0, v1, s[4:7], 0 offen"
        self.assertEqual(results(f"s_mov_b32 s6, 14; {source}", [9] * 4)[:4], [0, 1, 2, 9])
        self.assertEqual(results(f"s_mov_b32 s7, 0; {source}", [9] * 4)[:4], [9] * 4)

    def test_structured_and_swizzled_buffers(self):
        def load(word1, records, word3):
            return lanes(f"s_mov_b32 s5, {word1}; s_mov_b32 s6, {records}; s_mov_b32 s7, {word3};"
                         "buffer_load_b32 v10, v0, s[4:7], 0 idxen offset:4", range(64))[:10]
        self.assertEqual(load(12 << 16, 3, 0x00016fac), [1, 4, 7] + [0] * 7)
        self.assertEqual(load(4 << 16, 3, 0x00016fac), [0] * 10)
        self.assertEqual(load(4 << 16, 3, 0x10016fac), [1, 2, 3] + [0] * 7)
        self.assertEqual(load(1 << 30 | 8 << 16, 9, 0x30016fac), [*range(8, 16), 24, 0])

    def test_formatted_buffers(self):
        rgba8_uint = "s_mov_b32 s5, 0x40000; s_mov_b32 s7, 0x2efac; v_mov_b32 v2, 1"
        self.assertEqual(
            first_lane(f"{rgba8_uint}; buffer_load_format_xyz v[10:12], v2, s[4:7], 0 idxen"),
            [0x84, 0x85, 0x86, KEPT])
        self.assertEqual(
            first_lane(f"{rgba8_uint}; buffer_load_d16_format_xyz v[10:11], v2, s[4:7], 0 idxen"),
            [0x850084, 0xdddd0086, KEPT, KEPT])
        self.assertEqual(results("v_mov_b32 v1, 1.0; v_mov_b32 v2, 0; tbuffer_store_format_xy "
                                 "v[1:2], off, s[4:7], 0 format:[BUF_FMT_8_8_UNORM]", [-1])[0],
                         0xffff00ff)

    def test_image_store_and_load(self):
        # Eight texels of R32_UINT in one dimension.
        words = [DATA + 4096 >> 8, 20 << 20 | 3 << 30, 1, 8 << 28 | 0xfac, 0, 0, 0, 0]
        source = "".join(f"s_mov_b32 s{20 + n}, {word}; " for n, word in enumerate(words))
        image = "s[20:27] dmask:1 dim:SQ_RSRC_IMG_1D unorm"
        source += f"""image_store v1, v0, {image}; v_mov_b32 v10, 5
            image_atomic_add v10, v0, {image} glc; image_load v11, v0, {image}"""
        old, new = lanes(source, range(100, 164), outputs=2)
        self.assertEqual((old[:8], new[:9]), ([*range(100, 108)], [*range(105, 113), 0]))

    def test_scalar_loads(self):
        copy = f"{WAIT}; " + "; ".join(f"v_mov_b32 v{10 + n}, s{20 + n}" for n in range(4))
        self.assertEqual(first_lane("s_mov_b32 s24, 15; s_load_b128 s[20:23], s[0:1], s24 "
                                    f"offset:-4; {copy}"), PATTERN[2:6])
        self.assertEqual(first_lane(f"s_mov_b32 s6, 12; s_buffer_load_b128 s[20:23], s[4:7], 4;"
                                    f"{copy}"), PATTERN[1:3] + [0, 0])

    def test_two_lds_addresses(self):
        source = """v_lshlrev_b32 v10, 2, v0; ds_store_2addr_stride64_b32 v10, v0, v1 offset1:1
            ds_load_2addr_b32 v[10:11], v10 offset0:64 offset1:0; s_mov_b32 m0, 4
            ds_load_addtid_b32 v12 offset:4"""
        self.assertEqual(lanes(source, range(64, 128), outputs=3, lds=512),
                         [[*range(64, 128)], [*range(64)], [*range(2, 66)]])

    def test_lds_out_of_range_reads_zero(self):
        source = "v_mov_b32 v2, 1022; ds_store_b32 v2, v2; ds_load_b32 v10, v2"
        self.assertEqual(lanes(source, lds=1024, strict=False), [0] * 64)

    def test_scratch_layout(self):
        source = """scratch_store_b32 off, v0, off offset:8; s_waitcnt_vscnt null, 0
            s_getreg_b32 s20, hwreg(HW_REG_FLAT_SCR_LO); s_mov_b32 s21, 0
            global_load_addtid_b32 v10, s[20:21] offset:512"""
        self.assertEqual(lanes(source, scratch=16), [*range(64)])

    def test_faults(self):
        store = "v_mov_b32 v1, {}; v_mov_b32 v2, 0; global_{} v[1:2], v0, off"
        outcome = run(store.format(0x5000, "store_b32"), strict=False)
        self.assertEqual(outcome[:2], ("unmapped-address", (
            "write to unmapped address 0x5000: `global_store_b32 v[1:2], v0, off` at 0x100000c, "
            "wave 0 of workgroup (0, 0, 0), shader 0x1000000")))
        self.assertEqual(run(store.format(DATA + 0xffffe, "store_b32")).rule, "unmapped-address")
        self.assertEqual(run(store.format(READ_ONLY, "store_b32")).rule, "read-only-address")
        self.assertEqual(run(store.format(DATA + 2, "atomic_add_u32")).rule, "misaligned-atomic")
        self.assertIn("fetch from unmapped address 0x40",
                      run("s_mov_b64 s[2:3], 64; s_setpc_b64 s[2:3]").message)


# Names in memory and in LDS, the old value, the operands and the new value.
ATOMICS = [
    ("add_u32", "add_rtn_u32", 5, [-7], -2), ("sub_u32", "sub_rtn_u32", 5, [7], -2),
    ("min_i32", "min_rtn_i32", 5, [-7], -7), ("min_u32", "min_rtn_u32", 5, [-7], 5),
    ("max_i32", "max_rtn_i32", 5, [-7], 5), ("max_u32", "max_rtn_u32", 5, [-7], -7),
    ("and_b32", "and_rtn_b32", 12, [10], 8), ("or_b32", "or_rtn_b32", 12, [10], 14),
    ("xor_b32", "xor_rtn_b32", 12, [10], 6), ("swap_b32", "storexchg_rtn_b32", 12, [10], 10),
    ("inc_u32", "inc_rtn_u32", 5, [5], 0), ("dec_u32", "dec_rtn_u32", 0, [5], 5),
    ("cmpswap_b32", "cmpstore_rtn_b32", 5, [9, 5], 9),
    ("cmpswap_b32", "cmpstore_rtn_b32", 5, [5, 9], 5),
    ("cmpswap_f32", "cmpstore_rtn_f32", 0x80000000, [9, 0], 9),
    ("add_f32", "add_rtn_f32", 0x3f800000, [0x40000000], 0x40400000),
    ("min_f32", "min_rtn_f32", 0x7fc00000, [0xbf800000], 0xbf800000),
    ("max_f32", "max_rtn_f32", 0x80000000, [0], 0),
    ("add_f32", None, 1, [1], 0), (None, "add_rtn_f32", 1, [1], 2),
    ("csub_u32", None, 5, [7], 0), (None, "rsub_rtn_u32", 5, [7], 2),
    (None, "mskor_rtn_b32", 15, [6, 16], 25), (None, "wrap_rtn_b32", 5, [7, 3], 8),
    ("add_u64", "add_rtn_u64", 0xffffffff, [1], 1 << 32),
    ("max_i64", "max_rtn_i64", -1, [1 << 31], 1 << 31),
    ("cmpswap_b64", "cmpstore_rtn_b64", 5 << 32, [9 << 40, 5 << 32], 9 << 40),
    ("cmpswap_b64", "cmpstore_rtn_b64", 5 << 32, [9, 0], 5 << 32),
    (None, "min_rtn_f64", 0x3ff << 52, [0xbff << 52], 0xbff << 52),
]


def registers(first, count):
    return f"v[{first}:{first + count - 1}]"


class Atomics(unittest.TestCase):
    def check(self, space, name, old, operands, new):
        size = 2 if name.endswith("64") else 1
        words = [value >> 32 * n & 0xffffffff for value in [old, *operands] for n in range(size)]
        source = "".join(f"v_mov_b32 v{12 - size + n}, {word}; " for n, word in enumerate(words))
        cell, data = registers(12 - size, size), registers(12, size * len(operands))
        source += "v_lshlrev_b32 v2, 3, v0; "
        if space == "ds":
            data = ", ".join(registers(12 + n * size, size) for n in range(len(operands)))
            source += f"""ds_store_b{32 * size} v2, {cell}
                ds_{name} {registers(12, size)}, v2, {data}; ds_load_b{32 * size} {cell}, v2"""
        else:
            place = "v2, s[4:7], 0 offen offset:2048"
            source += f"""buffer_store_b{32 * size} {cell}, {place}
                buffer_atomic_{name} {data}, {place} glc
                buffer_load_b{32 * size} {cell}, {place}"""
        found = [row[63] for row in lanes(source, outputs=4, lds=512)][2 - size:2 + size]
        self.assertEqual(found, [value >> 32 * n & 0xffffffff for value in (new, old)
                                 for n in range(size)], name)

    def test_operations(self):
        for in_memory, in_lds, *values in ATOMICS:
            for space, name in ("buffer", in_memory), ("ds", in_lds):
                if name:
                    self.check(space, name, *values)

    def test_append(self):
        source = "v_mov_b32 v2, 8; ds_store_b32 v2, v2; s_mov_b32 m0, 4; ds_append v10 offset:8;"
        self.assertEqual(lanes(source + "ds_consume v11 offset:8", outputs=2, lds=512),
                         [[8] * 64, [72] * 64])

    def test_no_update_is_lost_between_threads(self):
        source = """v_mov_b32 v1, 0; v_mov_b32 v2, 1; global_atomic_add_u32 v1, v2, s[0:1]
            global_atomic_sub_u32 v1, v2, s[0:1] offset:4"""
        self.assertEqual(results(source, groups=4000, host_threads=4, strict=False)[:2],
                         [256000, 2**32 - 256000])


class Launch(unittest.TestCase):
    def test_ids_and_partial_groups(self):
        source = """v_mov_b32 v1, 0; v_mov_b32 v2, 1; global_atomic_add_u32 v1, v1, v2, s[0:1] glc
            s_waitcnt 0; v_lshlrev_b32 v1, 4, v1; v_mov_b32 v2, v0; v_mov_b32 v3, s8
            v_mov_b32 v4, s9; v_mov_b32 v5, s10; global_store_b128 v1, v[2:5], s[0:1] offset:16"""
        memory = results(source, groups=(2, 1, 2), threads=(5, 4, 3), last=(2, 0, 1), wave=32)
        self.assertEqual(
            sorted(tuple(memory[4 * n + 4:4 * n + 8]) for n in range(memory[0])),
            sorted((x % 5 | y << 10 | z % 3 << 20, x // 5, 0, z // 3)
                   for x in range(7) for y in range(4) for z in range(4)))

    def test_group_size_word(self):
        source = "v_lshlrev_b32 v0, 2, v0; v_mov_b32 v1, s11; global_store_b32 v0, v1, s[0:1]"
        self.assertEqual(results(source, threads=130)[:192:64], [0x80000003, 0x100043, 0x200083])

    def test_barrier_does_not_wait_for_an_ended_wave(self):
        source = f"""s_bitcmp1_b32 s11, 21; s_cbranch_scc0 1; s_endpgm; v_lshlrev_b32 v1, 2, v0
            ds_store_b32 v1, v0; {WAIT}; s_barrier; v_xor_b32 v2, 256, v1; ds_load_b32 v2, v2
            {WAIT}; global_store_b32 v1, v2, s[0:1]"""
        for strict in False, True:
            self.assertEqual(results(source, threads=192, lds=512, strict=strict)[:128],
                             [n ^ 64 for n in range(128)])

    def test_a_group_may_wait_for_a_later_one(self):
        source = """v_mov_b32 v1, 0; v_mov_b32 v2, 1; global_atomic_add_u32 v1, v2, s[0:1]
            spin: global_load_b32 v2, v1, s[0:1] glc; s_waitcnt 0; v_cmp_gt_u32 vcc, 6, v2
            s_cbranch_vccnz spin"""
        for strict in False, True:
            self.assertEqual(results(source, groups=6, threads=1, strict=strict,
                                     step_limit=10**7)[0], 6)

    def test_resident_groups_have_their_own_scratch(self):
        source = f"""scratch_store_b32 off, v1, off; s_sleep 1; scratch_load_b32 v10, off, off
            {WAIT}"""
        self.assertEqual(lanes(source, range(1024), scratch=4, scratch_waves=2), [*range(1024)])

    def test_step_limit(self):
        outcome = run("again: s_branch again", groups=1000, threads=256, step_limit=5000)
        self.assertEqual(outcome.rule, "step-limit")
        self.assertIn(f"limit of 5000 instructions: `s_branch 65535` at {CODE:#x}",
                      outcome.message.replace("-1", "65535"))
        self.assertEqual(run("s_nop 0; s_nop 0", step_limit=3).rule, "")

    def test_impossible_registers(self):
        for settings in ({"threads": (64, 17)}, {"lds": 66048}, {"threads": 1024, "vgprs": 256},
                         {"threads": 128, "scratch": 4, "scratch_waves": 1}):
            self.assertEqual(run("", **settings).rule, "bad-dispatch", settings)

    def test_vgprs_past_the_allocation(self):
        source = """v_mov_b32 v12, 7; v_add_nc_u32 v1, 1, v12; v_lshlrev_b32 v2, 2, v0
            global_store_b32 v2, v1, s[0:1]"""
        self.assertEqual(results(source, vgprs=8, strict=False)[:3], [1, 2, 3])


if __name__ == "__main__":
    unittest.main()
