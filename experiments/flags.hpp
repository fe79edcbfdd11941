#pragma once

#include <span>

#include "base/options.hpp"
#include "experiments/design.hpp"
#include "result/output_folder.hpp"

// The flags that the replay and the model share. One that a command does not have has its default.
namespace a2av {

/// Its place in the catalogue.
Id parse_exchange(std::string_view name);

DesignOptions design_options(const Arguments& arguments);
/// `words` start with the program's name.
OutputOptions output_options(const Arguments& arguments, std::span<const std::string> words);

}  // namespace a2av
