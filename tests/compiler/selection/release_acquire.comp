// HAS: buffer_store_b32
// HAS: s_waitcnt_vscnt
// HAS: buffer_atomic_swap_b32 .*glc
// HAS: s_waitcnt.*vmcnt\(0\)
// HAS: buffer_gl1_inv
// HAS: buffer_gl0_inv
// HAS: buffer_load_b32
#pragma use_vulkan_memory_model
layout(binding = 2) nonprivate buffer Message { uint message[]; };
void main()
{
    message[ID] = p;
    uint old = atomicExchange(u[ID], 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer,
        gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
    f[ID] = message[old];
}
