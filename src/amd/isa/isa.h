/* The instruction set as data: what operations exist, what operands they take, and how one
 * instruction turns into machine words and text. What an operation computes is not here, so that
 * the compiler and the simulator each say it for themselves. */
#ifndef ISA_H
#define ISA_H

#include "amd/common/gpu.h"
#include "amd/isa/isa_ops.h" /* enum isa_op: ISA_V_ADD_F32..., from instructions.txt */

#define ISA_MAX_DWORDS 5
#define ISA_TEXT_BYTES 320

typedef enum isa_encoding {
    ISA_ENC_SOP1,
    ISA_ENC_SOP2,
    ISA_ENC_SOPK,
    ISA_ENC_SOPC,
    ISA_ENC_SOPP,
    ISA_ENC_SMEM,
    ISA_ENC_VOP1,
    ISA_ENC_VOP2,
    ISA_ENC_VOPC,
    ISA_ENC_VOP3, /* with two results it is the manual's VOP3SD */
    ISA_ENC_VOP3P,
    ISA_ENC_VOPD,
    ISA_ENC_VINTERP,
    ISA_ENC_LDSDIR,
    ISA_ENC_DS,
    ISA_ENC_MUBUF,
    ISA_ENC_MTBUF,
    ISA_ENC_MIMG,
    ISA_ENC_FLAT,
    ISA_ENC_GLOBAL,
    ISA_ENC_SCRATCH,
    ISA_ENC_EXP,
    ISA_ENC_COUNT
} isa_encoding;

/* ---- Operand codes, GFX11's on every chip. SGPR n is n; a tuple is its first register. ---- */

enum {
    ISA_VCC = 106,
    ISA_VCC_HI = 107,
    ISA_TTMP0 = 108,
    ISA_NULL = 124, /* reads zero, discards writes; also "no register" in an optional operand */
    ISA_M0 = 125,
    ISA_EXEC = 126,
    ISA_EXEC_HI = 127,
    ISA_INT_ZERO = 128,      /* up to 192, which is 64 */
    ISA_INT_MINUS_ONE = 193, /* up to 208, which is -16 */
    ISA_INT_LAST = 208,
    ISA_SHARED_BASE = 235,
    ISA_SHARED_LIMIT = 236,
    ISA_PRIVATE_BASE = 237,
    ISA_PRIVATE_LIMIT = 238,
    ISA_FLOAT_HALF = 240, /* then -0.5, 1, -1, 2, -2, 4, -4 */
    ISA_FLOAT_ONE = 242,
    ISA_FLOAT_INVERSE_TWO_PI = 248,
    ISA_SCC = 253,
    ISA_LITERAL = 255,
    ISA_VGPR0 = 256,
};

static inline bool isa_is_vgpr(unsigned code)
{
    return code >= ISA_VGPR0;
}

/* An SGPR, vcc, a trap temporary, null, m0 or exec. */
static inline bool isa_is_scalar_register(unsigned code)
{
    return code <= ISA_EXEC_HI;
}

static inline bool isa_is_inline_constant(unsigned code)
{
    return (code >= ISA_INT_ZERO && code <= ISA_INT_LAST) ||
           (code >= ISA_FLOAT_HALF && code <= ISA_FLOAT_INVERSE_TWO_PI);
}

/* ---- Operations ---- */

typedef enum isa_type {
    ISA_TYPE_NONE, /* an empty slot */
    ISA_TYPE_B16,
    ISA_TYPE_F16,
    ISA_TYPE_BF16,
    ISA_TYPE_B32,
    ISA_TYPE_F32,
    ISA_TYPE_B64,
    ISA_TYPE_F64,
    ISA_TYPE_PACKED_B16,
    ISA_TYPE_PACKED_F16,
    ISA_TYPE_PACKED_BF16,
    ISA_TYPE_LANE_MASK,   /* two SGPRs in wave64, one in wave32 */
    ISA_TYPE_ACCUMULATOR, /* of WMMA: four VGPRs in wave64, eight in wave32 */
    ISA_TYPE_DWORDS,      /* addresses, descriptors and data in memory */
    ISA_TYPE_VARIABLE,    /* the instruction's fields decide the size: see isa_src_dwords */
} isa_type;

