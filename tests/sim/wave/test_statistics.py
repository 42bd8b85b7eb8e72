"""Instruction counts, and cycles worked by hand from the model in docs/simulator-waves.md."""

import unittest

from harness import Statistics, run

LOAD = "global_load_b32 v{}, v0, s[0:1]"
MANY_GROUPS = 640


def cycles(source, **settings):
    outcome = run(source, **{"wave": 32} | settings)
    assert not outcome.rule, outcome.message
    return outcome.statistics.cycles


class Model(unittest.TestCase):
    def test_counts(self):
        source = f"""s_mov_b32 s20, 2; s_load_b32 s21, s[0:1]; again: {LOAD.format(1)}
            ds_load_u8 v2, v0; s_waitcnt 0; s_delay_alu 0
            v_dual_mov_b32 v3, v1 :: v_dual_mov_b32 v4, v2; s_sub_u32 s20, s20, 1
            s_cbranch_scc0 again"""
        counts = run(source, wave=32, threads=40, groups=5, lds=512).statistics
        self.assertEqual(counts._replace(cycles=0), Statistics(30, 40, 30, 10, 30, 30, 70, 10, 0))

    def test_issue_and_dependencies(self):
        independent = "".join(f"v_mov_b32 v{n}, 0;" for n in range(1, 11))
        self.assertEqual(cycles(independent), 10 + 1)
        self.assertEqual(cycles(independent, wave=64), 20 + 1)
        self.assertEqual(cycles(independent, wave=64, threads=32), 10 + 1)
        self.assertEqual(cycles("v_add_f32 v1, v1, v1;" * 10), 9 * 5 + 1 + 1)
        self.assertEqual(cycles("v_rcp_f32 v1, v0; s_waitcnt_depctr 0xfff"), 10 + 1)
        self.assertEqual(cycles("v_mul_lo_u32 v1, v0, v0; v_add_f64 v[2:3], 1.0, 1.0"), 4 + 32 + 1)

    def test_loads_overlap_until_they_are_waited_for(self):
        first, second = LOAD.format(1), LOAD.format(2)
        self.assertEqual(cycles(f"{first}; {second}; s_waitcnt vmcnt(0)"), 321 + 1)
        self.assertEqual(cycles(f"{first}; s_waitcnt vmcnt(0); {second}; s_waitcnt vmcnt(0)"),
                         640 + 1)

    def test_occupancy_hides_latency(self):
        source = f"{LOAD.format(1)}; s_waitcnt vmcnt(0)"
        self.assertEqual(cycles(source, groups=MANY_GROUPS, vgprs=96), MANY_GROUPS * 321 // 64)
        self.assertEqual(cycles(source, groups=MANY_GROUPS, vgprs=192), MANY_GROUPS * 321 // 32)

    def test_a_busy_unit_is_the_limit(self):
        self.assertEqual(cycles("v_add_f32 v1, v1, v1;" * 10, groups=MANY_GROUPS),
                         MANY_GROUPS * 10 // 4)

    def test_the_schedule_does_not_matter(self):
        source = """v_readfirstlane_b32 s20, v0; again: s_sub_u32 s20, s20, 8; s_cbranch_scc0 again
            s_bitcmp1_b32 s11, 21; s_cbranch_scc1 done; s_barrier; done:"""
        found = {run(source, groups=200, threads=256, **settings).statistics
                 for settings in ({"strict": False}, {"seed": 1}, {"seed": 2, "host_threads": 3})}
        self.assertEqual(len(found), 1)


if __name__ == "__main__":
    unittest.main()
