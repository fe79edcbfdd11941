#include "analysis/score/suite_results.hpp"

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/outputs.hpp"
#include "core/base/units.hpp"
#include "core/result_format/result_folder.hpp"

namespace a2av::suite {
namespace {

void read_launches(const std::string& folder, Entry& entry) {
  std::vector<Result> complete;
  std::vector<std::string> launches = is_folder(folder) ? list_folder(folder) : std::vector<std::string>();
  std::ranges::stable_sort(launches, {}, &std::string::size);  // 10 after 9
  for (const std::string& launch : launches) {
    if (!is_result_folder(launch)) continue;
    try {
      if (Result result = read_result(launch); result.complete) complete.push_back(std::move(result));
    } catch (const Error& error) {
      entry.unreadable.emplace_back(error.what());
    }
  }
  entry.platform = platform_of(folder, std::move(complete));
}

ScalingCurve curve_through(std::span<Entry> entries) {
  std::vector<const Platform*> platforms;
  for (const Entry& entry : entries) {
    if (!entry.platform.launches.empty()) platforms.push_back(&entry.platform);
  }
  ScalingCurve curve = platforms.empty() ? ScalingCurve() : scaling_curve(platforms);
  for (const ScalingPoint& point : curve.points)
    std::ranges::find(entries, point.name, [](const Entry& entry) { return entry.platform.name; })->point =
        point;
  return curve;
}

}  // namespace

const Entry* SuiteResults::find(std::string_view member, Rank ranks) const {
  const auto found = std::ranges::find_if(
      entries, [&](const Entry& entry) { return entry.member == member && entry.ranks == ranks; });
  return found == entries.end() ? nullptr : &*found;
}

const Result* SuiteResults::any_launch() const {
  for (const Entry& entry : entries) {
    if (!entry.platform.launches.empty()) return &entry.platform.first();
  }
  return nullptr;
}

bool is_suite_results(const std::string& path) {
  finish_replacing(path);
  return is_regular_file(fmt::format("{}/{}", path, record_file));
}

Record read_record(const std::string& path) {
  if (!is_suite_results(path))
    fail("{} is not from `a2av suite run`: it has no {}. `a2av compare` takes plain results", path,
         record_file);
  const std::string file = fmt::format("{}/{}", path, record_file);
  return decode_record(read_text(file), file);
}

SuiteResults read_suite_results(const std::string& path) {
  return read_suite_results(path, read_record(path));
}

SuiteResults read_suite_results(const std::string& path, Record record) {
  SuiteResults results{path, std::move(record)};
  const Manifest& manifest = results.record.manifest;
  for (const Member& member : manifest.members) {
    for (const Rank ranks : manifest.requirements.ranks)
      read_launches(path + "/" + entry_name(member.name, ranks),
                    results.entries.emplace_back(Entry{member.name, member.weight, ranks}));
    results.curves.push_back(
        curve_through(std::span(results.entries).last(manifest.requirements.ranks.size())));
  }
  for (const Rank ranks : manifest.requirements.ranks) {
    const std::string folder = path + "/" + entry_name("links", ranks);
    if (!is_result_folder(folder)) continue;
    if (Stored stored = read_stored(folder); std::holds_alternative<LinkCheck>(stored))
      results.hosts = host_figures(results.link_checks.emplace_back(std::get<LinkCheck>(std::move(stored))));
  }
  return results;
}

std::string layout_text(const Context& context) {
  std::map<Rank, std::size_t, std::greater<>> hosts;
  for (const Rank ranks : ranks_by_host(context)) ++hosts[ranks];
  std::vector<std::string> parts;
  for (const auto& [ranks, count] : hosts)
    parts.push_back(fmt::format("{} of {}", count_of(count, "host"), count_of(ranks, "rank")));
  return join(parts, " and ");
}

}  // namespace a2av::suite
