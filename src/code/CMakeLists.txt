sizediff_stage(code USES read rules NEEDS capstone)

# These call each other's small functions for every instruction, so they are compiled together.
set_target_properties(sizediff_code PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(flow/value.cpp flow/machine_state.cpp flow/tracker.cpp memory/memory.cpp
  PROPERTIES UNITY_GROUP tracker)
set_source_files_properties(isa/x86.cpp isa/x86_encoding.cpp PROPERTIES UNITY_GROUP x86)
set_source_files_properties(rehearsal/word.cpp rehearsal/paper_state.cpp rehearsal/stage.cpp
  rehearsal/player.cpp rehearsal/string_functions.cpp rehearsal/rehearsal.cpp PROPERTIES UNITY_GROUP rehearsal)
