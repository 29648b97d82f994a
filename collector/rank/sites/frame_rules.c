#include "collector/rank/sites/frame_rules.h"

#include <string.h>

/* DWARF's DW_EH_PE_, DW_CFA_ and DW_OP_ constants. The first three instructions hold an operand. */
enum { PE_UDATA4 = 0x03, PE_SDATA4 = 0x0b, PE_FORMAT = 0x0f, PE_DATAREL = 0x30 };
enum { CFA_ADVANCE = 0x40, CFA_OFFSET = 0x80, CFA_RESTORE = 0xc0, CFA_OPERAND = 0x3f };
enum {
    CFA_NOP,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2,
    CFA_ADVANCE_4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE,
};
enum { OP_DEREF = 0x06, OP_BREG0 = 0x70 };

enum { MAX_REMEMBERED = 4 };

/* Past its end it gives zeros, and has failed. */
struct reader {
    const uint8_t *at, *end;
    bool failed;
};

static struct reader take(struct reader *from, uint64_t size)
{
    const uint8_t *start = from->at;

    from->failed |= size > (uint64_t)(from->end - start);
    from->at = from->failed ? from->end : start + size;
    return (struct reader){ start, from->at, from->failed };
}

/* Both processors are little-endian. */
static uint64_t fixed(struct reader *from, size_t size)
{
    const struct reader bytes = take(from, size);
    uint64_t value = 0;

    if (!bytes.failed)
        memcpy(&value, bytes.at, size);
    return value;
}

