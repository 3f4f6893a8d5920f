// One run of a study.
#pragma once

#include "apps/study/plan.hpp"

namespace krylite::study {

/// Throws if the run cannot be made. Once `may_go_on` returns false, the row is cut short and of no use.
StudyRow measure(const Case& run, const Procedure& procedure, const StudySettings& settings,
                 const std::function<bool()>& may_go_on);

}  // namespace krylite::study
