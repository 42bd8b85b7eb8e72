/* What the generators of expressions and of statements share. */
#ifndef RANDOM_GENERATOR_H
#define RANDOM_GENERATOR_H

#include "program.h"

enum { PALETTE_SIZE = 6 };

typedef struct generator {
    program *shader;
    uint64_t state;
    value_type palette[PALETTE_SIZE]; /* the numeric types of this program's variables */
    function *function;               /* being generated */
    expression *index_base;           /* if set, indices lie near it */
    bool subgroups_allowed; /* not inside a switch, where convergence is the driver's choice */
} generator;

/* Never put two calls that draw numbers in one argument list: C leaves their order open. */
uint64_t draw(generator *g);

static inline uint32_t below(generator *g, uint32_t limit)
{
    return (uint32_t)(draw(g) % limit);
}

static inline bool chance(generator *g, uint32_t percent)
{
    return below(g, 100) < percent;
}

static inline bool has_feature(const generator *g, uint32_t features)
{
    return (g->shader->features & features) == features;
}

static inline value_type palette_type(generator *g)
{
    return g->palette[below(g, PALETTE_SIZE)];
}

/* Favours the edges of the type's range. */
uint64_t random_component(generator *g, value_type type);

/* A variable of the program or the function for which `suits` holds; NULL if there is none. */
variable *pick_variable(generator *g, bool (*suits)(const variable *, value_type), value_type type);

expression *make_node(generator *g, operation op, value_type type, expression *first,
                      expression *second);
expression *make_constant(generator *g, value_type type, uint64_t bits);
expression *make_load(generator *g, variable *var, expression *index);

/* An integer computed through loose floats. */
expression *random_loose_expression(generator *g, value_type type, uint32_t depth, bool uniform);

/* NULL if the variable is not an array. */
expression *random_index(generator *g, const variable *var, bool uniform);

expression *random_expression(generator *g, value_type type, uint32_t depth, bool uniform);

#endif
