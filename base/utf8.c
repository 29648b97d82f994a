#include "base/utf8.h"

size_t utf8_read(const char *text, uint32_t *code)
{
    static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 }; /* by length; below it is overlong */
    const unsigned char *bytes = (const unsigned char *)text;

    *code = bytes[0] < 0x80 ? bytes[0] : UTF8_INVALID;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 1;

    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7FU >> length);

    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 1;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    if (value < lowest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 1;
    *code = value;
    return length;
}
