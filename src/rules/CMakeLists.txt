sizediff_stage(rules USES names NEEDS yaml)
