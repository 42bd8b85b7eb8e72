/* The tables behind names.h. */
#include "amd/compiler/mir/names.h"

const char *const mir_register_names[ISA_EXEC_HI + 1] = {
    [ISA_VCC] = "vcc", [ISA_VCC_HI] = "vcc_hi", [ISA_NULL] = "null",
    [ISA_M0] = "m0",   [ISA_EXEC] = "exec",     [ISA_EXEC_HI] = "exec_hi",
};

const char *const mir_branch_names[MIR_BRANCH_EXECNZ + 1] = {
    [MIR_FALL_THROUGH] = "next",       [MIR_JUMP] = "jump",
    [MIR_BRANCH_SCC0] = "if_scc0",     [MIR_BRANCH_SCC1] = "if_scc1",
    [MIR_BRANCH_EXECZ] = "if_execz",   [MIR_END_PROGRAM] = "end",
    [MIR_BRANCH_EXECNZ] = "if_execnz",
};

const char *const mir_flag_names[] = {
    "clamp",    "glc",           "slc",       "dlc",      "indexed", "dpp",
    "tied",     "early_clobber", "read_only", "ordered",  "guard",   "sdwa",
    "launches", "scc_unused",    "dual",      "in_place", NULL,
};

const char *const mir_block_flag_names[] = {"logical", "loop",        "divergent",
                                            "guarded", "frees_vgprs", NULL};

const char *mir_op_name(unsigned op)
{
    static const char *const names[MIR_OP_COUNT - ISA_OP_COUNT] = {
        "start", "phi", "copy", "join", "split", "constant_address", "wait", "moves"};
    return op < ISA_OP_COUNT ? isa_op_infos[op].name : names[op - ISA_OP_COUNT];
}
