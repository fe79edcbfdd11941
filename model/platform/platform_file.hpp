#pragma once

#include <string>
#include <vector>

#include "model/platform/parameters.hpp"

namespace a2av::model {

/// An input's total, in seconds.
struct FittedInput {
  std::string name;
  double measured = 0;
  double predicted = 0;
};

struct Calibration {
  ParameterSets platform;
  std::string mpi{};  ///< that the algorithm is taken from; empty if it was chosen by fit
  std::vector<FittedInput> inputs{};
  std::vector<std::string> undetermined{};  ///< parameters that the data do not pin down
  std::vector<std::string> published{};     ///< those that they cannot tell, and other machines did
};

/// In a few words; empty for a parameter that the data pin down.
std::string_view standing_of(const Calibration& calibration, const ParameterRow& row);

/// The least and the most that a parameter is in any of the sets.
std::pair<double, double> span_of(const ParameterSets& platform, const ParameterRow& row);

std::string platform_file_text(const Calibration& calibration);
/// `name` is for messages. What the text leaves out has its default.
ParameterSets parse_platform(std::string_view text, const std::string& name);
ParameterSets read_platform(const std::string& path);

}  // namespace a2av::model
