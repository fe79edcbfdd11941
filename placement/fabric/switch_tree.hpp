#pragma once

#include <set>
#include <string>

#include "placement/fabric/cabling.hpp"

namespace a2av {

/// Builds a fabric as Slurm describes one: by switches or blocks, each with a list of what is below it.
class SwitchTree {
 public:
  struct Switch {
    std::string name;
    bool is_block = false;
    std::string nodes{};     ///< a host list, which counts only if there are no `switches`
    std::string switches{};  ///< likewise a list
    double speed = unknown;
  };

  void add(const Switch& entry);
  [[nodiscard]] bool empty() const { return defined_.empty(); }
  Fabric finish();

 private:
  Cabling cabling_;
  std::set<Id> defined_;
};

}  // namespace a2av