static inline bool isa_is_16bit(isa_type type)
{
    return type >= ISA_TYPE_B16 && type <= ISA_TYPE_BF16;
}

typedef enum isa_kind {
    ISA_KIND_VGPR = 1 << 0,
    ISA_KIND_SGPR = 1 << 1,
    ISA_KIND_INLINE = 1 << 2,
    ISA_KIND_LITERAL = 1 << 3,
} isa_kind;

typedef struct isa_operand_info {
    uint8_t type;   /* isa_type */
    uint8_t dwords; /* in wave64 */
    uint8_t kinds;  /* of isa_kind, in the longest encoding */
} isa_operand_info;

/* isa_flag: properties of an operation. They need 64 bits, so they cannot be an enumeration. */
#define ISA_FLAG(bit) (UINT64_C(1) << (bit))
#define ISA_VOP3 ISA_FLAG(0)   /* can be encoded as VOP3 */
#define ISA_DPP ISA_FLAG(1)    /* takes DPP16 or DPP8; outside VOP1 and VOP2, see AMD_LONG_DPP */
#define ISA_DUAL_X ISA_FLAG(2) /* can be the first half of a VOPD */
#define ISA_DUAL_Y ISA_FLAG(3)
#define ISA_COMMUTATIVE ISA_FLAG(4)   /* in the first two sources */
#define ISA_TIED ISA_FLAG(5)          /* the last source is dst[0] */
#define ISA_KEEPS_DST ISA_FLAG(6)     /* some bits or lanes of dst[0] may keep their old value */
#define ISA_EARLY_CLOBBER ISA_FLAG(7) /* dst[0] must not overlap a source */
#define ISA_SWAP ISA_FLAG(8)          /* reads and writes both dst[0] and src[0] */
#define ISA_READS_SCC ISA_FLAG(9)
#define ISA_WRITES_SCC ISA_FLAG(10)
#define ISA_READS_VCC ISA_FLAG(11) /* in every encoding; lane masks are otherwise operands */
#define ISA_READS_EXEC ISA_FLAG(12)
#define ISA_WRITES_EXEC ISA_FLAG(13)
#define ISA_READS_M0 ISA_FLAG(14)
#define ISA_TRANSCENDENTAL ISA_FLAG(15)
#define ISA_DOUBLE ISA_FLAG(16)
#define ISA_LOAD ISA_FLAG(17)
#define ISA_STORE ISA_FLAG(18)
#define ISA_ATOMIC ISA_FLAG(19) /* outside DS, dst[0] is written only with glc */
#define ISA_SAMPLE ISA_FLAG(20) /* takes a sampler */
#define ISA_GATHER ISA_FLAG(21) /* returns four values of the one channel in dmask */
#define ISA_BRANCH ISA_FLAG(22) /* to `offset` dwords past the next instruction */
#define ISA_JUMP ISA_FLAG(23)   /* to the address in src[0] */
#define ISA_WAIT ISA_FLAG(24)
#define ISA_CLAMP ISA_FLAG(25)
#define ISA_OMOD ISA_FLAG(26)
#define ISA_OPSEL ISA_FLAG(27) /* LLVM 19 can spell op_sel for it */
/* Has 16-bit operands. With AMD_TRUE16 each is either half of a VGPR by `opsel`, and VOP1, VOP2 and
 * VOPC reach only v0 to v127. LLVM 19 can spell a high half only with ISA_OPSEL or
 * ISA_NAMES_HALVES. */
#define ISA_TRUE16 ISA_FLAG(28)
#define ISA_NAMES_HALVES ISA_FLAG(29) /* spelled v0.l and v0.h, and in VOP1 alone */
#define ISA_NO_SYNTAX ISA_FLAG(30)    /* unknown to LLVM 19 */
#define ISA_MIXED ISA_FLAG(31)        /* opsel_hi makes a source f16, and neg_hi is its abs */
#define ISA_SIGN_BY_NEG ISA_FLAG(32)  /* neg says that a source's elements are signed */
#define ISA_TWO_OFFSETS ISA_FLAG(33)
#define ISA_GDS_ONLY ISA_FLAG(34)
#define ISA_IMMEDIATE ISA_FLAG(35)      /* SOPP or SOP1 that uses `offset` */
#define ISA_SDWA ISA_FLAG(36)           /* with AMD_SDWA, in VOP1, VOP2 or VOPC */
#define ISA_COMPARES_DATA1 ISA_FLAG(37) /* and stores data0, whichever order the machine has */

