/* MIR from text, for tests. */
#ifndef MIR_PARSE_H
#define MIR_PARSE_H

#include "amd/compiler/mir/mir.h"

/* Reads what mir_print writes into a program that has its arenas and its chip. A mistake fails with
 * TEPUI_ERROR_INVALID_ARGUMENT and its line number. */
void mir_parse(mir_program *program, const char *text);

#endif
