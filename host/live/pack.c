#include "live/pack.h"

#include <string.h>

#include "text/format.h"

/* Two operands and a format's arguments, or WARPLOG_VALUES of four-component vectors. */
enum { MAX_ENTRIES = 6 * WL_MAX_VALUES, MAX_NAME_BYTES = 2048 };

struct extra {
    const void *bytes;
    uint32_t size;
};

struct packing {
    uint32_t *word;
    uint32_t bytes_left;
    char types[2 * MAX_ENTRIES + 1];
    char *type;
    struct extra extras[MAX_ENTRIES];
    struct extra *extra;
};

static uint32_t element_bytes(uint32_t type)
{
    if (type == WL_TYPE_BOOL || type == WL_TYPE_I8 || type == WL_TYPE_U8)
        return 1;
    if (type == WL_TYPE_I16 || type == WL_TYPE_U16)
        return 2;
    return type == WL_TYPE_I32 || type == WL_TYPE_U32 || type == WL_TYPE_F32 ? 4 : 8;
}

static const void *pointer_of(const struct wl_host_argument *argument)
{
    return (const void *)(uintptr_t)argument->as.pointer;
}

static void add_extra(struct packing *packing, const void *bytes, size_t size, uint32_t most, uint32_t flags)
{
    most = most < packing->bytes_left ? most : packing->bytes_left;
    uint32_t kept = size < most ? (uint32_t)size : most;

    packing->bytes_left -= kept;
    *packing->extra++ = (struct extra){bytes, kept};
    *packing->word++ = bytes ? kept | flags | (kept < size ? WL_LENGTH_CUT : 0) : WL_LENGTH_NULL;
}

static void add_string(struct packing *packing, const char *text, int64_t precision)
{
    size_t most = precision < 0 || precision > WL_MAX_STRING_BYTES ? WL_MAX_STRING_BYTES + 1 : (size_t)precision;

    *packing->type++ = WL_TYPE_STRING;
    add_extra(packing, text, text ? strnlen(text, most) : 0, WL_MAX_STRING_BYTES, 0);
}

static void add_array(struct packing *packing, const struct wl_host_argument *array)
{
    uint32_t kept = (uint32_t)array->count;
    uint32_t asked = (uint32_t)(array->count >> 32);

    *packing->type++ = WL_TYPE_ARRAY;
    *packing->type++ = (char)array->element;
    add_extra(packing, pointer_of(array), (size_t)kept * element_bytes(array->element), WL_MAX_RECORD_BYTES,
              kept < asked ? WL_LENGTH_CUT : 0);
    *packing->word++ = asked;
}

static void add_scalar(struct packing *packing, const struct wl_host_argument *argument)
{
    uint32_t type = argument->type == WL_TYPE_STRING ? WL_TYPE_POINTER : argument->type;
    uint64_t bits = argument->as.bits;

    *packing->type++ = (char)type;
    if (type == WL_TYPE_OPEN || type == WL_TYPE_CLOSE)
        return;
    if (type == WL_TYPE_F32) {
        float narrow = (float)argument->as.floating;
        memcpy(&bits, &narrow, sizeof narrow);
    }
    *packing->word++ = (uint32_t)bits;
    if (element_bytes(type) == 8)
        *packing->word++ = (uint32_t)(bits >> 32);
}

/* The format decides which strings are read, and how far. */
static void find_uses(const struct wl_host_site *site, struct wl_use *uses, uint32_t count)
{
    enum wl_form form = site->shape & 0xff;
    uint32_t operands = form >= WL_FORM_EQ ? 2 : 0;

    for (uint32_t i = 0; i < count; i++)
        uses[i] = (struct wl_use){form == WL_FORM_VALUES, WL_AMOUNT_NONE};
    if (form != WL_FORM_VALUES && form != WL_FORM_MARK && count > operands)
        wl_format_uses(site->format, uses + operands, count - operands);
}

static void add_arguments(struct packing *packing, const struct wl_host_site *site,
                          const struct wl_host_argument *arguments, uint32_t count)
{
    struct wl_use uses[MAX_ENTRIES];
    bool has_uses = false;
    const uint32_t *end = (site->shape & 0xff) == WL_FORM_MARK ? packing->word + WL_CELL_WORDS : NULL;

    for (uint32_t i = 0; i < count; i++) {
        const struct wl_host_argument *argument = &arguments[i];
        if (end && packing->word + (element_bytes(argument->type) + 3) / 4 > end)
            break;
        if (argument->type == WL_TYPE_STRING && !has_uses) {
            find_uses(site, uses, count);
            has_uses = true;
        }
        if (argument->type == WL_TYPE_STRING && uses[i].string)
            add_string(packing, pointer_of(argument),
                       uses[i].precision == WL_AMOUNT_STAR && i > 0 ? (int)argument[-1].as.bits : uses[i].precision);
        else if (argument->type == WL_TYPE_ARRAY)
            add_array(packing, argument);
        else
            add_scalar(packing, argument);
    }
}

/* Pads what has been written with zeros, and returns its rows. */
static uint32_t pad(char *start, size_t bytes)
{
    size_t rows = (bytes + WL_CELL_BYTES - 1) / WL_CELL_BYTES;

    memset(start + bytes, 0, rows * WL_CELL_BYTES - bytes);
    return (uint32_t)rows;
}

static void add_text(struct wl_packed *packed, const char *text, size_t most)
{
    size_t size = strnlen(text, most);

    memcpy(packed->text + packed->text_bytes, text, size);
    packed->text_bytes += (uint32_t)size;
    packed->text[packed->text_bytes++] = '\0';
}

void wl_pack(struct wl_packed *packed, const struct wl_host_site *site, const struct wl_host_argument *arguments,
             uint32_t count)
{
    char *rows = (char *)packed->group.words;
    struct packing packing;

    packing.word = packed->group.words;
    packing.bytes_left = WL_MAX_RECORD_BYTES;
    packing.type = packing.types;
    packing.extra = packing.extras;
    memset(rows, 0, WL_CELL_BYTES);
    add_arguments(&packing, site, arguments, count < MAX_ENTRIES ? count : MAX_ENTRIES);
    *packing.type = '\0';

    packed->rows = (site->shape & 0xff) == WL_FORM_MARK ? 1 : pad(rows, (size_t)((char *)packing.word - rows));
    for (const struct extra *extra = packing.extras; extra < packing.extra; extra++) {
        char *start = rows + (size_t)packed->rows * WL_CELL_BYTES;
        if (extra->size)
            memcpy(start, extra->bytes, extra->size);
        packed->rows += pad(start, extra->size);
    }

    packed->text_bytes = 0;
    add_text(packed, site->file, MAX_NAME_BYTES);
    add_text(packed, site->format, WL_MAX_TEXT_BYTES - 3 * MAX_NAME_BYTES - sizeof packing.types - 5);
    add_text(packed, site->source, MAX_NAME_BYTES);
    add_text(packed, site->function, MAX_NAME_BYTES);
    add_text(packed, packing.types, sizeof packing.types);
}
