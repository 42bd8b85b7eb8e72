#version 460
// Addresses, structures, the memory model and specialisation constants.
#extension GL_EXT_buffer_reference2 : require
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint steps = 3;

struct Item { uvec2 key; float weights[3]; };
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; Item item; };
layout(push_constant) uniform Root { Node head; };
layout(binding = 0) devicecoherent buffer Out { uint flag; Item items[]; };
shared Item staged[steps * 2];

void main()
{
    Node node = head + gl_LocalInvocationIndex;
    for (uint i = 0; i < steps && node.item.key.x != 0; i++, node = node.next)
        staged[i] = node.item;
    barrier();
    items[items.length() - 1] = staged[gl_NumWorkGroups.x];
    atomicStore(flag, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer,
                gl_SemanticsRelease | gl_SemanticsMakeAvailable);
}
