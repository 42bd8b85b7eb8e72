"""Each rule with a program that breaks it and the same program mended.

In a program, `<a|b>` is a in the broken one and b in the mended one.
"""

import re
import unittest

from harness import DX10_CLAMP, MEM_ORDERED, WGP_MODE, results, run

START = "v_mov_b32 v1, 0; v_mov_b32 v2, 1; "
LOAD = "global_load_b32 {}, v1, s[0:1]"
CU_MODE = DX10_CLAMP | MEM_ORDERED


def valu(count):
    return "v_mov_b32 v9, 0; " * count


def variant(source, mended):
    return START + re.sub(r"<(.*?)\|(.*?)>", lambda match: match[1 + mended], source, flags=re.S)


class Twins(unittest.TestCase):
    def check(self, rule, source, seeds=(1,), **settings):
        with self.subTest(source=source):
            found = {run(variant(source, False), seed=seed, **settings).rule for seed in seeds}
            self.assertEqual(found, {rule})
            self.accept(variant(source, True), seeds, **settings)

    def accept(self, source, seeds=(1,), **settings):
        for seed in seeds:
            self.assertEqual(run(START + source, seed=seed, **settings)[:2], ("", ""))


class Waits(Twins):
    def test_report(self):
        outcome = run(f"{START}{LOAD.format('v3')}; v_add_f32 v4, v2, v3")
        self.assertEqual(outcome[:2], ("missing-wait", (
            "v3 is read before a wait for `global_load_b32 v3, v1, s[0:1]` at 0x1000008: "
            "`v_add_f32_e32 v4, v2, v3` at 0x1000010, wave 0 of workgroup (0, 0, 0), "
            "shader 0x1000000")))

    def test_vector_loads_finish_in_order(self):
        loads = f"{LOAD.format('v3')}; {LOAD.format('v4')}"
        self.check("missing-wait", f"{loads}; s_waitcnt vmcnt(<2|1>); v_mov_b32 v5, v3")
        self.check("missing-wait", f"{loads}; s_waitcnt vmcnt(<1|0>); v_mov_b32 v4, 0")
        self.check("missing-wait", f"{loads}; s_waitcnt <lgkmcnt|vmcnt>(0); ds_store_b32 v1, v3",
                   lds=512)
        self.accept(f"{LOAD.format('v3')}; {LOAD.format('v3')}")
        self.accept(f"{LOAD.format('v3')}; {(LOAD.format('v4') + ';') * 63} v_mov_b32 v5, v3")

    def test_stores_are_not_counted_with_loads(self):
        self.check("missing-wait", f"{LOAD.format('v3')}; global_store_b32 v1, v2, s[0:1];"
                   "s_waitcnt vmcnt(<1|0>); v_mov_b32 v5, v3")

    def test_other_lanes_must_wait_too(self):
        self.check("missing-wait", f"s_mov_b64 exec, 1; {LOAD.format('v3')}; s_mov_b64 exec, 2;"
                   "<|s_waitcnt vmcnt(0);> v_mov_b32 v3, 0")

    def test_scalar_loads_finish_in_any_order(self):
        self.check("missing-wait", "s_load_b32 s20, s[0:1]; s_load_b32 s21, s[0:1];"
                   "s_waitcnt lgkmcnt(<1|0>); s_mov_b32 s22, s20")
        self.check("missing-wait", "ds_load_b32 v3, v1; s_load_b32 s20, s[0:1];"
                   "s_waitcnt lgkmcnt(<1|0>); v_mov_b32 v4, v3", lds=512)
        self.check("missing-wait", "s_sendmsg_rtn_b32 s20, sendmsg(MSG_RTN_GET_REALTIME);"
                   "<|s_waitcnt lgkmcnt(0);> v_mov_b32 v4, s20")

    def test_kinds_overtake_each_other(self):
        self.check("missing-wait", f"ds_load_b32 v3, v1; <|s_waitcnt lgkmcnt(0);>"
                   f"{LOAD.format('v3')}", lds=512)
        self.check("missing-wait", "v_mov_b32 v0, s0; flat_load_b32 v3, v[0:1];"
                   "s_waitcnt vmcnt(0) <|lgkmcnt(0)>; v_mov_b32 v4, v3")

    def test_samples_keep_their_place_only_with_mem_ordered(self):
        source = f"""{START}{LOAD.format('v3')}; s_mov_b64 exec, 0
            image_sample_lz v4, v1, s[20:27], s[28:31] dmask:1 dim:SQ_RSRC_IMG_1D
            s_waitcnt vmcnt(1); v_mov_b32 v5, v3"""
        self.assertEqual(run(source, flags=WGP_MODE).rule, "missing-wait")
        self.accept(source)


