/* Source lines and debugPrintfEXT. Neither does anything unless the options ask for it. */
#ifndef SPIRV_DEBUG_H
#define SPIRV_DEBUG_H

#include "compiler/spirv/parser.h"

/* Reads an instruction of the debug class, or of NonSemantic.Shader.DebugInfo.100. */
spirv_handler spirv_debug;
spirv_extended_handler spirv_debug_info, spirv_debug_printf;

/* Gives each block the line that the text before it leaves in effect. */
void spirv_index_lines(spirv_parser *p, uint32_t at);
void spirv_enter_line(spirv_parser *p, const spirv_block *block);

void spirv_locate_resource(spirv_parser *p, nir_ref handle);

/* What is emitted from here on accesses the resource of `handle`, or none if that is NIR_NONE. */
static inline void spirv_note_resource(spirv_parser *p, nir_ref handle)
{
    if (UNLIKELY(p->keeps_lines))
        spirv_locate_resource(p, handle);
}

#endif
