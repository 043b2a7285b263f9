# How a folder under src/ becomes a library.

# The standard headers take most of each file's compile time, so they are compiled once.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(sizediff_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(sizediff_precompiled PRIVATE dep::fmt)
target_precompile_headers(sizediff_precompiled PRIVATE
  <algorithm> <array> <filesystem> <functional> <map> <memory> <optional> <set> <span> <string>
  <unordered_map> <unordered_set> <vector> <fmt/format.h>)

# The files of one folder are compiled as one, which takes a third of the time, so their private
# names must differ. Those of the folders `apart` are variants of one thing, with the same names.
function(sizediff_compile_by_folder target name sources apart)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SIZEDIFF_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    if(folder STREQUAL "" OR NOT folder IN_LIST apart)
      string(MAKE_C_IDENTIFIER "${name}/${folder}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# sizediff_stage(NAME [USES FOLDER...] [NEEDS DEPENDENCY...] [APART SUBFOLDER...])
# Makes sizediff_NAME from every source in the current folder.
function(sizediff_stage name)
  cmake_parse_arguments(PARSE_ARGV 1 stage "" "" "USES;NEEDS;APART")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM stage_USES PREPEND sizediff_)
  list(TRANSFORM stage_NEEDS PREPEND dep::)
  set(target sizediff_${name})
  add_library(${target} STATIC ${sources} ${PROJECT_BINARY_DIR}/precompiled.cpp)
  sizediff_compile_by_folder(${target} ${name} "${sources}" "${stage_APART}")
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PUBLIC ${stage_USES} dep::fmt PRIVATE ${stage_NEEDS})
  target_precompile_headers(${target} REUSE_FROM sizediff_precompiled)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
    $<$<BOOL:${SIZEDIFF_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # It takes each file of a folder for a header.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  # At -O2 GCC 12 sees overflows and overlaps in std::string's own code that are not there.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-array-bounds -Wno-restrict -Wno-stringop-overflow)
  endif()
endfunction()

# sizediff_embed(TARGET FUNCTION FILE...)
# Compiles files in, as `std::span<const EmbeddedFile> sizediff::FUNCTION()`.
function(sizediff_embed target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(OUTPUT ${output} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} "-DFILES=${ARGN}"
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  target_sources(${target} PRIVATE ${output})
endfunction()
