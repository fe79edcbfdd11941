#pragma once

#include <string>

#include "report/document/document.hpp"
#include "tools/tuning/confirmation.hpp"
#include "tools/tuning/tune.hpp"

namespace a2av {

/// What is set and predicted, or why nothing is. The settings file opens with it too.
std::string tuning_summary(const tuning::Tuning& tuning);
std::string tuning_text(const tuning::Tuning& tuning, const std::string& settings_path);
std::string tuning_json(const tuning::Tuning& tuning, const std::string& settings_path);

/// Of the file at `path`, for a page.
report::Document settings_document(const std::string& path, const tuning::Settings& settings);

std::string confirmation_text(const tuning::Confirmation& confirmation);
std::string confirmation_json(const tuning::Confirmation& confirmation);

}  // namespace a2av
