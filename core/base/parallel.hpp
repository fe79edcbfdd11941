#pragma once

#include <cstddef>
#include <functional>

namespace a2av {

/// Calls `work` with 0 to `count` - 1, on a few threads. An exception comes out once all have ended.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace a2av
