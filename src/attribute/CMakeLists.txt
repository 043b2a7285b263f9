sizediff_stage(attribute USES code)
