// The kinds of saving. Each is a file here, a line in savings.cpp and a key under `savings` in the
// rules, which have its flags and names. docs/savings.md says how each is decided.
#pragma once

#include "explain/savings/prospect.h"

namespace sizediff {

Opening offer_fewer_operators(const Prospect& prospect, const Remedies& remedies);
Opening offer_fewer_dtypes(const Prospect& prospect, const Remedies& remedies);
Opening offer_no_logging(const Prospect& prospect, const Remedies& remedies);
Opening offer_no_assertions(const Prospect& prospect, const Remedies& remedies);
Opening offer_shared_helpers(const Prospect& prospect, const Remedies& remedies);
Opening offer_smaller_registry(const Prospect& prospect, const Remedies& remedies);

Opening offer_no_exception_runtime(const Prospect& prospect, const Remedies& remedies);
Opening offer_no_rtti(const Prospect& prospect, const Remedies& remedies);
Opening offer_no_unwind_tables(const Prospect& prospect, const Remedies& remedies);
Opening offer_smaller_formatter(const Prospect& prospect, const Remedies& remedies);
Opening offer_no_soft_doubles(const Prospect& prospect, const Remedies& remedies);
Opening offer_no_exit_handlers(const Prospect& prospect, const Remedies& remedies);

Opening offer_no_unused_sections(const Prospect& prospect, const Remedies& remedies);
Opening offer_folding(const Prospect& prospect, const Remedies& remedies);
Opening offer_fewer_exports(const Prospect& prospect, const Remedies& remedies);
Opening offer_packed_relocations(const Prospect& prospect, const Remedies& remedies);
Opening offer_fewer_gpu_architectures(const Prospect& prospect, const Remedies& remedies);

Opening offer_constant_tables(const Prospect& prospect, const Remedies& remedies);
Opening point_to_buffers(const Prospect& prospect, const Remedies& remedies);

}  // namespace sizediff
