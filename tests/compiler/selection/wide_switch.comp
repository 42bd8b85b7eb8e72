// Each case is compared when its turn comes, so 64 cases do not hold 64 lane masks.
// HAS: v_cmp_eq_u32
// HAS: buffer_store_b32
// HAS: v_cmp_eq_u32
// LACKS: v_writelane
#define CASE(n) case n: u[ID + n] = p; break;
#define FOUR(n) CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 3)
#define SIXTEEN(n) FOUR(n) FOUR(n + 4) FOUR(n + 8) FOUR(n + 12)
void main()
{
    switch (u[ID]) {
        SIXTEEN(0u) SIXTEEN(16u) SIXTEEN(32u) SIXTEEN(48u)
    }
}