/* What an image instruction takes besides coordinates. The address lists, in this order: offset,
 * bias, compare, gradients, coordinates, then the level or its clamp. */
typedef enum isa_image_argument {
    ISA_IMAGE_OFFSET = 1 << 0,
    ISA_IMAGE_BIAS = 1 << 1,
    ISA_IMAGE_COMPARE = 1 << 2,
    ISA_IMAGE_GRADIENTS = 1 << 3,
    ISA_IMAGE_GRADIENTS16 = 1 << 4, /* with ISA_IMAGE_GRADIENTS */
    ISA_IMAGE_LOD = 1 << 5,
    ISA_IMAGE_LOD_CLAMP = 1 << 6,
    ISA_IMAGE_LOD_ZERO = 1 << 7, /* takes no register */
} isa_image_argument;

typedef struct isa_op_info {
    const char *name;
    uint64_t flags;
    uint16_t swapped; /* the same with its first two sources exchanged, or ISA_OP_INVALID */
    uint8_t encoding; /* the shortest */
    uint8_t dst_count, src_count;
    uint8_t modifier_sources; /* bit n: source n takes neg and abs (VOP3SD has no abs) */
    uint8_t image_arguments;  /* of isa_image_argument */
    isa_operand_info dst[2], src[4];
} isa_op_info;

extern const isa_op_info isa_op_infos[ISA_OP_COUNT];

/* LLVM's name for the operation on a generation; NULL if the generation lacks it. */
const char *isa_name(amd_generation generation, isa_op op);

static inline bool isa_has(amd_generation generation, isa_op op)
{
    return isa_name(generation, op) != NULL;
}

/* ---- Instructions ---- */

typedef enum isa_dpp { ISA_DPP_NONE, ISA_DPP16, ISA_DPP8 } isa_dpp;

/* Values of dpp_control for DPP16. Under 0x100 it is a quad permutation, two bits a lane. */
enum {
    ISA_DPP_ROW_SHIFT_LEFT = 0x100, /* plus 1 to 15, like the next two */
    ISA_DPP_ROW_SHIFT_RIGHT = 0x110,
    ISA_DPP_ROW_ROTATE_RIGHT = 0x120,
    ISA_DPP_ROW_MIRROR = 0x140,
    ISA_DPP_ROW_HALF_MIRROR = 0x141,
    ISA_DPP_ROW_SHARE = 0x150, /* plus 0 to 15, like the next */
    ISA_DPP_ROW_XOR = 0x160,
};

typedef enum isa_dim {
    ISA_DIM_1D,
    ISA_DIM_2D,
    ISA_DIM_3D,
    ISA_DIM_CUBE,
    ISA_DIM_1D_ARRAY,
    ISA_DIM_2D_ARRAY,
    ISA_DIM_2D_MSAA,
    ISA_DIM_2D_MSAA_ARRAY,
} isa_dim;

/* SDWA: the part of a register that an operand is. */
typedef enum isa_select {
    ISA_SELECT_BYTE0, /* to 3 */
    ISA_SELECT_WORD0 = 4,
    ISA_SELECT_WORD1,
    ISA_SELECT_DWORD,
} isa_select;

/* SDWA: what the rest of the destination gets. */
typedef enum isa_unused { ISA_UNUSED_ZERO, ISA_UNUSED_SIGN, ISA_UNUSED_PRESERVE } isa_unused;

#define ISA_OPSEL_DST 8

