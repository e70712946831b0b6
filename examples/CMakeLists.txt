warplog_add_subfolders()
