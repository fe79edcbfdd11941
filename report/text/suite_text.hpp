#pragma once

#include <span>
#include <string>

#include "analysis/score/score.hpp"

namespace a2av {

/// "standard, version 1"
std::string suite_title(const suite::Manifest& manifest);

/// Slow hosts, missing launches and the like, a sentence each.
std::vector<std::string> suite_findings(const suite::SuiteResults& results);
std::string suite_text(const suite::SuiteResults& results);
std::string suite_json(const suite::SuiteResults& results);

struct ScoredSide {
  std::string path;
  suite::Score score;
};

struct Scores {
  suite::Manifest sent;
  std::string baseline;
  std::vector<ScoredSide> sides{};
  double threshold = 0;
  std::vector<Ranked> ranking{};
};

/// Which is faster and by how much, in a sentence.
std::string score_sentence(const std::string& baseline, const std::string& other, const suite::Score& score,
                           double threshold);
std::string scores_text(const Scores& scores);
std::string scores_json(const Scores& scores);

}  // namespace a2av
