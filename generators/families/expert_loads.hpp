#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace a2av {

/// A table of tokens by expert. Each step, layer, text or model that it tells apart gives one list, in the
/// order of their first rows. An expert without a row has none.
std::vector<std::vector<double>> parse_expert_loads(std::string_view text, const std::string& name);

}  // namespace a2av
