sizediff_stage(names USES base NEEDS demangle)