class Hazards(Twins):
    def test_transcendental_use(self):
        for fix in ("s_waitcnt_depctr 0xfff;", valu(1), "global_store_b32 v1, v2, s[0:1];"):
            self.check("hazard-transcendental",
                       f"v_rcp_f32 v3, v2; {valu(5)} <|{fix}> v_mov_b32 v4, v3", wave=32)
        self.check("hazard-transcendental", "v_rcp_f32 v3, v2; v_rcp_f32 v4, v2;"
                   "<s_waitcnt_depctr 0x1fff|v_rcp_f32 v5, v2>; v_mov_b32 v6, v3")

    def test_partial_forwarding(self):
        def source(first="", second=""):
            return (f"{valu(8)} v_mov_b32 v3, 0; {valu(1)} s_mov_b64 exec, 3; {valu(1)} {first}"
                    f"v_mov_b32 v4, 0; {valu(4)} {second} v_add_f32 v5, v3, v4")
        self.check("hazard-partial-forwarding", source(second="<|s_waitcnt_depctr 0xfff;>"))
        self.check("hazard-partial-forwarding", source(first=f"<|{valu(1)}>"))
        self.check("hazard-partial-forwarding", source(second=f"<|{valu(1)}>"))
        self.accept(source(), wave=32)

    def test_mask_write(self):
        select = "v_cndmask_b32 v3, 0, 1, s[20:21]"
        for reader in "s_mov_b32 s22, s21", "v_mov_b32 v4, s21":
            self.check("hazard-mask-write",
                       f"{select}; s_mov_b32 s21, 0; <|s_waitcnt_depctr 0xfffe;> {reader}")
        self.check("hazard-mask-write",
                   f"{select}; v_mov_b32 v4, <0|s0>; s_mov_b32 s21, 0; s_mov_b32 s22, s21")
        self.accept("v_cndmask_b32 v3, 0, 1, s20; s_mov_b32 s20, 0; s_mov_b32 s22, s20", wave=32)

    def test_cmpx_then_permlane(self):
        self.check("hazard-cmpx-permlane",
                   "v_cmpx_eq_u32 0, v1; <s_nop 0|v_nop>; v_permlane16_b32 v3, v2, 0, 0")

    def test_deallocation(self):
        self.check("hazard-dealloc", "<|s_nop 0;> s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)")
        self.check("hazard-dealloc", f"s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); <{valu(1)}|>")

    def test_wide_multiply(self):
        self.check("hazard-mad64", "v_mad_u64_u32 <v[2:3]|v[4:5]>, null, v1, v2, 0")
        self.check("hazard-mad64", "v_mad_u64_u32 <v[4:5]|v[5:6]>, null, v1, v2, v[4:5]")


