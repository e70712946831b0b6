#include "symbols.h"

#ifdef WL_HAVE_LIBDW

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "index.h"
#include "names.h"

#define ELFUTILS_CALLS(X)                                                                                            \
    X(dwfl_begin)                                                                                                    \
    X(dwfl_report_elf)                                                                                               \
    X(dwfl_report_end) X(dwfl_build_id_find_debuginfo) X(dwfl_module_getsymtab) X(dwfl_module_getsym_info)           \
        X(dwfl_module_getdwarf) X(dwarf_addrdie) X(dwarf_get_units) X(dwarf_haspc) X(dwarf_child) X(dwarf_siblingof) \
            X(dwarf_tag) X(dwarf_attr) X(dwarf_attr_integrate) X(dwarf_formstring) X(dwarf_formudata)                \
                X(dwarf_getsrc_die) X(dwarf_linesrc) X(dwarf_lineno) X(dwarf_getsrcfiles) X(dwarf_filesrc)

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define DECLARE(name) __typeof__(name) *name;
static struct {
    ELFUTILS_CALLS(DECLARE)
    bool loaded;
} dw;

struct function {
    uintptr_t start, end;
    const char *symbol;
};

struct wl_object_symbols {
    Dwfl *session;
    Dwfl_Module *module;
    struct function *functions; /* by address: elfutils would read every symbol for every lookup */
    size_t function_count;
};

bool wl_symbols_load(void)
{
    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    int missing = 0;
    if (!library)
        return false;
#define FIND(name) dw.name = (__typeof__(dw.name))dlsym(library, #name), missing += !dw.name;
    ELFUTILS_CALLS(FIND)
    dw.loaded = missing == 0;
    return dw.loaded;
}

