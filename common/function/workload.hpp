// A user's function as a workload.
#pragma once

#include <memory>

#include "common/function/description.hpp"
#include "common/workload.hpp"

namespace lanewarp::function {

/// `function` must outlive it.
std::unique_ptr<const Workload> make_workload(const Description& function);

}  // namespace lanewarp::function
