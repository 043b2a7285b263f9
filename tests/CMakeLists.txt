# tests/ mirrors src/: the folder NAME becomes the program test_NAME, linked to sizediff_NAME.
# tests/scenarios compiles real programs and runs the built sizediff on them.

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC sizediff_base dep::doctest dep::json PRIVATE dep::capstone
  dep::flatbuffers)
# Tests spend their time in the code under test, so they are compiled the quickest way.
target_compile_options(test_support PUBLIC -O0)
# Under Clang 22 doctest would name a test after its line, and the files of a folder share lines.
target_compile_definitions(test_support PUBLIC DOCTEST_COUNTER=__COUNTER__)
target_precompile_headers(test_support PRIVATE <algorithm> <filesystem> <functional> <map> <random>
  <span> <fmt/format.h> <nlohmann/json.hpp>)
set_source_files_properties(support/locations.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\"")

add_custom_target(tests)
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(NOT sources)
    continue()
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(TARGET dep::lief)
    list(FILTER sources EXCLUDE REGEX "/tests/[a-z]+/without_lief/")
  else()
    list(FILTER sources EXCLUDE REGEX "/tests/[a-z]+/lief/")
  endif()
  add_executable(test_${folder} EXCLUDE_FROM_ALL ${sources})
  sizediff_compile_by_folder(test_${folder} test "${sources}" "")
  set_target_properties(test_${folder} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(test_${folder} PRIVATE test_support)
  # The precompiled header is a library's, and so is -fPIC where a program would be -fPIE.
  target_compile_options(test_${folder} PRIVATE -fPIC)
  target_precompile_headers(test_${folder} REUSE_FROM test_support)
  if(TARGET sizediff_${folder})
    target_link_libraries(test_${folder} PRIVATE sizediff_${folder})
  elseif(TARGET sizediff)
    add_dependencies(test_${folder} sizediff reference)
  endif()
  add_dependencies(tests test_${folder})
  add_test(NAME ${folder} COMMAND test_${folder})
endforeach()
if(TARGET dep::lief)
  target_link_libraries(test_read PRIVATE dep::lief)
endif()
target_sources(test_api PRIVATE ../fuzz/kernel_build.cpp ../fuzz/targets.cpp)
add_dependencies(test_api sizediff)
