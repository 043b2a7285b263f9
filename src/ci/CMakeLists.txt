sizediff_stage(ci USES report NEEDS curl json yaml)
target_link_libraries(sizediff_ci PRIVATE ${CMAKE_DL_LIBS})
