#pragma once

#include "generator/tools/explain/report.h"
#include "ir/plan.h"

namespace heddle::explain {

PlanReport report_on(const ir::Plan& plan);

}  // namespace heddle::explain
