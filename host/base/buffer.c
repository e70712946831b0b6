#include "base/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *wl_buffer_grow(struct wl_buffer *buffer, size_t more)
{
    size_t capacity = buffer->size + more + buffer->capacity / 2 + 64;
    char *data = more < SIZE_MAX / 4 ? realloc(buffer->data, capacity) : NULL;

    if (!data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

void wl_buffer_add(struct wl_buffer *buffer, const void *bytes, size_t size)
{
    char *room = size ? wl_buffer_reserve(buffer, size) : NULL;

    if (room) {
        memcpy(room, bytes, size);
        buffer->size += size;
    }
}

void wl_buffer_add_text(struct wl_buffer *buffer, const char *text)
{
    wl_buffer_add(buffer, text, strlen(text));
}

void wl_buffer_printf(struct wl_buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *room = size > 0 ? wl_buffer_reserve(buffer, (size_t)size + 1) : NULL;
    if (!room)
        return;
    va_start(arguments, format);
    buffer->size += (size_t)vsnprintf(room, (size_t)size + 1, format, arguments);
    va_end(arguments);
}

const char *wl_buffer_text(struct wl_buffer *buffer)
{
    char *end = wl_buffer_reserve(buffer, 1);

    if (!end)
        return "";
    *end = '\0';
    return buffer->data;
}

void wl_buffer_free(struct wl_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct wl_buffer){0};
}
