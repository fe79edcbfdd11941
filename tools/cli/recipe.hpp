#pragma once

#include <vector>

#include "core/base/options.hpp"
#include "generators/families/families.hpp"

// The flags that `generate` and `sweep` share.

namespace a2av::cli {

/// Those that only some families take, without --density.
std::vector<Flag> family_flags();
/// Refuses a flag that is not this family's. With no family, all are refused.
void check_family_flags(const Arguments& arguments, const Family* family);

/// Everything but --bytes, --imbalance and --density, which `sweep` takes as lists.
Recipe read_recipe(const Arguments& arguments, std::optional<Rank> ranks);

double parse_density(std::string_view text);

}  // namespace a2av::cli
