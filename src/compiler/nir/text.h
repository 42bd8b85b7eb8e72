/* What the printer and the parser of the text form share. */
#ifndef NIR_TEXT_H
#define NIR_TEXT_H

#include "compiler/nir/nir.h"

enum { NIR_NAMED_FLAG_COUNT = 7 };

/* By bit of nir_flag. */
extern const char *const nir_flag_names[NIR_NAMED_FLAG_COUNT];

/* Does the index hold a set of bits, each with a name of its own? */
bool nir_index_is_set(nir_index index);

/* The name of a value of an index, or of bit `value` of a set; NULL if it has none. Named values
 * are consecutive from zero. */
const char *nir_index_value_name(nir_index index, uint32_t value);

#endif
