/* Every message of the tables is right from C++. */
#include "contexts.h"
#include "table_cxx.h"

#include <string>

int main()
{
    start_listening();
    cxx_table();
    contexts(1);
    EXPECT("check failed: 1 == 2 (1, 2): a temporary outlives the call that copies it");
    WARPLOG_CHECK_EQ(1, 2, "%s", std::string("a temporary outlives the call that copies it").c_str());
    require_messages("C++");
    return 0;
}
