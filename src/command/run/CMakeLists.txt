if(WIN32)
  add_library(wl_run INTERFACE)
  return()
endif()
warplog_add_folder(run USES command show
  SOURCES dump_files.c gpu_turns.c hang_watch.c roster.c save_snapshot.c stop.c take_snapshots.c)
