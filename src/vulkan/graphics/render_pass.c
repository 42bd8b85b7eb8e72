/* Render passes and framebuffers, on top of dynamic rendering. A subpass is a rendering, and every
 * dependency is met by a full barrier on each side of it. */
#include <string.h>

#include "vulkan/graphics/graphics.h"

enum { DEPTH_SLOT = TEPUI_MAX_COLOR_TARGETS, SLOTS };

/* What a subpass draws to in one place. */
typedef struct slot {
    uint32_t attachment, resolve_attachment;
    VkImageAspectFlags cleared_aspects;
    uint32_t cleared_views; /* those that this subpass is the first to use; 1 without multiview */
} slot;

typedef struct subpass {
    tvk_attachment_formats formats;
    slot slots[SLOTS];
    VkResolveModeFlagBits depth_resolve, stencil_resolve;
} subpass;

struct VkRenderPass_T {
    tvk_object object;
    subpass subpasses[];
};

struct VkFramebuffer_T {
    tvk_object object;
    uint32_t layers, count;
    VkImageView views[]; /* null if it is imageless */
};

/* ---- Creation ---- */

static VkRenderPass create_pass(VkDevice device, const VkAllocationCallbacks *allocator,
                                uint32_t subpass_count)
{
    VkRenderPass pass =
        tvk_object_create(device, allocator, sizeof *pass + subpass_count * sizeof(subpass));
    for (uint32_t i = 0; pass && i < subpass_count * SLOTS; i++)
        pass->subpasses[i / SLOTS].slots[i % SLOTS] =
            (slot){VK_ATTACHMENT_UNUSED, VK_ATTACHMENT_UNUSED};
    return pass;
}

static uint32_t views_used_before(VkRenderPass pass, uint32_t index, uint32_t attachment)
{
    uint32_t views = 0;
    for (uint32_t i = 0; i < index * SLOTS; i++) {
        const subpass *earlier = &pass->subpasses[i / SLOTS];
        slot each = earlier->slots[i % SLOTS];
        if (each.attachment == attachment || each.resolve_attachment == attachment)
            views |= MAX(earlier->formats.view_mask, 1);
    }
    return views;
}

/* Subpasses are completed in order, once their slots name their attachments. */
static void describe_slot(VkRenderPass pass, uint32_t index, unsigned place,
                          VkAttachmentDescription attachment)
{
    tvk_attachment_formats *formats = &pass->subpasses[index].formats;
    slot *target = &pass->subpasses[index].slots[place];
    formats->samples = attachment.samples;
    if (place == DEPTH_SLOT) {
        formats->has_depth_or_stencil = true;
    } else {
        formats->colors[place] = attachment.format;
        formats->color_count = place + 1;
    }
    if (attachment.loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR)
        target->cleared_aspects = VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT;
    if (attachment.stencilLoadOp == VK_ATTACHMENT_LOAD_OP_CLEAR)
        target->cleared_aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
    target->cleared_aspects &= tvk_format_aspects(attachment.format);
    target->cleared_views =
        MAX(formats->view_mask, 1) & ~views_used_before(pass, index, target->attachment);
}

/* The two generations of structures have the same members, in different places. */
#define READ_SUBPASS(pass, index, info)                                                            \
    do {                                                                                           \
        const __typeof__(*(info)->pSubpasses) *given = &(info)->pSubpasses[index];                 \
        slot *slots = (pass)->subpasses[index].slots;                                              \
        for (uint32_t n = 0; n < given->colorAttachmentCount; n++) {                               \
            slots[n].attachment = given->pColorAttachments[n].attachment;                          \
            if (given->pResolveAttachments)                                                        \
                slots[n].resolve_attachment = given->pResolveAttachments[n].attachment;            \
        }                                                                                          \
        if (given->pDepthStencilAttachment)                                                        \
            slots[DEPTH_SLOT].attachment = given->pDepthStencilAttachment->attachment;             \
        for (unsigned n = 0; n < SLOTS; n++) {                                                     \
            if (slots[n].attachment == VK_ATTACHMENT_UNUSED)                                       \
                continue;                                                                          \
            __typeof__(*(info)->pAttachments) each = (info)->pAttachments[slots[n].attachment];    \
            describe_slot(pass, index, n,                                                          \
                          (VkAttachmentDescription){0, each.format, each.samples, each.loadOp,     \
                                                    .stencilLoadOp = each.stencilLoadOp});         \
        }                                                                                          \
    } while (0)

