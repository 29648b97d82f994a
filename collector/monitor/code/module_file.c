#include "collector/monitor/code/module_file.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_PROGRAM_HEADERS = 64, NOTES_BYTES = 1024 };
enum { SYMBOLS_PER_READ = 1024, MAX_SYMBOLS = 1 << 19 }; /* past that, a watcher would be held up */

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
    file->sections = elf.e_shoff;
    file->section_count = elf.e_shnum;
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

bool module_file_has_build_id(const struct module_file *file)
{
    struct module_file now;

    return module_file_read(&now, file->fd) && strcmp(now.build_id, file->build_id) == 0;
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

/* Returns whether `known` holds the address, and then makes it the result. Otherwise it narrows the gap. */
static bool narrow(struct extent_of_code *gap, uint64_t address, struct extent_of_code known)
{
    if (known.start <= address && address < known.end) {
        *gap = known;
        return true;
    }
    if (known.start > address && known.start < gap->end)
        gap->end = known.start;
    else if (known.end <= address && known.end > gap->start)
        gap->start = known.end;
    return false;
}

static bool find_by_unwinding(const struct module_file *file, uint64_t address, struct extent_of_code *gap)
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
        const uint64_t start = displaced(index, entry.function);
        narrow(gap, address, (struct extent_of_code){ start, start });
        if (start <= address) {
            found = entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }

    const uint64_t at = displaced(index, found.description), start = displaced(index, found.function);
    return found.description && read_loaded(file, at, &description, sizeof description)
           && displaced(at + offsetof(struct description, function), description.function) == start
           && narrow(gap, address, (struct extent_of_code){ start, start + description.size });
}

static bool find_in_table(const struct module_file *file, const Elf64_Shdr *table, uint64_t address,
                          struct extent_of_code *gap)
{
    const uint64_t all = table->sh_size / sizeof(Elf64_Sym);
    Elf64_Sym symbols[SYMBOLS_PER_READ];

    for (uint64_t first = 0; first < all && first < MAX_SYMBOLS; first += SYMBOLS_PER_READ) {
        const size_t count = all - first < SYMBOLS_PER_READ ? all - first : SYMBOLS_PER_READ;

        if (!read_at(file, table->sh_offset + first * sizeof *symbols, symbols, count * sizeof *symbols))
            return false;
        for (const Elf64_Sym *s = symbols; s < symbols + count; s++)
            if (ELF64_ST_TYPE(s->st_info) == STT_FUNC && s->st_shndx != SHN_UNDEF
                && narrow(gap, address, (struct extent_of_code){ s->st_value, s->st_value + s->st_size }))
                return true;
    }
    return false;
}

/* Kernels written in assembler, as those of OpenBLAS are, often have no unwinding tables. */
static bool find_by_symbols(const struct module_file *file, uint64_t address, struct extent_of_code *gap)
{
    Elf64_Shdr section;

    for (uint64_t i = 0; i < file->section_count; i++) {
        if (!read_at(file, file->sections + i * sizeof section, &section, sizeof section))
            return false;
        if ((section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
            && find_in_table(file, &section, address, gap))
            return true;
    }
    return false;
}

bool module_file_function(const struct module_file *file, uint64_t address, struct extent_of_code *function)
{
    *function = (struct extent_of_code){ address, address + 1 };
    for (const struct segment *s = file->segments; s < file->segments + file->segment_count; s++)
        if (address - s->address < s->size)
            *function = (struct extent_of_code){ s->address, s->address + s->size };
    return find_by_unwinding(file, address, function) || find_by_symbols(file, address, function);
}
