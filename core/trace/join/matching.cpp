#include "core/trace/join/matching.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/machine.hpp"
#include "core/base/random.hpp"
#include "core/base/units.hpp"
#include "core/trace/builder.hpp"

namespace a2av {

Id Matching::members_for(const RankRuns& first, const RankRuns& second) {
  const auto [known, unseen] = members_by_runs_.try_emplace({first, second});
  if (!unseen) return known->second;
  Group ranks = ranks_of(first);
  const auto first_side = static_cast<Rank>(second.empty() ? 0 : ranks.size());
  for (const Rank rank : ranks_of(second)) ranks.push_back(rank);

  const auto [entry, added] =
      members_by_ranks_.try_emplace({first_side, ranks}, static_cast<Id>(members.size()));
  if (added) {
    const bool logged = std::ranges::all_of(ranks, [&](Rank rank) { return logged_[rank]; });
    std::vector<Rank> by_rank = whole_group(static_cast<Rank>(ranks.size()));
    std::ranges::sort(by_rank, {}, [&](Rank position) { return ranks[position]; });
    members.push_back({ranks, first_side, by_rank, logged, static_cast<Id>(links.size())});
    links.emplace_back();
  }
  return known->second = entry->second;
}

std::vector<Matching::Membership> Matching::memberships_of(const RankLog& log) {
  std::vector<Membership> memberships;
  for (const LoggedChannel& logged : log.channels) {
    Id parent = no_id;
    Id own = 0;
    Rank position = 0;
    if (logged.parent != no_id) {
      parent = memberships[logged.parent].channel;
      own = channels[parent].members;
      position = memberships[logged.parent].position;
    } else {
      const auto local = position_in(logged.local, log.header.rank);
      if (!local) fail("it lists a communicator that its rank is not in");
      // Both sides of an intercommunicator must name it alike, so the side with the lower first rank leads.
      const bool leads = logged.remote.empty() || logged.local[0].first < logged.remote[0].first;
      own = leads ? members_for(logged.local, logged.remote) : members_for(logged.remote, logged.local);
      position = *local + (leads ? 0 : members[own].first_side);
    }
    const auto next = static_cast<Id>(channels.size());
    const auto [entry, added] = channel_ids_.try_emplace({own, parent, logged.name}, next);
    if (added) channels.push_back({own, parent == no_id ? next : parent});
    memberships.push_back({entry->second, position});
  }
  return memberships;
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
  return interned(site_ids_, std::move(key), sites, site);
}

/// Only the lowest member opens a call: one that it lacks can never be whole. It also decides whether the
/// call keeps its times. If not all can, the first few of each matrix do, and short runs that are drawn by
/// lot.
std::vector<bool> Matching::choose_timed(const RankLog& log, std::span<const Membership> memberships) {
  constexpr std::size_t run = 8;
  constexpr int first_calls = 3;
  const auto opened_spans = [&](const rank_log::CallRecord& record) {
    const Members& own = members[channels[memberships[record.channel].channel].members];
    return own.logged && own.lowest() == log.header.rank ? own.ranks.size() : 0;
  };
  std::size_t wanted = spans.size();
  for (const rank_log::CallRecord& record : log.calls) wanted += opened_spans(record);
  std::vector<bool> timed(log.calls.size(), true);
  if (wanted == spans.size()) return timed;
  // The other ranks will have about as many calls.
  const std::size_t likely = log.calls.size() * logged_.size();
  if (likely > most_spans_ && wanted > most_spans_ / 4) {
    std::map<std::array<std::uint32_t, 4>, int> seen;
    Random random(1);  // so that ranks in step draw the same runs
    bool drawn = false;
    for (std::size_t index = 0; const rank_log::CallRecord& record : log.calls) {
      if (index % run == 0) drawn = random.below(likely) < most_spans_;
      int& before = seen[{record.channel, record.site, record.send_row, record.receive_row}];
      before = std::min(before + 1, first_calls + 1);
      if (!(timed[index++] = drawn || before <= first_calls)) wanted -= opened_spans(record);
    }
  }
  if (wanted <= spans.capacity()) return timed;
  // Each span later takes a few bytes in the file too.
  require_memory(static_cast<double>(wanted) * 2 * sizeof(Span), "joining its calls");
  // Room that is never used costs no memory.
  const auto room = std::min(static_cast<double>(std::min(likely, most_spans_ + most_spans_ / 2)),
                             std::min(available_memory(), own_memory_limit()) / 4 / sizeof(Span));
  spans.reserve(std::max({wanted, spans.size() + spans.size() / 2, static_cast<std::size_t>(room)}));
  page_faults.reserve(spans.capacity());
  return timed;
}

Id Matching::find_call(Id channel, std::uint64_t sequence) const {
  const auto found = call_ids_.find({channel, sequence});
  return found == call_ids_.end() ? no_id : found->second;
}

Id Matching::call_for(const rank_log::CallRecord& record, Id channel, Rank rank, Id likely, bool timed) {
  const Members& own = members[channels[channel].members];
  if (!own.logged) return no_id;
  if (rank != own.lowest()) {
    if (likely < calls.size() && calls[likely].channel == channel &&
        calls[likely].sequence == record.sequence)
      return likely;
    return find_call(channel, record.sequence);
  }
  if (calls.size() >= max_calls) fail("there are more calls than the limit of {}", format_count(max_calls));
  const auto [entry, added] =
      call_ids_.try_emplace({channel, record.sequence}, static_cast<Id>(calls.size()));
  if (!added) return entry->second;
  calls.push_back({channel, rank, record.sequence, record.form, no_id, 0, own.no_rows, spans.size(), timed});
  spans.resize(spans.size() + (timed ? own.ranks.size() : 0));
  page_faults.resize(spans.size());
  faults_counted.resize(spans.size());
  return entry->second;
}

/// A log lists calls as they complete. Their times give the order of starts among them.
void Matching::keep_order(const RankLog& log, std::vector<Id> ids) {
  const auto overlap = [](const rank_log::CallRecord& a, const rank_log::CallRecord& b) {
    return b.enter_ns < a.exit_ns;
  };
  if (std::ranges::adjacent_find(log.calls, overlap) != log.calls.end()) {
    std::vector<std::pair<std::int64_t, Event>> timed;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] != no_id)
        timed.insert(timed.end(),
                     {{log.calls[i].enter_ns, {ids[i], false}}, {log.calls[i].exit_ns, {ids[i], true}}});
    }
    std::ranges::stable_sort(timed, {}, &std::pair<std::int64_t, Event>::first);
    ids.clear();
    std::vector<Event>& events = overlapping[log.header.rank];
    for (const auto& [time_ns, event] : timed) {
      events.push_back(event);
      if (!event.completes) ids.push_back(event.call);
    }
  }
  std::erase(ids, no_id);
  if (ids != starts.back()) starts.push_back(std::move(ids));
  starts_of_rank[log.header.rank] = static_cast<Id>(starts.size() - 1);
}