VkResult tvk_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
    VkRenderPass pass = create_pass(device, allocator, info->subpassCount);
    if (!pass)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkRenderPassMultiviewCreateInfo *views =
        TVK_FIND(info->pNext, RENDER_PASS_MULTIVIEW_CREATE_INFO);
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        pass->subpasses[i].formats.view_mask =
            views && views->subpassCount ? views->pViewMasks[i] : 0;
        READ_SUBPASS(pass, i, info);
    }
    *out = pass;
    return VK_SUCCESS;
}

VkResult tvk_CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                               const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
    VkRenderPass pass = create_pass(device, allocator, info->subpassCount);
    if (!pass)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < info->subpassCount; i++) {
        subpass *current = &pass->subpasses[i];
        const VkSubpassDescriptionDepthStencilResolve *resolve =
            TVK_FIND(info->pSubpasses[i].pNext, SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
        if (resolve && resolve->pDepthStencilResolveAttachment) {
            current->slots[DEPTH_SLOT].resolve_attachment =
                resolve->pDepthStencilResolveAttachment->attachment;
            current->depth_resolve = resolve->depthResolveMode;
            current->stencil_resolve = resolve->stencilResolveMode;
        }
        current->formats.view_mask = info->pSubpasses[i].viewMask;
        READ_SUBPASS(pass, i, info);
    }
    *out = pass;
    return VK_SUCCESS;
}

void tvk_DestroyRenderPass(VkDevice device, VkRenderPass pass,
                           const VkAllocationCallbacks *allocator)
{
    tvk_object_destroy(device, allocator, pass);
}

void tvk_GetRenderAreaGranularity(VkDevice device, VkRenderPass pass, VkExtent2D *granularity)
{
    *granularity = (VkExtent2D){1, 1};
}

void tvk_GetRenderingAreaGranularity(VkDevice device, const VkRenderingAreaInfoKHR *info,
                                     VkExtent2D *granularity)
{
    tvk_GetRenderAreaGranularity(device, VK_NULL_HANDLE, granularity);
}

tvk_attachment_formats tvk_subpass_formats(VkRenderPass pass, uint32_t index)
{
    return pass->subpasses[index].formats;
}

VkResult tvk_CreateFramebuffer(VkDevice device, const VkFramebufferCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkFramebuffer *out)
{
    size_t view_bytes = info->attachmentCount * sizeof(VkImageView);
    VkFramebuffer framebuffer =
        tvk_object_create(device, allocator, sizeof *framebuffer + view_bytes);
    if (!framebuffer)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    framebuffer->layers = info->layers;
    framebuffer->count = info->attachmentCount;
    if (view_bytes && !(info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT))
        memcpy(framebuffer->views, info->pAttachments, view_bytes);
    *out = framebuffer;
    return VK_SUCCESS;
}

void tvk_DestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer,
                            const VkAllocationCallbacks *allocator)
{
    tvk_object_destroy(device, allocator, framebuffer);
}

/* ---- Commands ---- */

static VkRenderingAttachmentInfo attach(VkCommandBuffer commands, slot place,
                                        VkResolveModeFlagBits mode)
{
    VkRenderingAttachmentInfo attachment = {.resolveMode = mode};
    if (place.attachment != VK_ATTACHMENT_UNUSED)
        attachment.imageView = commands->attachments[place.attachment].view;
    if (place.resolve_attachment != VK_ATTACHMENT_UNUSED)
        attachment.resolveImageView = commands->attachments[place.resolve_attachment].view;
    return attachment;
}

static VkResolveModeFlagBits color_resolve(VkFormat format)
{
    amd_number_kind kind = amd_formats[tvk_find_format(format)->hardware].kind;
    return kind == AMD_UINT || kind == AMD_SINT ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT
                                                : VK_RESOLVE_MODE_AVERAGE_BIT;
}

