sizediff_stage(read USES names NEEDS archive dw flatbuffers lz4 zlib zstd APART map/dialects model)
target_link_libraries(sizediff_read PRIVATE ${CMAKE_DL_LIBS})

# See lief/contained.h. The sanitizers reserve more addresses than its limit on memory allows.
if(TARGET dep::lief)
  add_executable(sizediff_lief lief/main.cpp)
  set_target_properties(sizediff_lief PROPERTIES
    OUTPUT_NAME sizediff-lief RUNTIME_OUTPUT_DIRECTORY ${SIZEDIFF_LIEF_FOLDER})
  target_include_directories(sizediff_lief PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(sizediff_lief PRIVATE dep::lief)
  target_compile_options(sizediff_lief PRIVATE -fno-sanitize=all -Wall -Wextra -Wshadow
    -Wno-missing-field-initializers)
  target_link_options(sizediff_lief PRIVATE -fno-sanitize=all)
  add_dependencies(sizediff_read sizediff_lief)
endif()
