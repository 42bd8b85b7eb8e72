/* The fixed-function tessellator: from a patch's factors to points of its domain and the primitives
 * between them. It follows the Vulkan specification ("Tessellation"). Where that leaves a choice,
 * such as which way a diagonal runs, a card may choose otherwise. */
#ifndef SIM_GRAPHICS_TESSELLATOR_H
#define SIM_GRAPHICS_TESSELLATOR_H

#include <stdint.h>

enum {
    SIM_MAX_TESS_LEVEL = 64,
    SIM_MAX_TESS_FACTORS = 6,
    SIM_MAX_TESS_POINTS = (SIM_MAX_TESS_LEVEL + 1) * (SIM_MAX_TESS_LEVEL + 1),
    SIM_MAX_TESS_PRIMITIVES = 2 * SIM_MAX_TESS_LEVEL * SIM_MAX_TESS_LEVEL,
};

/* The values of VGT_TF_PARAM's fields. */
typedef enum sim_domain { SIM_DOMAIN_ISOLINES, SIM_DOMAIN_TRIANGLE, SIM_DOMAIN_QUAD } sim_domain;
typedef enum sim_spacing { SIM_SPACING_EQUAL, SIM_SPACING_ODD = 2, SIM_SPACING_EVEN } sim_spacing;
typedef enum sim_tess_output {
    SIM_TESS_POINTS,
    SIM_TESS_LINES,     /* only of isolines */
    SIM_TESS_CLOCKWISE, /* with the origin at the upper left */
    SIM_TESS_COUNTERCLOCKWISE,
} sim_tess_output;

typedef struct sim_tess_mode {
    sim_domain domain;
    sim_spacing spacing;
    sim_tess_output output;
    float most_level; /* at most SIM_MAX_TESS_LEVEL */
} sim_tess_mode;

typedef struct sim_tess_mesh {
    uint32_t point_count, primitive_count, corners;
    float points[SIM_MAX_TESS_POINTS][2];
    uint16_t primitives[SIM_MAX_TESS_PRIMITIVES][3];
} sim_tess_mesh;

static inline unsigned sim_tess_factor_count(sim_domain domain)
{
    return 2 * (domain + 1);
}

/* The outer factors come first. Those of isolines are the segments of a line, then the lines. */
void sim_tessellate(const sim_tess_mode *mode, const float *factors, sim_tess_mesh *mesh);

#endif
