#include "collector/monitor/code/module_file.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PROGRAM_HEADERS = 64, NOTES_BYTES = 1024 };

static bool read_at(const struct module_file *file, uint64_t offset, void *bytes, size_t size)
{
    return offset <= INT64_MAX && pread(file->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_loaded(const struct module_file *file, uint64_t address, void *bytes, size_t size)
{
    for (const struct segment *s = file->segments; s < file->segments + file->segment_count; s++)
        if (address - s->address < s->size)
            return read_at(file, s->offset + (address - s->address), bytes, size);
    return false;
}

static void read_build_id(struct module_file *file, const Elf64_Phdr *header)
{
    unsigned char notes[NOTES_BYTES];
    const size_t size = header->p_filesz < sizeof notes ? header->p_filesz : sizeof notes;
    const size_t padding = header->p_align == 8 ? 7 : 3;
    Elf64_Nhdr note;

    if (!read_at(file, header->p_offset, notes, size))
        return;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        const size_t name = at + sizeof note, value = (name + note.n_namesz + padding) & ~padding;

        if (value + note.n_descsz > size)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU
            && memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0
            && note.n_descsz <= MAX_BUILD_ID_BYTES)
            for (size_t i = 0; i < note.n_descsz; i++)
                snprintf(file->build_id + 2 * i, 3, "%02x", notes[value + i]);
        at = (value + note.n_descsz + padding) & ~padding;
    }
}

bool module_file_read(struct module_file *file, int fd)
{
    Elf64_Phdr headers[MAX_PROGRAM_HEADERS];
    Elf64_Ehdr elf;

    *file = (struct module_file){ .fd = fd };
    if (!read_at(file, 0, &elf, sizeof elf) || memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0
        || elf.e_ident[EI_CLASS] != ELFCLASS64 || elf.e_phentsize != sizeof *headers
        || elf.e_phnum > MAX_PROGRAM_HEADERS
        || !read_at(file, elf.e_phoff, headers, elf.e_phnum * sizeof *headers))
        return false;
    for (const Elf64_Phdr *header = headers; header < headers + elf.e_phnum; header++) {
        if (header->p_type == PT_LOAD && file->segment_count < MAX_SEGMENTS)
            file->segments[file->segment_count++] =
                (struct segment){ header->p_offset, header->p_vaddr, header->p_filesz };
        else if (header->p_type == PT_GNU_EH_FRAME)
            file->unwind_index = header->p_vaddr;
        else if (header->p_type == PT_NOTE && !file->build_id[0])
            read_build_id(file, header);
    }
    return true;
}

bool module_file_address(const struct module_file *file, uint64_t offset, uint64_t *address)
{
    for (const struct segment *s = file->segments; s < file->segments + file->segment_count; s++)
        if (offset - s->offset < s->size) {
            *address = s->address + (offset - s->offset);
            return true;
        }
    return false;
}

/* .eh_frame_hdr as linkers write it: a header, then entries sorted by function, relative to the header. */
struct index_header {
    unsigned char encodings[4];
    int32_t frames;
    uint32_t count;
};

struct index_entry {
    int32_t function, description;
};

/* The start of an entry of .eh_frame, in the encoding that compilers use unless the code model is large. */
struct description {
    uint32_t length, common_part;
    int32_t function; /* relative to this field */
    uint32_t size;
};

/* Version 1; pcrel | sdata4; udata4; datarel | sdata4. */
static const unsigned char usual_encodings[] = { 1, 0x1b, 0x03, 0x3b };

static uint64_t displaced(uint64_t address, int64_t by)
{
    return address + (uint64_t)by;
}

bool module_file_function(const struct module_file *file, uint64_t address, struct extent_of_code *function)
{
    const uint64_t index = file->unwind_index;
    struct index_header header;
    struct index_entry entry, found = { 0, 0 };
    struct description description;

    if (!index || !read_loaded(file, index, &header, sizeof header)
        || memcmp(header.encodings, usual_encodings, sizeof usual_encodings) != 0)
        return false;
    for (uint64_t low = 0, high = header.count; low < high;) {
        const uint64_t middle = (low + high) / 2;

        if (!read_loaded(file, index + sizeof header + middle * sizeof entry, &entry, sizeof entry))
            return false;
        if (displaced(index, entry.function) <= address) {
            found = entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }

    const uint64_t at = displaced(index, found.description), start = displaced(index, found.function);
    if (!found.description || !read_loaded(file, at, &description, sizeof description)
        || displaced(at + offsetof(struct description, function), description.function) != start)
        return false;
    *function = (struct extent_of_code){ start, start + description.size };
    return address < function->end;
}
