sizediff_stage(rules USES names NEEDS yaml)

file(GLOB rule_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/*.yaml)
sizediff_embed(sizediff_rules built_in_rule_files ${rule_files})
