"""Instructions that move data between lanes. Lane n starts with 100 + n in v1."""

import unittest

from harness import lanes

KEPT = 0xdddddddd
ODD_LANES = "s_mov_b32 exec_lo, 0xaaaaaaaa; s_mov_b32 exec_hi, 0xaaaaaaaa"


class Lanes(unittest.TestCase):
    def check(self, source, rule, waves=(32, 64)):
        """`rule` gives a lane's source lane, or KEPT, or None for zero."""
        for wave in waves:
            with self.subTest(source=source, wave=wave):
                sources = map(rule, range(wave))
                self.assertEqual(lanes(source, range(100, 100 + wave), wave=wave),
                                 [0 if n is None else n if n == KEPT else 100 + n for n in sources])

    def test_dpp16_patterns(self):
        patterns = {
            "quad_perm:[3,3,0,1]": lambda n: n - n % 4 + [3, 3, 0, 1][n % 4],
            "row_shl:3": lambda n: n + 3 if n % 16 < 13 else KEPT,
            "row_shr:2 bound_ctrl:1": lambda n: n - 2 if n % 16 >= 2 else None,
            "row_ror:1": lambda n: n - 1 if n % 16 else n + 15,
            "row_mirror": lambda n: n - n % 16 + 15 - n % 16,
            "row_half_mirror": lambda n: n - n % 8 + 7 - n % 8,
            "row_share:5": lambda n: n - n % 16 + 5,
            "row_xmask:9 row_mask:0x6 bank_mask:0x3":
                lambda n: n ^ 9 if 16 <= n < 48 and n % 16 < 8 else KEPT,
        }
        for pattern, rule in patterns.items():
            self.check(f"v_mov_b32 v10, v1 {pattern}", rule)

    def test_dpp_from_inactive_lanes(self):
        move = f"{ODD_LANES}; v_mov_b32 v10, v1"
        self.check(f"{move} row_xmask:1", lambda n: KEPT)
        self.check(f"{move} row_xmask:1 bound_ctrl:1", lambda n: None if n % 2 else KEPT)
        self.check(f"{move} row_xmask:1 fi:1", lambda n: n - 1 if n % 2 else KEPT)
        self.check(f"{move} dpp8:[0,3,0,2,0,7,0,1]",
                   lambda n: {1: n + 2, 3: None, 5: n + 2, 7: n - 6}.get(n % 8, KEPT))

    def test_dpp_feeds_an_operation(self):
        self.check("v_mov_b32 v10, v1; v_min_u32 v10, v10, v10 row_shr:1",
                   lambda n: n - 1 if n % 16 else n)
        self.check("v_cmp_eq_u32 vcc, v1, v1 row_shr:1 bank_mask:0x1 bound_ctrl:1;"
                   "v_cndmask_b32 v10, v1, v10, vcc", lambda n: n, waves=[64])

    def test_permlane(self):
        selects = "s_mov_b32 s20, 0x87654321; s_mov_b32 s21, 0x0fedcba9"
        self.check(f"{selects}; v_permlane16_b32 v10, v1, s20, s21",
                   lambda n: n - n % 16 + (n + 1) % 16)
        self.check("v_permlanex16_b32 v10, v1, -1, -1", lambda n: n ^ 16 | 15)
        self.check(f"{ODD_LANES}; v_permlane16_b32 v10, v1, 0, 0", lambda n: KEPT)
        self.check(f"{ODD_LANES}; v_permlane16_b32 v10, v1, 0, 0 op_sel:[1,0]",
                   lambda n: n - n % 16 if n % 2 else KEPT)
        self.check("v_permlane64_b32 v10, v1", lambda n: n ^ 32, waves=[64])
        self.check("v_permlane64_b32 v10, v1", lambda n: KEPT, waves=[32])

    def test_swizzle(self):
        self.check("ds_swizzle_b32 v10, v1 offset:swizzle(SWAP,16)", lambda n: n ^ 16)
        self.check("ds_swizzle_b32 v10, v1 offset:swizzle(BROADCAST,8,3)", lambda n: n & ~7 | 3)
        self.check("ds_swizzle_b32 v10, v1 offset:swizzle(QUAD_PERM,1,0,3,2)", lambda n: n ^ 1)
        self.check("ds_swizzle_b32 v10, v1 offset:0xc420", lambda n: n & 32 | (n - 1) % 32)
        self.check("ds_swizzle_b32 v10, v1 offset:0xe000",
                   lambda n: n & 32 | int(f"{n % 32:05b}"[::-1], 2))

    def test_permutes_stay_in_their_half(self):
        address = "v_lshlrev_b32 v2, 2, v0"
        self.check(f"{address}; ds_bpermute_b32 v10, v2, v1 offset:12",
                   lambda n: n & 32 | (n + 3) % 32)
        self.check(f"{address}; {ODD_LANES}; ds_bpermute_b32 v10, v2, v1 offset:4",
                   lambda n: None if n % 2 else KEPT)
        self.check(f"{address}; ds_permute_b32 v10, v2, v1 offset:12",
                   lambda n: n & 32 | (n - 3) % 32)

    def test_single_lanes(self):
        self.check(f"{ODD_LANES}; v_readfirstlane_b32 s20, v1; v_mov_b32 v10, s20",
                   lambda n: 1 if n % 2 else KEPT)
        move = "s_mov_b64 exec, 0; v_readlane_b32 s20, v1, 37; v_writelane_b32 v10, s20, 2"
        self.check(move, lambda n: 37 if n == 2 else KEPT, waves=[64])
        self.check(move, lambda n: 5 if n == 2 else KEPT, waves=[32])

    def test_a_literal_selects_a_lane(self):
        read_lane_67_of_v1 = ".long 0xd7600014, 0x0001ff01, 67"
        self.check(f"{read_lane_67_of_v1}; v_mov_b32 v10, s20", lambda n: 3)

    def test_masked_count(self):
        self.check("v_mbcnt_lo_u32_b32 v10, 0x55555555, 0; v_mbcnt_hi_u32_b32 v10, 0x55555555, v10;"
                   "v_add_nc_u32 v10, 100, v10", lambda n: (n + 1) // 2)


if __name__ == "__main__":
    unittest.main()