/* One instruction. Operands are in the order of isa_op_info, which is LLVM's for arithmetic:
 *
 *   VOP2, VOPC    vcc is spelled out: dst[0] of a compare, dst[1] and src[2] of a carry, src[2] of
 *                 v_cndmask. v_cmpx has dst[0] = ISA_EXEC, v_div_fmas has src[3] = ISA_VCC.
 *                 Every multiply-add is src[0] * src[1] + src[2]: v_fmamk has ISA_LITERAL in
 *                 src[1], v_fmaak in src[2], and v_fmac has src[2] = dst[0].
 *   SOPK, SOPP    the 16-bit immediate is `offset`, which the decoder sign-extends for branches
 *                 and _i32 operations. So is the message of s_sendmsg_rtn.
 *
 *                 src[0]       src[1]     src[2]      src[3]
 *   SMEM          base         offset?
 *   DS            address      data0      data1
 *   MUBUF, MTBUF  address      data       resource    offset?     address: index, then offset
 *   MIMG          address      data       resource    sampler
 *   FLAT          address      data
 *   GLOBAL        address      data       base?                   with a base, a 32-bit address
 *   SCRATCH       address?     data       base?                   both: see AMD_SCRATCH_SUMS
 *   EXP           x            y          z           w
 *
 * An operand marked ? is ISA_NULL when absent. A buffer or image atomic has dst[0] = src[1].
 * The encoder ignores operands that the encoding implies or that the operation lacks; the decoder
 * fills in the former and sets the latter to ISA_NULL. */
typedef struct isa_inst {
    uint16_t op;      /* isa_op */
    uint8_t encoding; /* isa_encoding */
    uint8_t dpp;      /* isa_dpp; applies to src[0] */
    uint16_t dst[2], src[4];
    uint32_t literal;
    int32_t offset; /* bytes of a memory access, or the immediate */

    /* Bit n is for source n. */
    uint8_t neg, abs;
    uint8_t opsel;            /* also ISA_OPSEL_DST; for v_permlane16, fi and bound_ctrl */
    uint8_t opsel_hi, neg_hi; /* VOP3P; without ISA_MIXED the usual opsel_hi is 7 */
    uint8_t omod;             /* 1, 2, 3: times 2, 4, 0.5 */
    bool clamp;
    uint8_t wait; /* wait_exp of VINTERP, wait_va_vdst of LDSDIR */

    uint32_t dpp_control; /* for DPP8, three bits a lane */
    uint8_t row_mask, bank_mask;
    bool bound_control, fetch_inactive;

    /* With `sdwa`, a short encoding also takes neg, abs, clamp, omod, scalars and inline constants
     * in both sources, and any result for a compare; but no literal. */
    bool sdwa;
    uint8_t dst_select, src_select[2]; /* isa_select */
    uint8_t dst_unused;                /* isa_unused */
    uint8_t sign_extend;               /* bit n is for source n, if it is an integer */

    bool glc, slc, dlc, tfe;
    bool offen, idxen; /* buffers */
    uint8_t format;    /* MTBUF */
    bool gds;
    uint8_t offset1; /* with ISA_TWO_OFFSETS, where both count elements, not bytes */

    uint8_t dim;   /* isa_dim */
    uint8_t dmask; /* also the enabled sources of EXP */
    bool unorm, r128, a16, d16, lwe;
    /* The dwords that name scattered addresses, four each: up to 1 with AMD_PARTIAL_NSA, else 3.
     * src[0] is then the first address alone, and nsa_addresses are the next. The last that fits
     * starts a run of all that remain. isa_image_address hides the difference. */
    uint8_t nsa;
    uint8_t target; /* EXP */
    bool done, row;
    uint16_t nsa_addresses[12];
    uint8_t attribute, channel; /* LDSDIR */

    /* VOPD: the fields above are half X, and this is half Y. They share `literal`. */
    struct {
        uint16_t op, dst, src[3];
    } y;
} isa_inst;

/* The registers that an operand of this instruction spans; 0 if it is absent or not written. */
unsigned isa_dst_dwords(const isa_inst *inst, unsigned slot, unsigned wave_size);
unsigned isa_src_dwords(const isa_inst *inst, unsigned slot, unsigned wave_size);

/* How many dwords the address of an image instruction has, and the VGPR that holds one. */
unsigned isa_image_address_dwords(const isa_inst *inst);
unsigned isa_image_address(const isa_inst *inst, unsigned dword);

/* Half Y of a VOPD as an instruction of its own. */
isa_inst isa_dual_y(const isa_inst *inst);