std::vector<Id> Matching::add(const RankLog& log) {
  const Rank rank = log.header.rank;
  const std::vector<Membership> memberships = memberships_of(log);
  std::vector<Id> row_ids;
  for (const std::string& row : log.rows) row_ids.push_back(row_for(row));
  std::vector<Id> site_ids{no_id};
  for (const Site& site : log.sites) site_ids.push_back(site_for(site));
  const std::vector<Id> layout_ids = layout_pool.add(log);
  std::vector<Id> channel_ids;
  for (const Membership membership : memberships) channel_ids.push_back(membership.channel);
  tallies.add(log, channel_ids);
  const std::vector<bool> timed = choose_timed(log, memberships);

  std::unordered_map<RowLink, Id, Hash> own_links;
  std::vector<Id> ids;
  ids.reserve(log.calls.size());
  std::vector<HeldSpan>& own_spans = held_.emplace_back();
  own_spans.reserve(log.calls.size());
  for (const rank_log::CallRecord& record : log.calls) {
    const auto [channel, position] = memberships[record.channel];
    const Id id = ids.emplace_back(
        call_for(record, channel, rank, ids.empty() ? 0 : ids.back() + 1, timed[ids.size()]));
    unmatched = unmatched || id == no_id;
    if (id == no_id) continue;
    JointCall& call = calls[id];
    if (call.arrived > 0 && std::exchange(call.latest, rank) == rank) fail("it has a call twice");
    if (call.form.collective != record.form.collective || call.form.mode != record.form.mode ||
        call.form.neighbor != record.form.neighbor) {
      fail("rank {} called {} where rank {} called {}", rank, function_name(record.form),
           members_of(call).lowest(), function_name(call.form));
    }
    call.form.in_place = call.form.in_place && record.form.in_place;
    call.form.large_count = call.form.large_count || record.form.large_count;
    call.form.on_device = call.form.on_device || record.form.on_device;
    if (position == 0) call.site = site_ids[record.site];
    ++call.arrived;
    if (call.timed) own_spans.push_back({call.first + position, {record.enter_ns, record.exit_ns}});
    if (call.timed && record.page_faults != rank_log::CallRecord::uncounted) {
      faults_counted[call.first + position] = true;
      if (record.page_faults > 0) page_faults[call.first + position] = record.page_faults;
    }

    if (links.size() == no_id) fail("there are too many distinct matrices");
    const RowLink link{call.rows,
                       row_ids[record.send_row],
                       row_ids[record.receive_row],
                       {layout_ids[record.send_layout], layout_ids[record.receive_layout]}};
    const auto [known, added] = own_links.try_emplace(link, static_cast<Id>(links.size()));
    if (added) links.push_back(link);
    call.rows = known->second;
  }
  const auto keep = [&](const auto& own, auto& all) {
    for (const auto& [index, value] : own) {
      if (index < ids.size() && ids[index] != no_id && calls[ids[index]].timed)
        all.push_back({ids[index], memberships[log.calls[index].channel].position, value});
    }
  };
  keep(log.states, states);
  keep(log.flights, flights);
  keep_order(log, std::move(ids));
  constexpr std::size_t max_held_logs = 16;
  if (held_.size() == max_held_logs || 32 * held_.size() * own_spans.size() > spans.size()) store_spans();
  return channel_ids;
}

void Matching::store_spans() {
  std::size_t longest = 0;
  for (const std::vector<HeldSpan>& log : held_) longest = std::max(longest, log.size());
  for (std::size_t i = 0; i < longest; ++i) {
    for (const std::vector<HeldSpan>& log : held_) {
      if (i < log.size()) spans[log[i].index] = log[i].span;
    }
  }
  held_.clear();
}

}  // namespace a2av
