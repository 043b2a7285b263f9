# sizediff_report(TARGET [ALL] [BASELINE FILE] [BUDGET FILE] [MAX_GROWTH SIZE] [RULES FILE]
#                 [OPTIONS OPTION...])
#
# Has the linker write a map beside TARGET's file, and adds two targets:
#
#   TARGET_size      prints the report, writes TARGET.size.html and TARGET.size.json, and fails if a
#                    budget is exceeded. With ALL it is part of every build.
#   TARGET_snapshot  stores the build as BASELINE, by default TARGET.snapshot in the build folder.
#
# The report compares with the baseline once there is one, and shows the build alone until then.
function(sizediff_report target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "BASELINE;BUDGET;MAX_GROWTH;RULES" "OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "sizediff_report: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${target})
  if(NOT arg_BASELINE)
    set(arg_BASELINE ${stem}.snapshot)
  endif()

  set(map "")
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL STATIC_LIBRARY)
    set(map $<TARGET_FILE:${target}>.map)
    target_link_options(${target} PRIVATE "LINKER:-Map=${map}")
  endif()

  set(rules "")
  if(arg_RULES)
    set(rules --rules ${arg_RULES})
  endif()
  set(options ${rules} ${arg_OPTIONS} -o - -o ${stem}.size.html -o ${stem}.size.json)
  if(arg_BUDGET)
    list(APPEND options --budget ${arg_BUDGET})
  endif()
  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()

  set(settings -DSIZEDIFF=${SIZEDIFF_EXECUTABLE} -DBUILD=$<TARGET_FILE:${target}> -DMAP=${map}
    -DBASELINE=${arg_BASELINE} -DMAX_GROWTH=${arg_MAX_GROWTH})
  set(script -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/SizediffRun.cmake)
  add_custom_target(${target}_size ${all} VERBATIM WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${CMAKE_COMMAND} ${settings} "-DOPTIONS=${options}" ${script})
  add_custom_target(${target}_snapshot VERBATIM WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${CMAKE_COMMAND} ${settings} "-DOPTIONS=${rules}" -DSNAPSHOT=ON ${script})
  add_dependencies(${target}_size ${target})
  add_dependencies(${target}_snapshot ${target})
endfunction()