/* The shortest encoding that holds the instruction's operands and modifiers. */
isa_encoding isa_shortest_encoding(const isa_inst *inst);

/* Returns the number of dwords. The instruction must be legal in its `encoding`. */
unsigned isa_encode(amd_generation generation, const isa_inst *inst,
                    uint32_t words[ISA_MAX_DWORDS]);

/* Returns the number of dwords, or 0 for an unknown opcode, a reserved bit or operand code, or an
 * instruction that needs more than `word_count`. */
unsigned isa_decode(amd_generation generation, const uint32_t *words, size_t word_count,
                    isa_inst *inst);

/* Writes one line, without its end, that LLVM 19 assembles to what isa_encode gives. A branch
 * names `label`, unless that is NULL. What LLVM cannot spell (see ISA_TRUE16; a literal that
 * equals an inline constant) is a .long directive, with the instruction as its comment. */
void isa_print(amd_generation generation, const isa_inst *inst, unsigned wave_size,
               const char *label, char text[ISA_TEXT_BYTES]);

/* ---- Inline constants ---- */

/* The operand code that gives a source of this type exactly `bits`, or else ISA_LITERAL. */
unsigned isa_inline_constant(isa_type type, uint64_t bits);

/* The inverse, for a code that isa_is_inline_constant accepts. */
uint64_t isa_inline_bits(isa_type type, unsigned code);

/* ---- The immediates of waits ---- */

/* s_waitcnt: how many operations may stay outstanding. The maximum does not wait. */
typedef struct isa_waitcnt {
    uint8_t vm, lgkm, exp;
} isa_waitcnt;

enum { ISA_MAX_VMCNT = 63, ISA_MAX_VSCNT = 63, ISA_MAX_LGKMCNT = 63, ISA_MAX_EXPCNT = 7 };

uint16_t isa_pack_waitcnt(amd_generation generation, isa_waitcnt counts);
isa_waitcnt isa_unpack_waitcnt(amd_generation generation, uint16_t immediate);

/* s_waitcnt_depctr: the mask of each counter. All ones does not wait. */
enum {
    ISA_DEPCTR_SA_SDST = 0x0001,
    ISA_DEPCTR_VA_VCC = 0x0002,
    ISA_DEPCTR_VM_VSRC = 0x001c,
    ISA_DEPCTR_HOLD_CNT = 0x0080,
    ISA_DEPCTR_VA_SSRC = 0x0100,
    ISA_DEPCTR_VA_SDST = 0x0e00,
    ISA_DEPCTR_VA_VDST = 0xf000,
};

/* The immediate that waits until the given counters are zero. */
static inline uint16_t isa_depctr_drain(unsigned counters)
{
    return (uint16_t)~counters;
}

static inline unsigned isa_depctr_count(uint16_t immediate, unsigned counter)
{
    return (immediate & counter) >> lowest_bit(counter);
}

/* s_delay_alu: what an instruction depends on. */
enum {
    ISA_DELAY_NONE = 0,
    ISA_DELAY_VALU_1 = 1,           /* up to 4 vector instructions back */
    ISA_DELAY_TRANSCENDENTAL_1 = 5, /* up to 3 back */
    ISA_DELAY_FMA_ACCUMULATOR = 8,
    ISA_DELAY_SALU_1 = 9, /* up to 3 cycles */
};

/* `first` is for the next instruction and `second` for the one `skip` (0 to 5) after that. */
static inline uint16_t isa_pack_delay(unsigned first, unsigned skip, unsigned second)
{
    return (uint16_t)(first | skip << 4 | second << 7);
}

enum { ISA_MESSAGE_DEALLOC_VGPRS = 3, ISA_MESSAGE_GET_REALTIME = 131 };
enum {
    ISA_HWREG_MODE = 1,
    ISA_HWREG_FLAT_SCRATCH_LO = 20,
    ISA_HWREG_FLAT_SCRATCH_HI = 21,
    ISA_HWREG_SHADER_CYCLES = 29,
};

/* The immediate of s_getreg and s_setreg. */
static inline uint16_t isa_pack_hwreg(unsigned id, unsigned first_bit, unsigned bit_count)
{
    return (uint16_t)(id | first_bit << 6 | (bit_count - 1) << 11);
}

#endif
