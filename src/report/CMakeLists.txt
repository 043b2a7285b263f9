sizediff_stage(report USES explain NEEDS json zlib)

set(page_files ${CMAKE_CURRENT_SOURCE_DIR}/html/page.html)
foreach(pattern script/*.js style/*.css)
  file(GLOB parts CONFIGURE_DEPENDS html/${pattern})
  cmake_path(GET pattern EXTENSION extension)
  set(bundle ${CMAKE_CURRENT_BINARY_DIR}/page${extension})
  add_custom_command(OUTPUT ${bundle} ${bundle}.sha256 VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${bundle} "-DFILES=${parts}"
            -P ${PROJECT_SOURCE_DIR}/cmake/BundlePage.cmake
    DEPENDS ${parts} ${PROJECT_SOURCE_DIR}/cmake/BundlePage.cmake)
  list(APPEND page_files ${bundle} ${bundle}.sha256)
endforeach()
sizediff_embed(sizediff_report page_files ${page_files})
