#pragma once

#include <array>
#include <set>
#include <string>

#include "core/placement/fabric/cabling.hpp"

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

  /// A box of a torus, whose nodes go with x fastest.
  struct Region {
    std::array<Id, 3> anchor{};
    std::array<Id, 3> size{};
    std::string nodes;
  };

  void add(const Switch& entry);
  /// Each place gets a router. Slurm does not say what joins several toruses, or several rings.
  void add_torus(const std::string& name, std::array<Id, 3> size, const std::vector<Region>& regions);
  void add_ring(const std::string& name, const std::string& nodes);
  [[nodiscard]] bool empty() const { return defined_.empty(); }
  Fabric finish();

 private:
  Cabling cabling_;
  std::set<Id> defined_;
};

}  // namespace a2av
