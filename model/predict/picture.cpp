#include "model/predict/picture.hpp"

#include <algorithm>

namespace a2av::model {
namespace {

constexpr std::size_t max_lanes = 160;
constexpr std::size_t max_periods = 2000;

/// Returns how many are left.
std::size_t close_pauses(CallPicture& picture, double shortest) {
  std::size_t count = 0;
  for (CallPicture::Lane& lane : picture.lanes) {
    std::vector<Period> joined;
    for (const Period& period : lane.moving) {
      if (joined.empty() || period.from > joined.back().to + shortest) joined.push_back(period);
      joined.back().to = std::max(joined.back().to, period.to);
    }
    count += joined.size();
    lane.moving = std::move(joined);
  }
  return count;
}

}  // namespace

CallPicture picture_of(const Scenario& scenario, Id kind, const Parameters& parameters) {
  const Batch& batch = *std::ranges::find_if(scenario.batches(), [&](const Batch& each) {
    return std::ranges::count(std::span(each.kinds).first(each.own), kind) > 0;
  });
  const Script script = scenario.script(batch, parameters.library);
  Id first = 0;
  for (std::size_t call = 0; batch.kinds[call] != kind; ++call) first += script.roles[first].size;
  const std::span roles = std::span(script.roles).subspan(first, script.roles[first].size);
  const double start = std::ranges::min(roles, {}, &Player::arrival).arrival;
  const std::vector<double> exits = exits_of(script, parameters);

  CallPicture picture{scenario.kinds()[kind].pattern, (roles.size() + max_lanes - 1) / max_lanes};
  const Group& group = scenario.trace().group_of(scenario.trace().patterns[picture.pattern]);
  for (std::size_t at = 0; at < roles.size(); at += picture.every)
    picture.lanes.push_back({group[at], {roles[at].arrival - start, exits[first + at] - start}});
  for (Id id = 0; const Period& period : transfer_periods(script, parameters)) {
    const Script::Transfer& transfer = script.transfers[id++];
    for (const Id role : {transfer.sender, transfer.receiver}) {
      if (role < first || role - first >= roles.size() || (role - first) % picture.every != 0) continue;
      CallPicture::Lane& lane = picture.lanes[(role - first) / picture.every];
      // An eager message may travel while one of its ends is not in the call.
      const Period own{std::max(period.from - start, lane.in_call.from),
                       std::min(period.to - start, lane.in_call.to)};
      if (period.from < period.to && own.from < own.to) lane.moving.push_back(own);
    }
  }
  double end = 1e-9;
  for (CallPicture::Lane& lane : picture.lanes) {
    std::ranges::sort(lane.moving, {}, &Period::from);
    end = std::max(end, lane.in_call.to);
  }
  for (double shortest = end / 1000; close_pauses(picture, shortest) > max_periods;) shortest *= 1.5;
  return picture;
}

}  // namespace a2av::model
