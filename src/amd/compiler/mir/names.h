/* The words of MIR's text form. */
#ifndef MIR_NAMES_H
#define MIR_NAMES_H

#include "amd/compiler/mir/query.h"

/* The name of any operation, and of a way to end a block. */
const char *mir_op_name(unsigned op);
extern const char *const mir_branch_names[MIR_BRANCH_EXECNZ + 1];

/* The names of the bits of mir_flag and mir_block_flag, from bit 0 to a NULL. */
extern const char *const mir_flag_names[], *const mir_block_flag_names[];

/* NULL for a register that is named by its number. */
extern const char *const mir_register_names[ISA_EXEC_HI + 1];

/* The members that are written as name=value. */
#define MIR_VECTOR_FIELDS(X)                                                                       \
    X(neg)                                                                                         \
    X(abs)                                                                                         \
    X(opsel)                                                                                       \
    X(opsel_hi)                                                                                    \
    X(neg_hi)                                                                                      \
    X(omod)                                                                                        \
    X(dpp_control)                                                                                 \
    X(dpp_bound_control)                                                                           \
    X(dpp_row_mask) X(result_select) X(first_select) X(second_select) X(sign_extend)
#define MIR_OTHER_FIELDS(X) X(offset) X(dmask) X(dim) X(unorm)
#define MIR_PROGRAM_FIELDS(X)                                                                      \
    X(wave_size)                                                                                   \
    X(workgroup_invocations)                                                                       \
    X(shared_bytes) X(scratch_bytes) X(max_sgprs) X(max_vgprs) X(whole_wave_vgprs) X(sgprs) X(vgprs)

#endif
