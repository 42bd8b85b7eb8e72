/* `tepui disasm`: LLVM's reading of an object, as a check on our own printer. LLVM is loaded only
 * here, since linking it would slow down the start of every other command. */
#include <dlfcn.h>
#include <inttypes.h>
#include <llvm-c/Disassembler.h>
#include <stdio.h>

#include "tools/tool.h"

#define LLVM_LIBRARY "libLLVM-19.so"

typedef struct disassembler {
    void *library;
    LLVMDisasmContextRef context;
    __typeof__(LLVMDisasmInstruction) *decode;
} disassembler;

static void *find_function(util_arena *arena, void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        TOOL_FAIL(arena, "disasm needs LLVM 19 (libllvm19): %s", dlerror());
    return function;
}

#define LLVM_FUNCTION(arena, library, name)                                                        \
    ((__typeof__(name) *)find_function(arena, library, #name))

static disassembler open_disassembler(util_arena *arena, const amd_gpu *gpu, unsigned wave_size)
{
    static const char *const initializers[] = {"LLVMInitializeAMDGPUTargetInfo",
                                               "LLVMInitializeAMDGPUTargetMC",
                                               "LLVMInitializeAMDGPUDisassembler"};
    disassembler llvm = {dlopen(LLVM_LIBRARY, RTLD_LAZY)};
    for (size_t i = 0; i < ARRAY_SIZE(initializers); i++)
        ((void (*)(void))find_function(arena, llvm.library, initializers[i]))();

    llvm.decode = LLVM_FUNCTION(arena, llvm.library, LLVMDisasmInstruction);
    llvm.context = LLVM_FUNCTION(arena, llvm.library, LLVMCreateDisasmCPUFeatures)(
        "amdgcn--", gpu->name, wave_size == 32 ? "+wavefrontsize32" : "+wavefrontsize64", NULL, 0,
        NULL, NULL);
    if (!llvm.context)
        TOOL_FAIL(arena, "LLVM has no disassembler for %s", gpu->name);
    return llvm;
}

/* A function that is no kernel runs at the wave size of the kernels that call it. */
static unsigned wave_size_of(const amd_object *object, const amd_symbol *function)
{
    if (object->shader)
        return object->shader->wave_size;

    unsigned properties = AMD_KERNEL_WAVE32;
    for (uint32_t i = 0; i < object->kernels.count; i++) {
        if (i == 0 || object->kernels.items[i].entry_offset == function->offset)
            properties = object->kernels.items[i].properties;
    }
    return properties & AMD_KERNEL_WAVE32 ? 32 : 64;
}

static void print_function(util_arena *arena, const amd_object *object, uint8_t *image,
                           const amd_symbol *function)
{
    unsigned wave_size = wave_size_of(object, function);
    disassembler llvm = open_disassembler(arena, object->gpu, wave_size);
    printf("%s: ; %s, wave%u\n", function->name, object->gpu->name, wave_size);

    uint64_t at = function->offset, end = at + function->size / 4 * 4;
    while (at < end) {
        char text[512];
        uint32_t word;
        memcpy(&word, image + at, sizeof(word));
        size_t size = llvm.decode(llvm.context, image + at, end - at, at, text, sizeof(text));
        if (!size)
            snprintf(text, sizeof(text), ".long 0x%08x", word);
        printf("\t%-71s ; %06" PRIx64 ":", text + strspn(text, "\t"), at);
        for (uint64_t stop = at + MAX(size, 4); at < stop; at += sizeof(word)) {
            memcpy(&word, image + at, sizeof(word));
            printf(" %08x", word);
        }
        putchar('\n');
    }
    LLVM_FUNCTION(arena, llvm.library, LLVMDisasmDispose)(llvm.context);
}

int tool_disasm(util_arena *arena, const tool_call *call)
{
    const char *path = call->operands[0];
    const amd_object *object = tool_read_object(arena, path, tool_read_file(arena, path));
    if (!object->functions.count)
        TOOL_FAIL(arena, "%s has no function symbols", path);

    uint8_t *image = UTIL_NEW(arena, uint8_t, object->image_bytes);
    amd_object_load(object, image, 0);
    for (uint32_t i = 0; i < object->functions.count; i++)
        print_function(arena, object, image, &object->functions.items[i]);
    return 0;
}