class Allocations(Twins):
    def test_vgprs(self):
        self.check("vgpr-range", "v_lshlrev_b64 <v[7:8]|v[6:7]>, 1, 0", vgprs=8)
        self.check("vgpr-range", "s_mov_b32 m0, <6|5>; v_movrels_b32 v3, v2", vgprs=8)

    def test_lds(self):
        self.check("lds-range", "ds_load_b64 v[3:4], v1 offset:<1020|1016>", lds=1024)
        self.assertEqual(run(START + "ds_store_b8 v1, v2").rule, "lds-range")

    def test_scratch(self):
        self.check("scratch-range", "scratch_store_b32 off, v2, off offset:<16|12>", scratch=16)
        self.check("scratch-range", "scratch_load_u8 v2, v0, off offset:<1|0>", scratch=64)
        self.assertEqual(run("scratch_store_b32 off, v0, off").rule, "scratch-range")
        self.assertEqual(run("", scratch=1024, scratch_waves=17).rule, "unmapped-address")

    def test_prefetch_padding(self):
        self.assertEqual(run("", padding=248).rule, "prefetch-padding")
        self.assertEqual(run("", padding=252).rule, "")
        self.assertEqual(run("", padding=0, strict=False).rule, "")

    def test_garbage_follows_the_seed(self):
        source = START + """ds_load_b32 v3, v1; v_mov_b32 v4, s40; s_waitcnt 0
            global_store_b96 v1, v[3:5], s[0:1]"""
        first, again, other = (results(source, lds=512, seed=seed)[:3] for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertEqual(len({0, *first, *other}), 7)

    def test_interleaving_follows_the_seed(self):
        source = START + """global_atomic_add_u32 v3, v1, v2, s[0:1] glc; s_waitcnt 0
            v_lshl_add_u32 v4, s8, 2, 4; global_store_b32 v4, v3, s[0:1]"""
        first, again, other = (results(source, groups=16, threads=1, seed=seed)[1:17]
                               for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)
        self.assertEqual(sorted(other), [*range(16)])


class Encodings(Twins):
    """These stop the device in every mode. LLVM refuses to assemble most, so they are words."""

    def test_illegal(self):
        for broken, mended in [
            ("0xd6130003, 0x00080200", "v_fma_f32 v3, s0, s1, s1"),  # s0, s1, s2
            ("0xd73c0003, 0x00000404", "v_lshlrev_b64 v[3:4], 4, s[2:3]"),  # s4, s[2:3]
            ("0xbe950100", "s_mov_b64 s[20:21], s[0:1]"),  # s[21:22]
            ("0xf4080580, 0xf8000000", "s_load_b128 s[20:23], s[0:1]"),  # s[22:25]
            ("0xd5250003, 0x20020501", "v_add_nc_u32_e64 v3, v1, v2"),  # -v1
            ("0xca100101, 0x03040105", "v_dual_mov_b32 v3, v1 :: v_dual_mov_b32 v4, v6"),  # v5
            ("0xbf9f0000", "s_nop 0"),  # s_code_end
        ]:
            self.check("illegal-instruction", f"<.long {broken}|{mended}>", wave=32, strict=False)
        self.assertIn("needs wave32", run(".long 0xca100101, 0x03040106").message)

    def test_unknown_and_unsupported(self):
        self.assertIn("0xffffffff at 0x1000004 starts no instruction",
                      run("s_nop 0; .long -1").message)
        outcome = run("s_trap 2")
        self.assertEqual(outcome.rule, "unsupported-instruction")
        self.assertIn("`s_trap 2` at 0x1000000", outcome.message)
        self.accept("s_branch 1; .long -1")


SEEDS = range(1, 6)
WAIT_STORES = "s_waitcnt_vscnt null, 0;"
OWN_AND_OTHER = "v_lshlrev_b32 v3, 2, v0; v_xor_b32 v4, 256, v3;"


def across_barrier(release=WAIT_STORES, acquire="", bits="", warm=True):
    """Two waves exchange values; if `warm`, each has first read what the other will write."""
    warming = "global_load_b32 v5, v4, s[0:1]; s_waitcnt 0; s_barrier;" * warm
    return f"""{OWN_AND_OTHER} {warming} global_store_b32 v3, v0, s[0:1]; {release} s_barrier
        {acquire} global_load_b32 v5, v4, s[0:1] {bits}"""


def through_flag(release=WAIT_STORES, acquire="", load=f"{LOAD.format('v5')}"):
    """Group 1 reads a value, lets group 0 change it, waits for its flag and reads it again."""
    def spin(offset):
        return f"""spin{offset}: global_load_b32 v3, v1, s[0:1] offset:{offset} glc; s_waitcnt 0
            v_cmp_eq_u32 vcc, 0, v3; s_cbranch_vccnz spin{offset}"""
    return f"""s_cmp_eq_u32 s8, 1; s_cbranch_scc1 reader; {spin(256)}
        global_store_b32 v1, v2, s[0:1]; {release} global_atomic_add_u32 v1, v2, s[0:1] offset:512
        s_endpgm; reader: {LOAD.format('v5')}; s_load_b32 s20, s[0:1]; s_waitcnt 0
        global_store_b32 v1, v2, s[0:1] offset:256; {spin(512)}; {acquire} {load}"""


class Visibility(Twins):
    def test_lds_across_a_barrier(self):
        wait = "<|s_waitcnt lgkmcnt(0);> s_barrier"
        self.check("pending-lds", f"{OWN_AND_OTHER} ds_store_b32 v3, v0; {wait};"
                   "ds_load_b32 v5, v4", SEEDS, threads=128, lds=512)
        self.check("pending-lds", f"{OWN_AND_OTHER} ds_load_b32 v5, v4; {wait};"
                   "ds_store_b32 v3, v0", SEEDS, threads=128, lds=512)
        self.accept(f"{OWN_AND_OTHER} ds_store_b32 v3, v0; s_barrier; ds_load_b32 v5, v3",
                    threads=128, lds=512)

    def test_store_across_a_barrier(self):
        release = f"<|{WAIT_STORES}>"
        self.check("pending-store", across_barrier(release, bits="glc"), SEEDS, threads=128)
        self.check("pending-store", across_barrier(release, "buffer_gl0_inv;"), SEEDS, threads=128)

    def test_l0_across_a_barrier(self):
        self.check("stale-read", across_barrier(bits="<|glc>"), SEEDS, threads=128)
        self.check("stale-read", across_barrier(acquire="<|buffer_gl0_inv;>"), SEEDS, threads=128)
        self.accept(across_barrier(warm=False), SEEDS, threads=128)

    def test_cu_mode_needs_neither(self):
        self.accept(across_barrier(), SEEDS, threads=128, flags=CU_MODE)
        self.accept(across_barrier("", bits="glc"), SEEDS, threads=128, flags=CU_MODE)

    def test_caches_between_groups(self):
        for source in (through_flag(load=LOAD.format("v5") + " <|glc>"),
                       through_flag(acquire="<|buffer_gl1_inv;> buffer_gl0_inv;"),
                       through_flag(acquire="buffer_gl1_inv; <|buffer_gl0_inv;>"),
                       through_flag(load="s_load_b32 s20, s[0:1] <|glc>"),
                       through_flag(acquire="<|s_dcache_inv;>", load="s_load_b32 s20, s[0:1]")):
            self.check("stale-read", source, SEEDS, groups=2)

    def test_store_before_a_flag(self):
        source = through_flag(f"<|{WAIT_STORES}>", load=LOAD.format("v5") + " glc")
        self.check("pending-store", source, SEEDS, groups=2)

    def test_scalar_load_of_an_own_store(self):
        store, load = "global_store_b32 v1, v2, s[0:1];", "s_load_b32 s20, s[0:1]"
        self.check("pending-store", f"{store} <|{WAIT_STORES}> {load}")
        self.check("stale-read",
                   f"{load}; s_waitcnt 0; {store} {WAIT_STORES} <|s_dcache_inv;> {load}")

    def test_polling_through_the_cache(self):
        self.check("stale-read", f"""s_cmp_eq_u32 s8, 0; s_cbranch_scc1 spin; s_mov_b32 s20, 50000
            delay: s_sub_u32 s20, s20, 1; s_cbranch_scc0 delay; global_store_b32 v1, v2, s[0:1]
            s_endpgm; spin: {LOAD.format('v3')} <|glc>; s_waitcnt 0; v_cmp_eq_u32 vcc, 0, v3
            s_cbranch_vccnz spin""", SEEDS, groups=2, step_limit=10**8)

    def test_races_of_the_application_are_not_reported(self):
        for bits in "", "glc":
            self.accept(f"""{LOAD.format('v3')} {bits}; s_waitcnt 0; v_add_nc_u32 v3, 1, v3
                global_store_b32 v1, v3, s[0:1]; ds_store_b32 v1, v3; ds_load_b32 v4, v1
                {LOAD.format('v3')} {bits}""", SEEDS, groups=8, threads=256, lds=512)
        self.accept(across_barrier(release=""), SEEDS, threads=128)
        self.accept(through_flag(release=""), SEEDS, groups=2)


if __name__ == "__main__":
    unittest.main()
