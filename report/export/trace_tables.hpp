#pragma once

#include <span>
#include <string_view>

#include "report/export/matrices.hpp"

namespace a2av {

/// The default table.
Write write_messages;

struct ExportTable {
  std::string_view name;
  std::string_view description;
  Write* write;
  bool of_rest = false;
};

std::span<const ExportTable> export_tables();

}  // namespace a2av