static uint64_t leb128(struct reader *from, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;

    do {
        byte = fixed(from, 1);
        value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t number(struct reader *from)
{
    return leb128(from, false);
}

/* Only lengths are needed of these, so the base of an address does not matter. */
static uint64_t encoded(struct reader *from, uint64_t encoding)
{
    static const uint8_t sizes[PE_FORMAT + 1] = { 8, 0, 2, 4, 8, [0x0a] = 2, 4, 8 };

    from->failed |= !sizes[encoding & PE_FORMAT];
    return fixed(from, sizes[encoding & PE_FORMAT]);
}

static struct reader reader_at(const struct frame_tables *tables, const uint8_t *base, int64_t offset)
{
    const bool inside = offset >= tables->start - base && offset <= tables->end - base;

    return (struct reader){ inside ? base + offset : tables->end, tables->end, !inside };
}

static struct reader entry_at(const struct frame_tables *tables, const uint8_t *base, int64_t offset)
{
    struct reader from = reader_at(tables, base, offset);

    return take(&from, fixed(&from, 4));
}

/* The description of the last function that starts at or before `pc`. */
static struct reader find_function(const struct frame_tables *tables, uintptr_t pc, uintptr_t *start)
{
    struct reader index = reader_at(tables, tables->index, 0);
    const uint64_t version = fixed(&index, 1), pointer_encoding = fixed(&index, 1);
    const bool usual =
        version == 1 && fixed(&index, 1) == PE_UDATA4 && fixed(&index, 1) == (PE_DATAREL | PE_SDATA4);
    struct {
        int32_t start, entry;
    } row, found = { 0, 0 };

    encoded(&index, pointer_encoding);
    size_t low = 0, high = fixed(&index, 4);
    const struct reader rows = take(&index, high * sizeof row);
    while (usual && !rows.failed && low < high) {
        const size_t middle = low + (high - low) / 2;

        memcpy(&row, rows.at + middle * sizeof row, sizeof row);
        if (row.start <= (intptr_t)(pc - (uintptr_t)tables->index)) {
            found = row;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *start = (uintptr_t)tables->index + (uintptr_t)(intptr_t)found.start;
    return low ? entry_at(tables, tables->index, found.entry) : (struct reader){ index.end, index.end, true };
}

struct machine {
    uint64_t code_unit, data_unit, return_register, address_encoding;
    bool has_augmentation;
    uint64_t reached, goal; /* bytes into the function */
    struct frame_rules rules, initial, remembered[MAX_REMEMBERED];
    unsigned remembered_count;
};

/* Reads a common information entry up to its instructions. A signal's frame, marked 'S', fails. */
static void read_common(struct reader *from, struct machine *machine)
{
    from->failed |= fixed(from, 4) != 0;
    const uint64_t version = fixed(from, 1);
    struct reader letters = take(from, strnlen((const char *)from->at, (size_t)(from->end - from->at)) + 1);

    machine->code_unit = number(from);
    machine->data_unit = leb128(from, true);
    machine->return_register = version == 1 ? fixed(from, 1) : number(from);
    uint64_t letter = fixed(&letters, 1);
    machine->has_augmentation = letter == 'z';
    from->failed |= (version != 1 && version != 3) || (letter && letter != 'z');

    struct reader data = take(from, machine->has_augmentation ? number(from) : 0);
    while ((letter = fixed(&letters, 1)) != 0) {
        if (letter == 'R')
            machine->address_encoding = fixed(&data, 1);
        else if (letter == 'P')
            encoded(&data, fixed(&data, 1));
        else if (letter == 'L')
            fixed(&data, 1);
        else if (letter != 'B') /* Arm's second signing key */
            data.failed = true;
    }
    from->failed |= data.failed;
}

static struct location from_register(uint64_t reg, uint64_t offset)
{
    return (struct location){ reg == REGISTER_SP   ? BASE_SP
                              : reg == REGISTER_FP ? BASE_FP
                                                   : BASE_UNKNOWN,
                              (int32_t)offset };
}

/* Compilers write only a register plus an offset, and for the frame then a load. */
static struct location from_expression(struct reader *from, bool loads)
{
    struct reader expression = take(from, number(from));
    const uint64_t reg = fixed(&expression, 1) - OP_BREG0, offset = leb128(&expression, true);
    const bool known = (!loads || fixed(&expression, 1) == OP_DEREF) && expression.at == expression.end;

    return from_register(known && !expression.failed ? reg : UINT64_MAX, offset);
}

static void set(struct machine *machine, uint64_t reg, struct location location)
{
    if (reg == REGISTER_FP)
        machine->rules.fp = location;
    else if (reg == machine->return_register)
        machine->rules.returns_to = location;
}

static void save(struct machine *machine, uint64_t reg, uint64_t units)
{
    set(machine, reg, (struct location){ BASE_FRAME, (int32_t)(units * machine->data_unit) });
}

static void restore(struct machine *machine, uint64_t reg)
{
    set(machine, reg, reg == REGISTER_FP ? machine->initial.fp : machine->initial.returns_to);
}

/* The instructions whose first operand is a register. False for any other. */
static bool run_on_register(struct machine *machine, uint64_t instruction, struct reader *from)
{
    struct frame_rules *rules = &machine->rules;
    const uint64_t reg = number(from);

    switch (instruction) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        save(machine, reg, leb128(from, instruction == CFA_OFFSET_EXTENDED_SF));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore(machine, reg);
        return true;
    case CFA_REGISTER:
        number(from);
        __attribute__((fallthrough));
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        set(machine, reg,
            (struct location){ instruction == CFA_SAME_VALUE ? BASE_UNCHANGED : BASE_UNKNOWN, 0 });
        return true;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_REGISTER:
        rules->frame =
            from_register(reg, instruction == CFA_DEF_CFA ? number(from) : (uint64_t)rules->frame.offset);
        rules->frame_is_saved = false;
        return true;
    case CFA_EXPRESSION:
        set(machine, reg, from_expression(from, false));
        return true;
    default:
        return false;
    }
}

static bool run_extended(struct machine *machine, uint64_t instruction, struct reader *from)
{
    switch (instruction) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE:
        return true;
    case CFA_GNU_ARGS_SIZE:
        number(from);
        return true;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        machine->reached += machine->code_unit * fixed(from, (size_t)1 << (instruction - CFA_ADVANCE_1));
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->remembered_count == MAX_REMEMBERED)
            return false;
        machine->remembered[machine->remembered_count++] = machine->rules;
        return true;
    case CFA_RESTORE_STATE:
        if (!machine->remembered_count)
            return false;
        machine->rules = machine->remembered[--machine->remembered_count];
        return true;
    case CFA_DEF_CFA_OFFSET:
        machine->rules.frame.offset = (int32_t)number(from);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        machine->rules.frame = from_expression(from, true);
        machine->rules.frame_is_saved = true;
        return true;
    default:
        return run_on_register(machine, instruction, from);
    }
}

static bool run(struct machine *machine, struct reader *from)
{
    while (from->at < from->end && machine->reached <= machine->goal && !from->failed) {
        const uint64_t instruction = fixed(from, 1), operand = instruction & CFA_OPERAND;

        if (instruction - operand == CFA_ADVANCE)
            machine->reached += machine->code_unit * operand;
        else if (instruction - operand == CFA_OFFSET)
            save(machine, operand, number(from));
        else if (instruction - operand == CFA_RESTORE)
            restore(machine, operand);
        else if (!run_extended(machine, instruction, from))
            return false;
    }
    return !from->failed;
}

bool frame_rules_at(const struct frame_tables *tables, uintptr_t pc, struct frame_rules *rules)
{
    uintptr_t start;
    struct reader function = find_function(tables, pc, &start);
    const uint8_t *link = function.at;
    struct reader common = entry_at(tables, link, -(int64_t)fixed(&function, 4));
    struct machine machine = { .goal = pc - start };

    read_common(&common, &machine);
    encoded(&function, machine.address_encoding);
    if (machine.goal >= encoded(&function, machine.address_encoding) || !run(&machine, &common))
        return false;
    take(&function, machine.has_augmentation ? number(&function) : 0);
    machine.initial = machine.rules;
    if (!run(&machine, &function))
        return false;
    *rules = machine.rules;
    return true;
}
