sizediff_stage(cli USES api NEEDS cli11)

add_executable(sizediff main.cpp)
target_link_libraries(sizediff PRIVATE sizediff_cli)
set_target_properties(sizediff PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(sizediff_reference reference/main.cpp)
target_link_libraries(sizediff_reference PRIVATE sizediff_cli)
