/* The registers that draws use on gfx11, under AMD's names. A row of registers goes by its first.
 */
#ifndef AMD_GRAPHICS_REGISTERS_H
#define AMD_GRAPHICS_REGISTERS_H

#include "amd/common/graphics_fields.h"

/* X(name, address, how many, dwords from one to the next) */
#define AMD_GRAPHICS_REGISTERS(X)                                                                  \
    /* Pixel and geometry shaders */                                                               \
    X(SPI_SHADER_PGM_RSRC4_PS, 0xb004, 1, 1)                                                       \
    X(SPI_SHADER_PGM_RSRC3_PS, 0xb01c, 1, 1)                                                       \
    X(SPI_SHADER_PGM_LO_PS, 0xb020, 1, 1)                                                          \
    X(SPI_SHADER_PGM_HI_PS, 0xb024, 1, 1)                                                          \
    X(SPI_SHADER_PGM_RSRC1_PS, 0xb028, 1, 1)                                                       \
    X(SPI_SHADER_PGM_RSRC2_PS, 0xb02c, 1, 1)                                                       \
    X(SPI_SHADER_USER_DATA_PS_0, 0xb030, 32, 1)                                                    \
    X(SPI_SHADER_REQ_CTRL_PS, 0xb0c0, 1, 1)                                                        \
    X(SPI_SHADER_USER_ACCUM_PS_0, 0xb0c8, 4, 1)                                                    \
    X(SPI_SHADER_PGM_RSRC4_GS, 0xb204, 1, 1)                                                       \
    X(SPI_SHADER_PGM_RSRC3_GS, 0xb21c, 1, 1)                                                       \
    X(SPI_SHADER_PGM_LO_GS, 0xb220, 1, 1)                                                          \
    X(SPI_SHADER_PGM_HI_GS, 0xb224, 1, 1)                                                          \
    X(SPI_SHADER_PGM_RSRC1_GS, 0xb228, 1, 1)                                                       \
    X(SPI_SHADER_PGM_RSRC2_GS, 0xb22c, 1, 1)                                                       \
    X(SPI_SHADER_USER_DATA_GS_0, 0xb230, 32, 1)                                                    \
    X(SPI_SHADER_USER_ACCUM_ESGS_0, 0xb2c8, 4, 1)                                                  \
    X(SPI_SHADER_PGM_LO_ES, 0xb320, 1, 1)                                                          \
    X(SPI_SHADER_PGM_HI_ES, 0xb324, 1, 1)                                                          \
    /* Tessellation */                                                                             \
    X(SPI_SHADER_PGM_RSRC4_HS, 0xb404, 1, 1)                                                       \
    X(SPI_SHADER_PGM_RSRC3_HS, 0xb41c, 1, 1)                                                       \
    X(SPI_SHADER_PGM_LO_HS, 0xb420, 1, 1)                                                          \
    X(SPI_SHADER_PGM_HI_HS, 0xb424, 1, 1)                                                          \
    X(SPI_SHADER_PGM_RSRC1_HS, 0xb428, 1, 1)                                                       \
    X(SPI_SHADER_PGM_RSRC2_HS, 0xb42c, 1, 1)                                                       \
    X(SPI_SHADER_USER_DATA_HS_0, 0xb430, 32, 1)                                                    \
    X(SPI_SHADER_USER_ACCUM_LSHS_0, 0xb4c8, 4, 1)                                                  \
    X(SPI_SHADER_PGM_LO_LS, 0xb520, 1, 1)                                                          \
    X(SPI_SHADER_PGM_HI_LS, 0xb524, 1, 1)                                                          \
    X(VGT_TF_RING_SIZE, 0x30938, 1, 1)                                                             \
    X(VGT_HS_OFFCHIP_PARAM, 0x3093c, 1, 1)                                                         \
    X(VGT_TF_MEMORY_BASE, 0x30940, 1, 1)                                                           \
    X(VGT_TF_MEMORY_BASE_HI, 0x30984, 1, 1)                                                        \
    X(VGT_HOS_MAX_TESS_LEVEL, 0x28a18, 1, 1)                                                       \
    X(VGT_HOS_MIN_TESS_LEVEL, 0x28a1c, 1, 1)                                                       \
    X(VGT_TESS_DISTRIBUTION, 0x28b50, 1, 1)                                                        \
    X(VGT_LS_HS_CONFIG, 0x28b58, 1, 1)                                                             \
    X(VGT_TF_PARAM, 0x28b6c, 1, 1)                                                                 \
    /* Primitive assembly and geometry waves */                                                    \
    X(VGT_PRIMITIVE_TYPE, 0x30908, 1, 1)                                                           \
    X(VGT_INDEX_TYPE, 0x3090c, 1, 1)                                                               \
    X(GE_MIN_VTX_INDX, 0x30924, 1, 1)                                                              \
    X(GE_MAX_VTX_INDX, 0x30964, 1, 1)                                                              \
    X(GE_INDX_OFFSET, 0x30928, 1, 1)                                                               \
    X(GE_MULTI_PRIM_IB_RESET_EN, 0x3092c, 1, 1)                                                    \
    X(VGT_MULTI_PRIM_IB_RESET_INDX, 0x2840c, 1, 1)                                                 \
    X(VGT_INSTANCE_BASE_ID, 0x30968, 1, 1)                                                         \
    X(GE_CNTL, 0x3096c, 1, 1)                                                                      \
    X(GE_STEREO_CNTL, 0x3097c, 1, 1)                                                               \
    X(GE_PC_ALLOC, 0x30980, 1, 1)                                                                  \
    X(GE_USER_VGPR_EN, 0x30988, 1, 1)                                                              \
    X(GE_VRS_RATE, 0x3098c, 1, 1)                                                                  \
    X(VGT_GS_OUT_PRIM_TYPE, 0x30998, 1, 1)                                                         \
    X(GE_MAX_OUTPUT_PER_SUBGROUP, 0x287fc, 1, 1)                                                   \
    X(GE_NGG_SUBGRP_CNTL, 0x28b4c, 1, 1)                                                           \
    X(VGT_SHADER_STAGES_EN, 0x28b54, 1, 1)                                                         \
    X(VGT_PRIMITIVEID_EN, 0x28a84, 1, 1)                                                           \
    X(VGT_DRAW_PAYLOAD_CNTL, 0x28a98, 1, 1)                                                        \
    X(VGT_ESGS_RING_ITEMSIZE, 0x28aac, 1, 1)                                                       \
    X(VGT_GS_INSTANCE_CNT, 0x28b90, 1, 1)                                                          \
    X(VGT_GS_MAX_VERT_OUT, 0x28b38, 1, 1)                                                          \
    X(VGT_REUSE_OFF, 0x28ab4, 1, 1)                                                                \
    X(VGT_STRMOUT_DRAW_OPAQUE_OFFSET, 0x28b28, 1, 1)                                               \
    X(VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE, 0x28b2c, 1, 1)                                   \
    X(VGT_STRMOUT_DRAW_OPAQUE_VERTEX_STRIDE, 0x28b30, 1, 1)                                        \
    X(GDS_STRMOUT_DWORDS_WRITTEN_0, 0x31088, 24, 1) /* all that ds_add_gs_reg_rtn reaches */       \
    X(SPI_GS_THROTTLE_CNTL1, 0x31110, 1, 1)                                                        \
    X(SPI_GS_THROTTLE_CNTL2, 0x31114, 1, 1)                                                        \
    X(SPI_ATTRIBUTE_RING_BASE, 0x31118, 1, 1)                                                      \
    X(SPI_ATTRIBUTE_RING_SIZE, 0x3111c, 1, 1)                                                      \
    X(SPI_VS_OUT_CONFIG, 0x286c4, 1, 1)                                                            \
    X(SPI_SHADER_IDX_FORMAT, 0x28708, 1, 1)                                                        \
    X(SPI_SHADER_POS_FORMAT, 0x2870c, 1, 1)                                                        \
    X(SPI_TMPRING_SIZE, 0x286e8, 1, 1)                                                             \
    X(SPI_GFX_SCRATCH_BASE_LO, 0x286ec, 1, 1)                                                      \
    X(SPI_GFX_SCRATCH_BASE_HI, 0x286f0, 1, 1)                                                      \
    X(TA_BC_BASE_ADDR, 0x28080, 1, 1)                                                              \
    X(TA_BC_BASE_ADDR_HI, 0x28084, 1, 1)                                                           \
    /* Clipping and viewports */                                                                   \
    X(PA_CL_CLIP_CNTL, 0x28810, 1, 1)                                                              \
    X(PA_CL_VTE_CNTL, 0x28818, 1, 1)                                                               \
    X(PA_CL_VS_OUT_CNTL, 0x2881c, 1, 1)                                                            \
    X(PA_CL_NGG_CNTL, 0x28838, 1, 1)                                                               \
    X(PA_CL_NANINF_CNTL, 0x28820, 1, 1)                                                            \
    X(PA_CL_VRS_CNTL, 0x28848, 1, 1)                                                               \
    X(PA_CL_VPORT_XSCALE, 0x2843c, 16, 6)                                                          \
    X(PA_CL_VPORT_XOFFSET, 0x28440, 16, 6)                                                         \
    X(PA_CL_VPORT_YSCALE, 0x28444, 16, 6)                                                          \
    X(PA_CL_VPORT_YOFFSET, 0x28448, 16, 6)                                                         \
    X(PA_CL_VPORT_ZSCALE, 0x2844c, 16, 6)                                                          \
    X(PA_CL_VPORT_ZOFFSET, 0x28450, 16, 6)                                                         \
    X(PA_SC_VPORT_ZMIN_0, 0x282d0, 16, 2)                                                          \
    X(PA_SC_VPORT_ZMAX_0, 0x282d4, 16, 2)                                                          \
    X(PA_CL_GB_VERT_CLIP_ADJ, 0x28be8, 1, 1)                                                       \
    X(PA_CL_GB_VERT_DISC_ADJ, 0x28bec, 1, 1)                                                       \
    X(PA_CL_GB_HORZ_CLIP_ADJ, 0x28bf0, 1, 1)                                                       \
    X(PA_CL_GB_HORZ_DISC_ADJ, 0x28bf4, 1, 1)                                                       \
    /* Set-up and scan conversion */                                                               \
    X(PA_SU_SC_MODE_CNTL, 0x28814, 1, 1)                                                           \
    X(PA_SU_VTX_CNTL, 0x28be4, 1, 1)                                                               \
    X(PA_SU_POINT_SIZE, 0x28a00, 1, 1)                                                             \
    X(PA_SU_POINT_MINMAX, 0x28a04, 1, 1)                                                           \
    X(PA_SU_LINE_CNTL, 0x28a08, 1, 1)                                                              \
    X(PA_SU_PRIM_FILTER_CNTL, 0x2882c, 1, 1)                                                       \
    X(PA_SU_SMALL_PRIM_FILTER_CNTL, 0x28830, 1, 1)                                                 \
    X(PA_SU_HARDWARE_SCREEN_OFFSET, 0x28234, 1, 1)                                                 \
    X(PA_SU_POLY_OFFSET_DB_FMT_CNTL, 0x28b78, 1, 1)                                                \
    X(PA_SU_POLY_OFFSET_CLAMP, 0x28b7c, 1, 1)                                                      \
    X(PA_SU_POLY_OFFSET_FRONT_SCALE, 0x28b80, 1, 1)                                                \
    X(PA_SU_POLY_OFFSET_FRONT_OFFSET, 0x28b84, 1, 1)                                               \
    X(PA_SU_POLY_OFFSET_BACK_SCALE, 0x28b88, 1, 1)                                                 \
    X(PA_SU_POLY_OFFSET_BACK_OFFSET, 0x28b8c, 1, 1)                                                \
    X(PA_SC_LINE_STIPPLE, 0x28a0c, 1, 1)                                                           \
    X(PA_SU_LINE_STIPPLE_SCALE, 0x28828, 1, 1)                                                     \
    X(PA_SU_LINE_STIPPLE_CNTL, 0x28824, 1, 1)                                                      \
    X(PA_SU_LINE_STIPPLE_VALUE, 0x30a00, 1, 1)                                                     \
    X(PA_SC_LINE_STIPPLE_STATE, 0x30a04, 1, 1)                                                     \
    X(PA_SC_LINE_CNTL, 0x28bdc, 1, 1)                                                              \
    X(PA_SC_SCREEN_SCISSOR_TL, 0x28030, 1, 1)                                                      \
    X(PA_SC_SCREEN_SCISSOR_BR, 0x28034, 1, 1)                                                      \
    X(PA_SC_WINDOW_OFFSET, 0x28200, 1, 1)                                                          \
    X(PA_SC_WINDOW_SCISSOR_TL, 0x28204, 1, 1)                                                      \
    X(PA_SC_WINDOW_SCISSOR_BR, 0x28208, 1, 1)                                                      \
    X(PA_SC_GENERIC_SCISSOR_TL, 0x28240, 1, 1)                                                     \
    X(PA_SC_GENERIC_SCISSOR_BR, 0x28244, 1, 1)                                                     \
    X(PA_SC_VPORT_SCISSOR_0_TL, 0x28250, 16, 2)                                                    \
    X(PA_SC_VPORT_SCISSOR_0_BR, 0x28254, 16, 2)                                                    \
    X(PA_SC_CLIPRECT_RULE, 0x2820c, 1, 1)                                                          \
    X(PA_SC_CLIPRECT_0_TL, 0x28210, 4, 2)                                                          \
    X(PA_SC_CLIPRECT_0_BR, 0x28214, 4, 2)                                                          \
    X(PA_SC_EDGERULE, 0x28230, 1, 1)                                                               \
    X(PA_SC_MODE_CNTL_0, 0x28a48, 1, 1)                                                            \
    X(PA_SC_MODE_CNTL_1, 0x28a4c, 1, 1)                                                            \
    X(PA_SC_AA_CONFIG, 0x28be0, 1, 1)                                                              \
    X(PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0, 0x28bf8, 16, 1)                                           \
    X(PA_SC_AA_MASK_X0Y0_X1Y0, 0x28c38, 1, 1)                                                      \
    X(PA_SC_AA_MASK_X0Y1_X1Y1, 0x28c3c, 1, 1)                                                      \
    X(PA_SC_CENTROID_PRIORITY_0, 0x28bd4, 2, 1)                                                    \
    X(PA_SC_SHADER_CONTROL, 0x28c40, 1, 1)                                                         \
    X(PA_SC_BINNER_CNTL_0, 0x28c44, 1, 1)                                                          \
    X(PA_SC_BINNER_CNTL_1, 0x28c48, 1, 1)                                                          \
    X(PA_SC_CONSERVATIVE_RASTERIZATION_CNTL, 0x28c4c, 1, 1)                                        \
    X(PA_SC_NGG_MODE_CNTL, 0x28c50, 1, 1)                                                          \
    X(PA_SC_VRS_OVERRIDE_CNTL, 0x283d0, 1, 1)                                                      \
    X(PA_SC_VRS_RATE_BASE, 0x283f0, 1, 1)                                                          \
    X(PA_SC_VRS_RATE_BASE_EXT, 0x283f4, 1, 1)                                                      \
    X(PA_SC_VRS_RATE_SIZE_XY, 0x283f8, 1, 1)                                                       \
    /* Inputs and outputs of pixel waves */                                                        \
    X(SPI_PS_INPUT_CNTL_0, 0x28644, 32, 1)                                                         \
    X(SPI_PS_INPUT_ENA, 0x286cc, 1, 1)                                                             \
    X(SPI_PS_INPUT_ADDR, 0x286d0, 1, 1)                                                            \
    X(SPI_INTERP_CONTROL_0, 0x286d4, 1, 1)                                                         \
    X(SPI_PS_IN_CONTROL, 0x286d8, 1, 1)                                                            \
    X(SPI_BARYC_CNTL, 0x286e0, 1, 1)                                                               \
    X(SPI_SHADER_Z_FORMAT, 0x28710, 1, 1)                                                          \
    X(SPI_SHADER_COL_FORMAT, 0x28714, 1, 1)                                                        \
    /* Depth and stencil */                                                                        \
    X(DB_RENDER_CONTROL, 0x28000, 1, 1)                                                            \
    X(DB_COUNT_CONTROL, 0x28004, 1, 1)                                                             \
    X(DB_DEPTH_VIEW, 0x28008, 1, 1)                                                                \
    X(DB_RENDER_OVERRIDE, 0x2800c, 1, 1)                                                           \
    X(DB_RENDER_OVERRIDE2, 0x28010, 1, 1)                                                          \
    X(DB_HTILE_DATA_BASE, 0x28014, 1, 1)                                                           \
    X(DB_HTILE_DATA_BASE_HI, 0x28078, 1, 1)                                                        \
    X(DB_HTILE_SURFACE, 0x28abc, 1, 1)                                                             \
    X(DB_DEPTH_SIZE_XY, 0x2801c, 1, 1)                                                             \
    X(DB_DEPTH_BOUNDS_MIN, 0x28020, 1, 1)                                                          \
    X(DB_DEPTH_BOUNDS_MAX, 0x28024, 1, 1)                                                          \
    X(DB_STENCIL_CLEAR, 0x28028, 1, 1)                                                             \
    X(DB_DEPTH_CLEAR, 0x2802c, 1, 1)                                                               \
    X(DB_Z_INFO, 0x28040, 1, 1)                                                                    \
    X(DB_STENCIL_INFO, 0x28044, 1, 1)                                                              \
    X(DB_Z_READ_BASE, 0x28048, 1, 1)                                                               \
    X(DB_STENCIL_READ_BASE, 0x2804c, 1, 1)                                                         \
    X(DB_Z_WRITE_BASE, 0x28050, 1, 1)                                                              \
    X(DB_STENCIL_WRITE_BASE, 0x28054, 1, 1)                                                        \
    X(DB_Z_READ_BASE_HI, 0x28068, 1, 1)                                                            \
    X(DB_STENCIL_READ_BASE_HI, 0x2806c, 1, 1)                                                      \
    X(DB_Z_WRITE_BASE_HI, 0x28070, 1, 1)                                                           \
    X(DB_STENCIL_WRITE_BASE_HI, 0x28074, 1, 1)                                                     \
    X(DB_RMI_L2_CACHE_CONTROL, 0x2807c, 1, 1)                                                      \
    X(DB_DEPTH_CONTROL, 0x28800, 1, 1)                                                             \
    X(DB_STENCIL_CONTROL, 0x2842c, 1, 1)                                                           \
    X(DB_STENCILREFMASK, 0x28430, 1, 1)                                                            \
    X(DB_STENCILREFMASK_BF, 0x28434, 1, 1)                                                         \
    X(DB_EQAA, 0x28804, 1, 1)                                                                      \
    X(DB_SHADER_CONTROL, 0x2880c, 1, 1)                                                            \
    X(DB_ALPHA_TO_MASK, 0x28b70, 1, 1)                                                             \
    X(DB_SRESULTS_COMPARE_STATE0, 0x28ac0, 1, 1)                                                   \
    X(DB_SRESULTS_COMPARE_STATE1, 0x28ac4, 1, 1)                                                   \
    X(DB_PRELOAD_CONTROL, 0x28ac8, 1, 1)                                                           \
    /* Colour */                                                                                   \
    X(CB_COLOR_CONTROL, 0x28808, 1, 1)                                                             \
    X(CB_TARGET_MASK, 0x28238, 1, 1)                                                               \
    X(CB_SHADER_MASK, 0x2823c, 1, 1)                                                               \
    X(CB_BLEND0_CONTROL, 0x28780, 8, 1)                                                            \
    X(CB_BLEND_RED, 0x28414, 1, 1)                                                                 \
    X(CB_BLEND_GREEN, 0x28418, 1, 1)                                                               \
    X(CB_BLEND_BLUE, 0x2841c, 1, 1)                                                                \
    X(CB_BLEND_ALPHA, 0x28420, 1, 1)                                                               \
    X(CB_COLOR0_BASE, 0x28c60, 8, 15)                                                              \
    X(CB_COLOR0_VIEW, 0x28c6c, 8, 15)                                                              \
    X(CB_COLOR0_INFO, 0x28c70, 8, 15)                                                              \
    X(CB_COLOR0_ATTRIB, 0x28c74, 8, 15)                                                            \
    X(CB_COLOR0_DCC_CONTROL, 0x28c78, 8, 15)                                                       \
    X(CB_COLOR0_DCC_BASE, 0x28c94, 8, 15)                                                          \
    X(CB_COLOR0_BASE_EXT, 0x28e40, 8, 1)                                                           \
    X(CB_COLOR0_DCC_BASE_EXT, 0x28ea0, 8, 1)                                                       \
    X(CB_COLOR0_ATTRIB2, 0x28ec0, 8, 1)                                                            \
    X(CB_COLOR0_ATTRIB3, 0x28ee0, 8, 1)                                                            \
    X(CB_FDCC_CONTROL, 0x28424, 1, 1)                                                              \
    X(CB_RMI_GL2_CACHE_CONTROL, 0x28410, 1, 1)                                                     \
    X(SX_PS_DOWNCONVERT_CONTROL, 0x28750, 1, 1)                                                    \
    X(SX_PS_DOWNCONVERT, 0x28754, 1, 1)                                                            \
    X(SX_BLEND_OPT_EPSILON, 0x28758, 1, 1)                                                         \
    X(SX_BLEND_OPT_CONTROL, 0x2875c, 1, 1)                                                         \
    X(SX_MRT0_BLEND_OPT, 0x28760, 8, 1)

#define AMD_GRAPHICS_REGISTER_ENUM(name, address, count, stride) name = (address),
enum { AMD_GRAPHICS_REGISTERS(AMD_GRAPHICS_REGISTER_ENUM) };

#endif
