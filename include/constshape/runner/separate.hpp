#pragma once

// What CONSTSHAPE_SEPARATE_RUNNER leaves out of runner.hpp, for any network. One file of a program includes this.

#include <constshape/config/hide_macros.hpp>

#include <constshape/runner/run.hpp>

namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail {

template int run_job<false, false>(const Job&);
template int run_job<false, true>(const Job&);
template int run_job<true, false>(const Job&);
template int run_job<true, true>(const Job&);

}  // namespace constshape::cpu::inline CONSTSHAPE_DETAIL_ISA::detail

#include <constshape/config/restore_macros.hpp>
