#pragma once

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <string>

#include "core/base/error.hpp"

namespace a2av {

/// Null if the text has no document. Throws an Error if it has several, and yaml-cpp's exception if it is no
/// YAML.
inline YAML::Node only_document(const std::string& text) {
  std::vector<YAML::Node> documents;
  std::ranges::copy_if(YAML::LoadAll(text), std::back_inserter(documents),
                       [](const YAML::Node& each) { return !each.IsNull(); });
  if (documents.size() > 1)
    fail("line {}: a second document begins after ---; remove that line, or one of the two",
         documents[1].Mark().line + 1);
  return documents.empty() ? YAML::Node() : documents[0];
}

}  // namespace a2av