static void begin_subpass(VkCommandBuffer commands)
{
    const tvk_graphics_state *state = &commands->state.graphics;
    if (!state->pass)
        return;
    const subpass *current = &state->pass->subpasses[state->subpass];
    const tvk_attachment_formats *formats = &current->formats;
    VkRenderingAttachmentInfo colors[TEPUI_MAX_COLOR_TARGETS];
    for (uint32_t i = 0; i < formats->color_count; i++)
        colors[i] = attach(commands, current->slots[i], color_resolve(formats->colors[i]));
    VkRenderingAttachmentInfo depth =
        attach(commands, current->slots[DEPTH_SLOT], current->depth_resolve);
    VkRenderingAttachmentInfo stencil =
        attach(commands, current->slots[DEPTH_SLOT], current->stencil_resolve);
    tvk_full_barrier(commands);
    tvk_CmdBeginRendering(commands, &(VkRenderingInfo){.renderArea = state->pass_area,
                                                       state->pass_layers,
                                                       formats->view_mask,
                                                       formats->color_count,
                                                       colors,
                                                       &depth,
                                                       &stencil});

    for (uint32_t i = 0; i < SLOTS; i++) {
        slot place = current->slots[i];
        if (!place.cleared_aspects || !place.cleared_views)
            continue;
        VkClearAttachment clear = {place.cleared_aspects, i,
                                   commands->attachments[place.attachment].clear};
        tvk_clear_attachment(commands, &clear,
                             &(VkClearRect){state->pass_area, 0, state->pass_layers},
                             formats->view_mask & place.cleared_views, true);
        /* The subpass may read the attachment as an input too. */
        tvk_full_barrier(commands);
    }
}

void tvk_CmdBeginRenderPass(VkCommandBuffer commands, const VkRenderPassBeginInfo *info,
                            VkSubpassContents contents)
{
    VkFramebuffer framebuffer = info->framebuffer;
    tvk_pass_attachment *attachments =
        tvk_reallocate(commands->stream.allocator, commands->attachments,
                       (framebuffer->count + 1) * sizeof *attachments);
    if (!attachments) {
        tvk_stream_fail(&commands->stream, VK_ERROR_OUT_OF_HOST_MEMORY);
        return;
    }
    const VkRenderPassAttachmentBeginInfo *given =
        TVK_FIND(info->pNext, RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    for (uint32_t i = 0; i < framebuffer->count; i++) {
        attachments[i].view =
            given && given->attachmentCount ? given->pAttachments[i] : framebuffer->views[i];
        if (i < info->clearValueCount && info->pClearValues)
            attachments[i].clear = info->pClearValues[i];
    }
    commands->attachments = attachments;

    tvk_graphics_state *state = &commands->state.graphics;
    state->pass = info->renderPass;
    state->subpass = 0;
    state->pass_area = info->renderArea;
    state->pass_layers = framebuffer->layers;
    begin_subpass(commands);
}

void tvk_CmdNextSubpass(VkCommandBuffer commands, VkSubpassContents contents)
{
    tvk_CmdEndRendering(commands);
    commands->state.graphics.subpass++;
    begin_subpass(commands);
}

void tvk_CmdEndRenderPass(VkCommandBuffer commands)
{
    tvk_CmdEndRendering(commands);
    tvk_full_barrier(commands);
    commands->state.graphics.pass = NULL;
}

void tvk_CmdBeginRenderPass2(VkCommandBuffer commands, const VkRenderPassBeginInfo *info,
                             const VkSubpassBeginInfo *begin)
{
    tvk_CmdBeginRenderPass(commands, info, begin->contents);
}

void tvk_CmdNextSubpass2(VkCommandBuffer commands, const VkSubpassBeginInfo *begin,
                         const VkSubpassEndInfo *end)
{
    tvk_CmdNextSubpass(commands, begin->contents);
}

void tvk_CmdEndRenderPass2(VkCommandBuffer commands, const VkSubpassEndInfo *end)
{
    tvk_CmdEndRenderPass(commands);
}
