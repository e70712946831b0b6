warplog_add_suite(settings capture.c values.c messages.c filter.c process.c notice.c)
