#include "collector/rank/sites/unwind.h"

#include "collector/rank/loader/objects.h"
#include "collector/rank/sites/frame_rules.h"

/* Our own frames come first. */
enum { MAX_STEPS = MAX_PATH_FRAMES + 8 };

struct walk {
    uintptr_t pc, sp, fp, top;
    uintptr_t code_start, code_end; /* the segment that `tables` describe */
    struct frame_tables tables;
};

static const ElfW(Phdr) * segment_at(const struct dl_phdr_info *info, uintptr_t address)
{
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return segment;
    return NULL;
}

/* A module with a frame on our stack cannot be unloaded, so its tables outlast the loader's lock. */
static int find_tables(struct dl_phdr_info *info, size_t size, void *data)
{
    struct walk *walk = data;
    const ElfW(Phdr) *code = segment_at(info, walk->pc);

    (void)size;
    for (size_t i = 0; code && code->p_flags & PF_X && i < info->dlpi_phnum; i++) {
        const uintptr_t index = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        const ElfW(Phdr) *around =
            info->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME ? segment_at(info, index) : NULL;

        if (!around || !(around->p_flags & PF_R))
            continue;
        const uint8_t *start = int_word((intptr_t)(info->dlpi_addr + around->p_vaddr));
        walk->tables = (struct frame_tables){ int_word((intptr_t)index), start, start + around->p_memsz };
        walk->code_start = info->dlpi_addr + code->p_vaddr;
        walk->code_end = walk->code_start + code->p_memsz;
    }
    return code != NULL;
}

static bool has_tables(const struct walk *walk)
{
    return walk->pc >= walk->code_start && walk->pc < walk->code_end;
}

/* 0 if it is not known, or is not on the stack above the current frame. */
static uintptr_t address_of(const struct walk *walk, struct location location, uintptr_t frame)
{
    const uintptr_t bases[] = { [BASE_FRAME] = frame, [BASE_SP] = walk->sp, [BASE_FP] = walk->fp };
    const uintptr_t address = bases[location.base] + (uintptr_t)(intptr_t)location.offset;

    return address >= walk->sp && address < walk->top - sizeof address && address % sizeof address == 0
               ? address
               : 0;
}

static uintptr_t load(uintptr_t address)
{
    return address ? *(const uintptr_t *)int_word((intptr_t)address) : 0;
}

/* Moves to the caller. Returns where the return address is kept, or 0 at the end. */
static uintptr_t step(struct walk *walk)
{
    struct frame_rules rules;

    if (!has_tables(walk))
        objects_visit(find_tables, walk);
    if (!has_tables(walk) || !frame_rules_at(&walk->tables, walk->pc, &rules))
        return 0;
    uintptr_t frame = address_of(walk, rules.frame, 0);
    if (rules.frame_is_saved)
        frame = load(frame);
    const uintptr_t slot = address_of(walk, rules.returns_to, frame);
    if (!slot || slot >= frame || frame > walk->top || !load(slot))
        return 0;
    if (rules.fp.base != BASE_UNCHANGED)
        walk->fp = load(address_of(walk, rules.fp, frame));
    walk->sp = frame;
    walk->pc = (load(slot) & CODE_ADDRESS_MASK) - 1; /* a call may be its function's last instruction */
    return slot;
}

__attribute__((noinline)) unsigned unwind_above(const void *frame, uintptr_t top, struct site_frame *found)
{
    struct walk walk = { .top = top };
    unsigned count = 0;

    /* Asking for the frame's address makes the compiler keep a frame pointer, which the tables then use. */
    walk.fp = (uintptr_t)__builtin_frame_address(0);
#if defined(__x86_64__)
    __asm__ volatile("lea 0(%%rip), %0; mov %%rsp, %1" : "=r"(walk.pc), "=r"(walk.sp) : "r"(walk.fp));
#elif defined(__aarch64__)
    __asm__ volatile("adr %0, .; mov %1, sp" : "=r"(walk.pc), "=r"(walk.sp) : "r"(walk.fp));
#endif
    if (!walk.pc || !objects_are_safe_to_list())
        return 0;
    for (unsigned steps = 0; steps < MAX_STEPS && count < MAX_PATH_FRAMES; steps++) {
        const uintptr_t slot = step(&walk);

        if (!slot)
            break;
        if (slot >= (uintptr_t)frame)
            found[count++] = (struct site_frame){ load(slot), (slot - (uintptr_t)frame) / sizeof slot };
    }
    return count;
}
