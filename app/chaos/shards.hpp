#pragma once

#include "app/chaos/chaos.hpp"

namespace flotilla::chaos {

/// Writes the report of one of the request's shards into its folder, for `merge`.
Result<> save_shard(const Report& report, const Request& request);

}  // namespace flotilla::chaos
