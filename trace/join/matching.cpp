#include "trace/join/matching.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/units.hpp"

namespace a2av {
namespace {

struct TimedEvent {
  std::int64_t time_ns;
  Event event;
};

/// A log lists calls as they complete. Their times give the order of starts among them.
std::vector<Event> in_time_order(std::vector<TimedEvent> timed) {
  if (!std::ranges::is_sorted(timed, {}, &TimedEvent::time_ns))
    std::ranges::stable_sort(timed, {}, &TimedEvent::time_ns);
  std::vector<Event> events;
  events.reserve(timed.size());
  for (const TimedEvent& entry : timed) events.push_back(entry.event);
  return events;
}

}  // namespace

Id Matching::side_for(const LoggedChannel& channel) {
  if (channel.local.empty()) fail("a communicator has no ranks");
  // Both sides of an intercommunicator must name it alike, so the side with the lower first rank leads.
  const bool local_first = channel.remote.empty() || channel.local.front() < channel.remote.front();
  Group ranks = local_first ? channel.local : channel.remote;
  const auto first_side = static_cast<Rank>(channel.remote.empty() ? 0 : ranks.size());
  const Group& second = local_first ? channel.remote : channel.local;
  ranks.insert(ranks.end(), second.begin(), second.end());

  const auto [entry, added] = side_ids_.try_emplace({first_side, ranks}, static_cast<Id>(sides.size()));
  if (added) {
    const bool logged = std::ranges::all_of(ranks, [&](Rank rank) { return logged_[rank]; });
    sides.push_back({ranks, first_side, std::ranges::min(ranks), logged});
  }
  return entry->second;
}

std::vector<Matching::Seat> Matching::seats_of(const RankLog& log) {
  std::vector<Seat> seats;
  for (const LoggedChannel& logged : log.channels) {
    const Id parent = logged.parent == no_id ? no_id : seats[logged.parent].channel;
    const Id side = parent == no_id ? side_for(logged) : channels[parent].side;
    const auto next = static_cast<Id>(channels.size());
    const auto [entry, added] = channel_ids_.try_emplace({side, parent, logged.name}, next);
    if (added) channels.push_back({side, parent == no_id ? next : parent});
    const Group& ranks = sides[side].ranks;
    const auto own = std::ranges::find(ranks, log.header.rank);
    if (own == ranks.end()) fail("it lists a communicator that its rank is not in");
    seats.push_back({entry->second, static_cast<Rank>(own - ranks.begin())});
  }
  return seats;
}

Id Matching::row_for(const std::string& row) {
  if (const auto known = row_ids_.find(row); known != row_ids_.end()) return known->second;
  const auto id = static_cast<Id>(rows.size());
  row_ids_.emplace(rows.emplace_back(row), id);
  return id;
}

Id Matching::site_for(const Site& site) {
  std::string key;
  for (const Frame& frame : site) key += fmt::format("{}+{}\n", frame.module, frame.address);
  const auto [entry, added] = site_ids_.try_emplace(key, static_cast<Id>(sites.size()));
  if (added) sites.push_back(site);
  return entry->second;
}

/// Only the lowest member opens a call: one that it lacks can never be whole.
Id Matching::call_for(const rank_log::CallRecord& record, Id channel, Rank rank) {
  const Side& side = sides[channels[channel].side];
  if (!side.logged) return no_id;
  if (rank != side.lowest) {
    const auto found = call_ids_.find({channel, record.sequence});
    return found == call_ids_.end() ? no_id : found->second;
  }
  if (calls.size() >= max_calls) fail("there are more calls than the limit of {}", format_count(max_calls));
  const auto [entry, added] =
      call_ids_.try_emplace({channel, record.sequence}, static_cast<Id>(calls.size()));
  if (!added) fail("it has a call twice");
  calls.push_back({channel, record.form, no_id, 0, parts.size()});
  parts.resize(parts.size() + side.ranks.size());
  return entry->second;
}

void Matching::add(const RankLog& log) {
  const Rank rank = log.header.rank;
  const std::vector<Seat> seats = seats_of(log);
  std::vector<Id> row_ids;
  for (const std::string& row : log.rows) row_ids.push_back(row_for(row));
  std::vector<Id> site_ids{no_id};
  for (const Site& site : log.sites) site_ids.push_back(site_for(site));

  // Each part also costs two events now, and a span in the trace and the file later.
  double new_parts = 0;
  for (const rank_log::CallRecord& record : log.calls) {
    const Side& side = sides[channels[seats[record.channel].channel].side];
    if (side.logged && side.lowest == rank) new_parts += static_cast<double>(side.ranks.size());
  }
  require_memory(new_parts * (sizeof(Part) + 2 * sizeof(Event) + sizeof(Span)), "joining its calls");

  std::vector<TimedEvent> timed;
  timed.reserve(2 * log.calls.size());
  for (const rank_log::CallRecord& record : log.calls) {
    const auto [channel, position] = seats[record.channel];
    const Id id = call_for(record, channel, rank);
    unmatched = unmatched || id == no_id;
    if (id == no_id) continue;
    JointCall& call = calls[id];
    if (call.form.collective != record.form.collective || call.form.mode != record.form.mode) {
      fail("rank {} called {} where rank {} called {}", rank, function_name(record.form),
           side_of(call).lowest, function_name(call.form));
    }
    call.form.in_place = call.form.in_place && record.form.in_place;
    call.form.large_count = call.form.large_count || record.form.large_count;
    if (position == 0) call.site = site_ids[record.site];
    ++call.arrived;
    parts[call.first_part + position] = {{record.enter_ns, record.exit_ns},
                                         row_ids[record.send_row],
                                         row_ids[record.receive_row],
                                         record.page_faults};
    timed.push_back({record.enter_ns, {id, false}});
    timed.push_back({record.exit_ns, {id, true}});
  }
  events[rank] = in_time_order(std::move(timed));
}

}  // namespace a2av
