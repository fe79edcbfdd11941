// topology.conf(5), of the tree, block and ring plugins, and what `scontrol show topology` prints.

#include <filesystem>
#include <map>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/placement/fabric/readers.hpp"
#include "core/placement/fabric/switch_tree.hpp"
#include "core/placement/launchers/nodes.hpp"

namespace a2av {
namespace {

bool is_include(const std::string& line) {
  const auto parts = words(line);
  return parts.size() == 2 && lowercase(parts[0]) == "include";
}

class SlurmReader {
 public:
  /// Calls `at_end` while an Error still gets the file's name.
  void read_file(std::string_view text, const std::string& path, const std::function<void()>& at_end = {}) {
    files_.insert(absolute_path(path));
    std::string pending;
    const auto visit = [&](std::string_view line) {
      pending += trim(line.substr(0, line.find('#')));
      if (pending.ends_with('\\')) return pending.pop_back();
      read(setting_line(std::exchange(pending, "")), path);
    };
    for_each_line(text, path, visit, [&] {
      read(setting_line(pending), path);
      if (at_end) at_end();
    });
  }

  SwitchTree tree;

 private:
  void read(const std::string& line, const std::string& path) {
    if (is_include(line)) return include(words(line)[1], std::filesystem::path(path).parent_path());
    if (line.find('=') == std::string::npos && tree.empty()) return;  // a title, or a shell's prompt
    std::map<std::string, std::string> settings;
    std::string* last = nullptr;
    for (const std::string_view word : words(line)) {
      const std::size_t equals = word.find('=');
      if (equals != std::string_view::npos) {
        *(last = &settings[lowercase(word.substr(0, equals))]) = word.substr(equals + 1);
      } else if (last != nullptr && last->ends_with(',')) {
        *last += word;
      } else {
        fail("{} is not of the form Name=value", excerpt(word));
      }
    }
    // An aggregated block only repeats the nodes of its parts.
    if (settings.empty() || settings.contains("aggregatedblock")) return;
    if (settings.contains("ringname")) return tree.add_ring(settings["ringname"], settings["nodes"]);
    if (settings.size() > 1 || !settings.contains("blocksizes")) add_switch(settings);
  }

  /// In a copy of a cluster's files, what was under /etc/slurm lies beside the file that includes it.
  void include(std::filesystem::path name, const std::filesystem::path& folder) {
    if (!is_regular_file(folder / name) && name.is_absolute() && is_regular_file(folder / name.filename()))
      name = name.filename();
    const std::string path = folder / name;
    if (!is_regular_file(path)) fail("there is no file {} to include", excerpt(path));
    if (files_.contains(absolute_path(path))) fail("{} is included twice", excerpt(path));
    read_file(read_text(path), path);
  }

  void add_switch(std::map<std::string, std::string>& settings) {
    const bool is_block = settings.contains("blockname");
    const std::string& name = settings[is_block ? "blockname" : "switchname"];
    if (name.empty()) fail("the line has no SwitchName");
    if (!is_block && !settings.contains("nodes") && !settings.contains("switches") &&
        !settings.contains("level"))
      fail("{} has neither Nodes nor Switches", excerpt(name));
    // scontrol prints 0 where the file gave no speed.
    const double speed = settings.contains("linkspeed") ? parse_number(settings["linkspeed"]) : 0;
    if (speed < 0) fail("LinkSpeed must not be negative");
    tree.add({name, is_block, settings["nodes"], settings["switches"], speed == 0 ? unknown : speed});
  }

  std::set<std::string> files_;
};

}  // namespace

bool is_slurm_line(std::string_view line) {
  const std::string plain = lowercase(setting_line(line));
  return plain.starts_with("switchname=") || plain.starts_with("blockname=") ||
         plain.starts_with("ringname=") || is_include(plain);
}

Fabric read_slurm(std::string_view text, std::string_view name) {
  SlurmReader reader;
  Fabric fabric;
  reader.read_file(text, std::string(name), [&] { fabric = reader.tree.finish(); });
  return fabric;
}

}  // namespace a2av
