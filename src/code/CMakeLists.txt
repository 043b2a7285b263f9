sizediff_stage(code USES read rules NEEDS capstone)
