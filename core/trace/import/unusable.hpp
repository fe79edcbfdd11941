#pragma once

#include <string>

namespace a2av {

/// Throws an Error if the file is in a known format that has no matrices. It says what to do instead.
void refuse_unusable(const std::string& path);

}  // namespace a2av
