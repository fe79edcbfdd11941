#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "report/page/charts/axis.hpp"
#include "report/page/charts/charts.hpp"

namespace a2av::figures {
namespace {

constexpr double longest_name = 130;

struct Device {
  std::string name;
  std::size_t level = SIZE_MAX;  ///< its distance from the hosts
  std::vector<Device*> peers{};
  Point at{};
};

class Wiring {
 public:
  std::vector<std::array<Device*, 2>> links;
  std::vector<std::vector<Device*>> levels;

  explicit Wiring(const report::Figure& figure) : links(figure.rows()) {
    for (std::size_t end = 0; const std::string role : {"from", "to"}) {
      const std::vector<std::string> kinds = figure.texts(role + "-kind");
      for (std::size_t row = 0; const std::string& name : figure.texts(role)) {
        const bool host = kinds[row] == "host";
        links[row++][end] =
            &devices_.try_emplace({host, name.size(), name}, Device{name, host ? 0 : SIZE_MAX}).first->second;
      }
      ++end;
    }
    for (const auto& [from, to] : links) {
      from->peers.push_back(to);
      to->peers.push_back(from);
    }
    find_levels();
  }

 private:
  void find_levels() {
    std::vector<Device*> queue;
    for (auto& [key, device] : devices_) {
      if (device.level == 0) queue.push_back(&device);
    }
    for (std::size_t i = 0; i < queue.size(); ++i) {
      for (Device* peer : queue[i]->peers) {
        if (peer->level == SIZE_MAX) queue.emplace_back(peer)->level = queue[i]->level + 1;
      }
    }
    for (auto& [key, device] : devices_) {
      if (device.level == SIZE_MAX) device.level = 1;
      levels.resize(std::max(levels.size(), device.level + 1));
      levels[device.level].push_back(&device);
    }
  }

  /// Shorter names first, so that n9 comes before n10.
  std::map<std::tuple<bool, std::size_t, std::string>, Device> devices_;
};

double name_width(const std::vector<Device*>& level) {
  double widest = 0;
  for (const Device* device : level) widest = std::max(widest, text_width(device->name));
  return std::min(widest, longest_name) + 10;
}

double room_in(const Sheet& sheet, const std::vector<Device*>& level) {
  return sheet.width / static_cast<double>(std::max<std::size_t>(level.size(), 1));
}

/// Names that do not fit side by side stand upright.
bool is_upright(const Sheet& sheet, const std::vector<Device*>& level) {
  return name_width(level) + 4 > room_in(sheet, level);
}

void draw_devices(Sheet& sheet, const std::vector<Device*>& level) {
  const auto every = static_cast<std::size_t>(std::ceil(16 / room_in(sheet, level)));
  for (const Device* device : level)
    sheet.dot(device->at, std::min(4.0, room_in(sheet, level) / 2.4), soft_ink);
  for (std::size_t i = every / 2; i < level.size(); i += every) {
    const auto [x, y] = level[i]->at;
    if (x < 7.5 || x > sheet.width - 7.5) continue;
    const std::string name = shortened(level[i]->name, longest_name);
    const std::string turn =
        is_upright(sheet, level) ? fmt::format("transform='rotate(-90 {:.1f} {:.1f})'", x, y) : "";
    const double half = text_width(name) / 2 + 5;
    sheet.box({{x - half, y - 7.5}, {x + half, y + 7.5}}, paper,
              fmt::format("stroke='{}' {}", soft_ink.light, turn));
    sheet.text({x, y}, name, ink, "middle", turn);
  }
}

/// A link within a level is bent upwards.
std::vector<Point> path_between(const Device& a, const Device& b) {
  if (a.level != b.level) return {a.at, b.at};
  const double lift = std::min(60.0, 16 + std::abs(a.at.x - b.at.x) / 6);
  std::vector<Point> points;
  for (int i = 0; i <= 16; ++i) {
    const double part = i / 16.0;
    points.push_back({a.at.x + (b.at.x - a.at.x) * part, a.at.y - 4 * lift * part * (1 - part)});
  }
  return points;
}

}  // namespace

void draw_fabric(Sheet& sheet, const report::Figure& figure) {
  const std::vector<double> loads = figure.numbers("value");
  const double most = std::max(figure.reach.back(), 1.0);
  const double per_colour = most / load_colours.size();
  std::vector<Swatch> swatches;
  for (const Colour colour : load_colours)
    swatches.push_back(
        {"up to " + value_text(per_colour * static_cast<double>(swatches.size() + 1), "bytes"), colour});
  sheet.legend(swatches);

  Wiring wiring(figure);
  if (std::ranges::any_of(wiring.links, [](const auto& link) { return link[0]->level == link[1]->level; }))
    sheet.top += 56;
  for (std::size_t i = wiring.levels.size(); i-- > 0;) {
    std::vector<Device*>& level = wiring.levels[i];
    if (i == 0) std::ranges::stable_sort(level, {}, [](const Device* host) { return host->peers[0]->at.x; });
    const double height = is_upright(sheet, level) ? name_width(level) : 20;
    for (double place = 0.5; Device * device : level)
      device->at = {place++ * room_in(sheet, level), sheet.top + height / 2};
    sheet.top += height + (i > 0 ? 80 : 2);
  }
  sheet.marks.resize(loads.size());
  // The hottest links come first in the table, and are drawn last.
  for (std::size_t row = loads.size(); row-- > 0;) {
    const auto tone =
        static_cast<std::size_t>(std::clamp(std::ceil(loads[row] / per_colour - 1e-9), 1.0, 5.0)) - 1;
    const std::vector<Point> path = path_between(*wiring.links[row][0], *wiring.links[row][1]);
    const double thickness = (loads.size() > 150 ? 0.5 : 1.5) * (1 + 1.5 * loads[row] / most);
    sheet.marks[row] = {path[path.size() / 3], path[path.size() - 1 - path.size() / 3]};
    if (row == 0) sheet.line(path, ink, thickness + 4);
    sheet.line(path, load_colours[tone], thickness);
  }
  for (const std::vector<Device*>& level : wiring.levels) draw_devices(sheet, level);
}

}  // namespace a2av::figures
