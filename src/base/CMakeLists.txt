sizediff_stage(base NEEDS utf8 xxhash)
target_link_libraries(sizediff_base PUBLIC Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS "SIZEDIFF_VERSION=\"${PROJECT_VERSION}\"" SKIP_PRECOMPILE_HEADERS ON)
