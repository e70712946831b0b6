#ifndef WL_TESTS_MACROS_UNCHANGED_CUH
#define WL_TESTS_MACROS_UNCHANGED_CUH

enum { RESULTS = 4 };

struct kernels {
    void (*print)(int *results);
    void (*print_many_formats)(int count);
    void (*index_sixteen)();
};

extern const kernels built_in, routed;

#endif
