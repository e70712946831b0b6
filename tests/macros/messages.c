/* Every message of the table is right from C. */
#include "table.h"

/* C warns where an inline function that is not static uses one that is. */
inline int from_inline(int value)
{
    WARPLOG_VALUES(value);
    return WARPLOG_CHECK_EQ(WARPLOG_CHECK_GT(value, 0), 1, "%d", WARPLOG_CHECK_NE(value, 0));
}
extern int from_inline(int value);

int main(void)
{
    start_listening();
    common_table();
    EXPECT("value=5"), require(from_inline(5), "nested checks hold");
    require_messages("C");
    return 0;
}
