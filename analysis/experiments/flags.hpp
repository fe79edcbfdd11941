#pragma once

#include <span>

#include "analysis/experiments/design.hpp"
#include "core/base/options.hpp"
#include "core/result_format/output_folder.hpp"

// The flags that the replay and the model share. One that a command does not have has its default.
namespace a2av {

/// Its place in the catalogue.
Id parse_exchange(std::string_view name);

DesignOptions design_options(const Arguments& arguments);
/// `words` start with the program's name.
OutputOptions output_options(const Arguments& arguments, std::span<const std::string> words);

}  // namespace a2av
