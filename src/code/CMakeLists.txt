sizediff_stage(code USES read rules NEEDS capstone APART isa)

# These call each other's small functions for every instruction, so they are compiled together.
set_source_files_properties(memory/memory.cpp PROPERTIES UNITY_GROUP code_flow)
set_source_files_properties(isa/x86.cpp isa/x86_encoding.cpp PROPERTIES UNITY_GROUP x86)
