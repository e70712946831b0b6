/* Reads a format far enough to know what each argument is for. */
#ifndef WARPLOG_INTERNAL_FORMAT_H
#define WARPLOG_INTERNAL_FORMAT_H

#include <warplog/internal/types.h>

namespace warplog_v1
{

enum class mistake { none, unfinished, unknown, writes, wide, long_double, positional };

enum { NO_PRECISION = -1, STAR_PRECISION = -2 };

struct use {
    family kind;   /* unknown: the format has no use for this argument */
    int precision; /* of a string */
};

/* Steps through a format's arguments, a `*` being one. */
struct format_walk {
    const char *at;
    mistake error = mistake::none;
    int stage = 0; /* 1: after the width; 2: after the precision */
    int precision = NO_PRECISION;

    WL_BOTH constexpr explicit format_walk(const char *format) : at(format)
    {
    }

    WL_BOTH constexpr bool take(const char *set)
    {
        for (; *set; set++)
            if (*at == *set)
                return at++, true;
        return false;
    }

    WL_BOTH constexpr int take_number()
    {
        int number = 0;
        for (; *at >= '0' && *at <= '9'; at++)
            number = number < 100000 ? number * 10 + (*at - '0') : number;
        return number;
    }

    WL_BOTH constexpr bool find_conversion()
    {
        while (*at)
            if (*at++ == '%' && !take("%"))
                return true;
        return false;
    }

    WL_BOTH constexpr use conversion()
    {
        bool is_long = false;
        while (take("hljzt"))
            is_long = at[-1] == 'l';
        if (is_long && (*at == 'c' || *at == 's'))
            return refuse(mistake::wide);
        if (take("diouxXc"))
            return {family::integer, NO_PRECISION};
        if (take("fFeEgGaA"))
            return {family::real, NO_PRECISION};
        if (take("s"))
            return {family::string, precision};
        if (take("p"))
            return {family::pointer, NO_PRECISION};
        return refuse(*at == '\0'  ? mistake::unfinished
                      : *at == 'n' ? mistake::writes
                      : *at == 'L' ? mistake::long_double
                      : *at == '$' ? mistake::positional
                      : take("CS") ? mistake::wide
                                   : mistake::unknown);
    }

    WL_BOTH constexpr use refuse(mistake why)
    {
        error = why;
        return {family::unknown, NO_PRECISION};
    }

    /* Gives family::unknown at the end, and from the first mistake on. */
    WL_BOTH constexpr use next()
    {
        if (error != mistake::none || (stage == 0 && !find_conversion()))
            return {family::unknown, NO_PRECISION};
        if (stage == 0) {
            while (take("-+ #0")) {}
            stage = 1;
            precision = NO_PRECISION;
            if (take("*"))
                return {family::integer, NO_PRECISION};
            take_number();
        }
        if (stage == 1 && take(".")) {
            stage = 2;
            precision = take("*") ? STAR_PRECISION : take_number();
            if (precision == STAR_PRECISION)
                return {family::integer, NO_PRECISION};
        }
        stage = 0;
        return conversion();
    }
};

struct format_plan {
    use uses[WL_MAX_ARGUMENTS + 1];
    int count;
    mistake error;

    WL_BOTH constexpr use operator[](int index) const
    {
        return uses[index < WL_MAX_ARGUMENTS ? index : WL_MAX_ARGUMENTS];
    }
};

WL_BOTH constexpr format_plan plan_format(const char *format)
{
    format_plan plan = {};
    format_walk walk(format);

    for (use next = walk.next(); next.kind != family::unknown; next = walk.next(), plan.count++)
        if (plan.count < WL_MAX_ARGUMENTS)
            plan.uses[plan.count] = next;
    plan.error = walk.error;
    return plan;
}

template <family Wanted, family Given>
struct argument_check {
    static_assert(Wanted != family::integer || Given == family::integer,
                  "warplog: wrong kind of argument: %d, %i, %u, %o, %x, %c and * need an integer");
    static_assert(Wanted != family::real || Given == family::real,
                  "warplog: wrong kind of argument: %f, %e, %g and %a need a floating-point value");
    static_assert(Wanted != family::string || Given == family::string,
                  "warplog: wrong kind of argument: %s needs a string (a pointer to char)");
    static_assert(Wanted != family::pointer || Given == family::pointer || Given == family::string,
                  "warplog: wrong kind of argument: %p needs a pointer");
    static constexpr family wanted = Wanted;
};

template <mistake Error, int Wanted, int Given>
struct format_check {
    static_assert(Error != mistake::unfinished,
                  "warplog: the format ends inside a conversion; write %% for a percent sign");
    static_assert(Error != mistake::unknown, "warplog: the format has an unknown conversion");
    static_assert(Error != mistake::writes, "warplog: %n is not supported");
    static_assert(Error != mistake::wide, "warplog: wide characters (%lc, %ls) are not supported");
    static_assert(Error != mistake::long_double, "warplog: long double (%L) is not supported");
    static_assert(Error != mistake::positional, "warplog: positional arguments (%1$d) are not supported");
    static_assert(Error != mistake::none || Given >= Wanted, "warplog: too few arguments for the format");
    static_assert(Error != mistake::none || Given <= Wanted, "warplog: too many arguments for the format");
    static_assert(Given <= WL_MAX_ARGUMENTS, "warplog: too many arguments: the limit is 64");
    static constexpr bool passed = true;
};

} // namespace warplog_v1

#endif
