#pragma once

#include <span>

#include "core/base/files.hpp"
#include "core/result_format/result.hpp"

namespace a2av {

/// One tidy table of any number of results. Each row begins with the facts of its result.
struct TableOfResults {
  std::string_view name;
  std::string_view description;
  void (*write)(Output&, std::span<const Result>, std::span<const LinkCheck>);
};

std::span<const TableOfResults> result_tables();

}  // namespace a2av
