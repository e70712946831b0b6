/* Takes the macros' arguments apart in standard C11 and C++14, where `...` may not be empty. */
#ifndef WARPLOG_INTERNAL_ARGUMENTS_H
#define WARPLOG_INTERNAL_ARGUMENTS_H

#define WL_PASTE(a, b) WL_PASTE_NOW(a, b)
#define WL_PASTE_NOW(a, b) a##b

#define WL_FIRST(...) WL_PICK_1(__VA_ARGS__, ~)
#define WL_PICK_1(a, ...) a
#define WL_PICK_2(a, b, ...) b
#define WL_PICK_3(a, b, c, ...) c

/* 1 if the argument is WL_END, else 0. */
#define WL_IS_END(argument) WL_PROBE(argument(), 0, ~)
#define WL_PROBE(...) WL_PICK_2(__VA_ARGS__)
#define WL_END() ~, 1

/* The one or two operands and then the message, which is "" if none was given. */
#define WL_WITH_MESSAGE(place, ...) \
    WL_PASTE(WL_ADD_MESSAGE_, WL_IS_END(WL_PICK_##place(__VA_ARGS__, WL_END, ~)))(__VA_ARGS__)
#define WL_ADD_MESSAGE_0(...) __VA_ARGS__
#define WL_ADD_MESSAGE_1(...) __VA_ARGS__, ""
#define WL_APPLY(macro, ...) macro(__VA_ARGS__)

#define WL_SHAPE(form, level) ((wl_u32)(form) | (wl_u32)(level) << 8)
#define WL_FAILURE_SHAPE(form, flags) (WL_SHAPE(form, WARPLOG_LEVEL_ERROR) | (wl_u32)(flags))

#define WL_TEST(flags, source, ...) \
    WL_APPLY(WL_CONDITION, WL_FAILURE_SHAPE(WL_FORM_CONDITION, flags), source, WL_WITH_MESSAGE(2, __VA_ARGS__))
#define WL_COMPARE(form, flags, source, ...) \
    WL_APPLY(WL_COMPARISON, WL_FAILURE_SHAPE(form, flags), source, WL_WITH_MESSAGE(3, __VA_ARGS__))

#endif