static int by_start(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void index_functions(struct wl_object_symbols *symbols)
{
    int count = dw.dwfl_module_getsymtab(symbols->module);
    symbols->functions = count > 0 ? malloc((size_t)count * sizeof *symbols->functions) : NULL;
    if (!symbols->functions)
        return;
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dw.dwfl_module_getsym_info(symbols->module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
            symbols->functions[symbols->function_count++] = (struct function){start, start + symbol.st_size, name};
    }
    qsort(symbols->functions, symbols->function_count, sizeof *symbols->functions, by_start);
}

/* Separate debug files are found by build id alone: the usual search may ask a server, in the middle of a launch. */
static void read_symbols(const struct wl_object *object, struct wl_object_symbols *symbols)
{
    static Dwfl_Callbacks callbacks;
    int descriptor = open(object->is_program ? "/proc/self/exe" : object->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    callbacks.find_debuginfo = dw.dwfl_build_id_find_debuginfo;
    symbols->session = dw.dwfl_begin(&callbacks);
    if (symbols->session)
        symbols->module =
            dw.dwfl_report_elf(symbols->session, object->path, object->path, descriptor, object->base, true);
    if (!symbols->module) {
        close(descriptor);
        return;
    }
    dw.dwfl_report_end(symbols->session, NULL, NULL);
    index_functions(symbols);
}

static const struct wl_object_symbols *symbols_of(struct wl_object *object)
{
    static const struct wl_object_symbols none;
    if (!object->symbols && dw.loaded) {
        object->symbols = calloc(1, sizeof *object->symbols);
        if (object->symbols)
            read_symbols(object, object->symbols);
    }
    return object->symbols ? object->symbols : &none;
}

static int holds(const void *address, const void *candidate)
{
    const struct function *function = candidate;
    return (*(const uintptr_t *)address >= function->end) - (*(const uintptr_t *)address < function->start);
}

const char *wl_object_function(struct wl_object *object, uintptr_t address)
{
    const struct wl_object_symbols *symbols = symbols_of(object);
    if (symbols->function_count == 0)
        return "";
    const struct function *found = bsearch(&address, symbols->functions, symbols->function_count, sizeof *found, holds);
    return found ? wl_plain_name(found->symbol) : "";
}

/* clang writes no table of units by address. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit)
{
    Dwarf_CU *at = NULL;
    if (dw.dwarf_addrdie(dwarf, address, unit))
        return true;
    while (dw.dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL) == 0)
        if (dw.dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

/* The functions around an address, outermost first. */
struct scopes {
    Dwarf_Addr address;
    bool thorough; /* look inside other functions and types too, where gcc puts lambdas */
    size_t count;
    Dwarf_Die functions[WL_MAX_INLINED];
};

// NOLINTNEXTLINE(misc-no-recursion): as deep as the source's scopes
static bool find_scopes(Dwarf_Die *parent, struct scopes *scopes)
{
    Dwarf_Die child;
    for (int end = dw.dwarf_child(parent, &child); !end; end = dw.dwarf_siblingof(&child, &child)) {
        int tag = dw.dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if ((is_function || tag == DW_TAG_lexical_block) && dw.dwarf_haspc(&child, scopes->address) > 0) {
            if (is_function && scopes->count < WL_MAX_INLINED)
                scopes->functions[scopes->count++] = child;
            find_scopes(&child, scopes);
            return true;
        }
        if ((scopes->thorough || tag == DW_TAG_namespace) && find_scopes(&child, scopes))
            return true;
    }
    return false;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dw.dwarf_formstring(dw.dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dw.dwarf_formudata(dw.dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

static const char *function_name(Dwarf_Die *die)
{
    const char *name = text_of(die, DW_AT_linkage_name);
    name = name ? name : text_of(die, DW_AT_name);
    return name ? wl_plain_name(name) : "";
}

/* Absolute, so that a report can show the line from any folder. */
static const char *source_path(Dwarf_Die *unit, const char *file)
{
    char path[PATH_MAX];
    const char *folder = text_of(unit, DW_AT_comp_dir);
    if (!file)
        return "";
    if (file[0] != '/' && folder && snprintf(path, sizeof path, "%s/%s", folder, file) < (int)sizeof path)
        return wl_intern(path);
    return wl_intern(file);
}

static struct wl_place call_of(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files = NULL;
    dw.dwarf_getsrcfiles(unit, &files, NULL);
    const char *file = dw.dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL);
    return (struct wl_place){"", source_path(unit, file), (uint32_t)number_of(inlined, DW_AT_call_line)};
}

size_t wl_object_places(struct wl_object *object, uintptr_t address, struct wl_place places[WL_MAX_INLINED])
{
    const char *outermost = wl_object_function(object, address);
    Dwarf_Addr bias = 0;
    Dwfl_Module *module = symbols_of(object)->module;
    Dwarf *dwarf = module ? dw.dwfl_module_getdwarf(module, &bias) : NULL;
    struct scopes scopes = {.address = address - bias};
    Dwarf_Die unit;
    Dwarf_Line *row =
        dwarf && find_unit(dwarf, scopes.address, &unit) ? dw.dwarf_getsrc_die(&unit, scopes.address) : NULL;
    int line = 0;

    places[0] = (struct wl_place){outermost, object->path, 0};
    if (!row || dw.dwarf_lineno(row, &line) != 0)
        return 1;
    places[0] = (struct wl_place){outermost, source_path(&unit, dw.dwarf_linesrc(row, NULL, NULL)), (uint32_t)line};
    if (!find_scopes(&unit, &scopes)) {
        scopes.thorough = true;
        find_scopes(&unit, &scopes);
    }
    size_t count = 1;
    for (; count < scopes.count; count++) {
        Dwarf_Die *inlined = &scopes.functions[scopes.count - count];
        places[count - 1].function = function_name(inlined);
        places[count] = call_of(&unit, inlined);
    }
    places[count - 1].function = outermost[0] || !scopes.count ? outermost : function_name(&scopes.functions[0]);
    return count;
}

#else

bool wl_symbols_load(void)
{
    return false;
}

const char *wl_object_function(struct wl_object *object, uintptr_t address)
{
    (void)object, (void)address;
    return "";
}

size_t wl_object_places(struct wl_object *object, uintptr_t address, struct wl_place places[WL_MAX_INLINED])
{
    (void)address;
    places[0] = (struct wl_place){"", object->path, 0};
    return 1;
}

#endif
