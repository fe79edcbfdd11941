// A message's tag is its number between its two ranks. So all travel on one communicator, and meet the
// receives that they met in the application.
#include "replay/job/player.hpp"

#include <algorithm>

#include "core/probes/caches.hpp"

namespace a2av::replay {
namespace {

/// Any core writes this many bytes in a nanosecond.
constexpr Bytes bytes_written_per_ns = 4;

std::size_t part_of(const Step& step) {
  return step.kind.action == Action::call ? 0 : step.kind.action == Action::collective ? 2 : 1;
}

}  // namespace

Player::Player(JobPlan plan, Id splits, std::vector<ProcessId> process_of_rank, Runner& runner,
               const Machine& machine, const Memories& memories)
    : plan_(std::move(plan)),
      process_of_rank_(std::move(process_of_rank)),
      runner_(runner),
      messages_(processes_with(0)),
      comms_(plan_.communicators.size()) {
  int* largest_tag = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest_tag), &found);
  tags_ = *largest_tag;
  for (Id split = 0; split < splits; ++split) {
    const auto own = std::ranges::find(plan_.communicators, split, &JobCommunicator::split);
    const bool member = own != plan_.communicators.end();
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, member ? static_cast<int>(own->id) : MPI_UNDEFINED,
                   member ? static_cast<int>(own->position) : 0, &comm);
    if (member) comms_[index_of(own->id)] = OwnedComm(comm);
  }
  std::array<bool, 2> used{};
  for (const AnchoredSteps& own : plan_.excerpts) {
    in_flight_.resize(std::max(in_flight_.size(), own.steps.size()));
    for (const Step& step : own.steps) {
      Mailbox& mailbox = mailboxes_[step.kind.on_device];
      used[step.kind.on_device] = true;
      if (step.kind.action == Action::send) mailbox.most_sent = std::max(mailbox.most_sent, step.bytes);
      if (step.kind.action == Action::collective)
        mailbox.most_combined =
            std::max(mailbox.most_combined,
                     Collectives::bytes_sent(step, plan_.communicators[index_of(step.subject)]));
    }
    for (const bool on_device : {false, true}) {
      mailboxes_[on_device].inboxes.add(own.steps, [&](const Step& step) {
        return step.kind.on_device == on_device ? bytes_received(step) : 0;
      });
    }
  }
  machine.check_memory(static_cast<double>(mailboxes_[0].bytes_needed()));
  together([&] {
    for (const bool on_device : {false, true}) {
      if (used[on_device]) mailboxes_[on_device].allocate(memories.of(on_device), runner.rank());
    }
  });
  MPI_Irecv(nullptr, 0, MPI_BYTE, static_cast<int>(rank_in(messages_.get())), tags_, messages_.get(),
            &unanswered_);
}

Player::~Player() {
  MPI_Send(nullptr, 0, MPI_BYTE, static_cast<int>(rank_in(messages_.get())), tags_, messages_.get());
  MPI_Wait(&unanswered_, MPI_STATUS_IGNORE);
}

std::size_t Player::index_of(Id communicator) const {
  return static_cast<std::size_t>(
      std::ranges::lower_bound(plan_.communicators, communicator, {}, &JobCommunicator::id) -
      plan_.communicators.begin());
}

Bytes Player::bytes_received(const Step& step) const {
  if (step.kind.action == Action::collective)
    return Collectives::bytes_received(step, plan_.communicators[index_of(step.subject)]);
  return step.kind.action == Action::receive ? step.bytes : 0;
}

/// As the application did while it computed, it writes what it is to send, and gives pages back.
double Player::get_ready(const Pass& pass, Id index) {
  const Step& step = pass.own.steps[index];
  Mailbox& mailbox = mailboxes_[step.kind.on_device];
  switch (step.kind.action) {
    case Action::send:
      if (!step.kind.on_device &&
          static_cast<std::int64_t>(step.bytes / bytes_written_per_ns) < work_.owed_ns())
        probes::rewrite_lines(mailbox.out(step), step.bytes);
      return step.subject == runner_.rank() ? 0 : static_cast<double>(step.bytes);
    case Action::receive: {
      std::byte* inbox = mailbox.in(pass.passage.excerpt, index);
      if (pass.checked) mailbox.clear(inbox, step);
      if (!pass.checked && step.kind.unmapped && !step.kind.on_device && step.bytes >= probes::page_bytes())
        probes::replace_pages(inbox, step.bytes - step.bytes % probes::page_bytes(), Pages::undetermined);
      return 0;
    }
    case Action::collective:
      return bytes_of_member(step.function, step.bytes, plan_.communicators[index_of(step.subject)].ranks);
    case Action::call:
      in_flight_[index].call =
          &runner_.prepare_in_job(pass.condition, step.subject, pass.checked, work_.owed_ns());
      return static_cast<double>(runner_.bytes_to_others(step.subject));
    default: return 0;
  }
}

void Player::begin(Pass& pass, Id index) {
  const Step& step = pass.own.steps[index];
  const StepKind kind = step.kind;
  const Mailbox& mailbox = mailboxes_[kind.on_device];
  InFlight& own = in_flight_[index];
  const auto bytes = static_cast<int>(step.bytes);
  const int peer = step.is_message() ? static_cast<int>(number_of(process_of_rank_[step.subject])) : 0;
  const auto tag = static_cast<int>(step.number % static_cast<Id>(tags_));
  MPI_Comm comm = messages_.get();
  if (kind.action == Action::send && (kind.starts || kind.detached)) {
    (kind.synchronous ? MPI_Issend : MPI_Isend)(mailbox.out(step), bytes, MPI_BYTE, peer, tag, comm,
                                                &own.request);
    if (kind.detached) MPI_Request_free(&own.request);
  } else if (kind.action == Action::send) {
    (kind.synchronous ? MPI_Ssend : MPI_Send)(mailbox.out(step), bytes, MPI_BYTE, peer, tag, comm);
  } else if (kind.action == Action::receive && kind.starts) {
    MPI_Irecv(mailbox.in(pass.passage.excerpt, index), bytes, MPI_BYTE, peer, tag, comm, &own.request);
  } else if (kind.action == Action::receive) {
    MPI_Recv(mailbox.in(pass.passage.excerpt, index), bytes, MPI_BYTE, peer, tag, comm, MPI_STATUS_IGNORE);
  } else if (kind.action == Action::collective) {
    const std::size_t id = index_of(step.subject);
    collectives_.make(step, plan_.communicators[id], comms_[id].get(), mailbox.out(step),
                      mailbox.in(pass.passage.excerpt, index), kind.starts ? &own.request : nullptr);
  } else if (kind.starts) {
    own.call->exchange->start(own.call->buffers.given);
  } else {
    own.call->exchange->run(own.call->buffers.given);
  }
  own.open = kind.starts;
  if (kind.starts) pass.open.push_back(index);
  if (!kind.starts) check(pass, index);
  if (!kind.starts && kind.action == Action::call) runner_.end_in_job(step.subject);
}

void Player::end(const Pass& pass, Id index) {
  InFlight& own = in_flight_[index];
  if (!std::exchange(own.open, false)) return;
  if (pass.own.steps[index].kind.action == Action::call) {
    own.call->exchange->finish();
  } else {
    MPI_Wait(&own.request, MPI_STATUS_IGNORE);
  }
  check(pass, index);
}

/// Under Open MPI, a probe takes four times as long as a Test.
void Player::poll(const Step& step, Bytes times) {
  const bool probes = std::ranges::binary_search(plan_.probing_sites, step.site);
  for (int found = 0; times > 0; --times) {
    probes ? MPI_Iprobe(MPI_ANY_SOURCE, tags_, messages_.get(), &found, MPI_STATUS_IGNORE)
           : MPI_Test(&unanswered_, &found, MPI_STATUS_IGNORE);
  }
}

void Player::check(const Pass& pass, Id index) {
  if (!pass.checked || failure_.status != 0) return;
  const Step& step = pass.own.steps[index];
  if (step.kind.action == Action::call) runner_.check_in_job(pass.condition, step.subject);
  if (step.kind.action != Action::receive) return;
  Mailbox& mailbox = mailboxes_[step.kind.on_device];
  if (const auto wrong = mailbox.find_wrong(mailbox.in(pass.passage.excerpt, index), step))
    failure_ =
        wrong_payload(process_of_rank_[step.subject], *wrong, "a point-to-point message of the whole job");
}

Player::Sums Player::run(Pass& pass, const Script& script) {
  Sums sums{0, static_cast<double>(script.timed_ns) / 1e9};
  int marks = 0;
  work_ = {};
  MPI_Barrier(messages_.get());
  std::int64_t now_ns = monotonic_ns();
  for (const auto [work_ns, index] : script.lines) {
    work_.owe(pass.checked ? 0 : work_ns);
    if (index == no_id) {
      now_ns = work_.finish(now_ns);
      if (marks < 2) sums.seconds += static_cast<double>(marks == 0 ? -now_ns : now_ns) / 1e9;
      ++marks;
      continue;
    }
    const Step& step = pass.own.steps[index];
    const double bytes = get_ready(pass, index);
    const std::int64_t enter_ns = work_ns > 0 || step.is_joint() ? work_.finish(now_ns) : now_ns;
    if (step.is_joint()) {
      begin(pass, index);
    } else if (step.kind.action == Action::wait) {
      end(pass, step.subject);
    } else {
      poll(step, pass.checked ? 1 : std::max<Bytes>(step.bytes, 1));
    }
    now_ns = monotonic_ns();
    const std::int64_t anchor_ns = pass.own.anchors_ns[index];
    if (pass.passage.timed_from_ns <= anchor_ns && anchor_ns < pass.passage.timed_to_ns) sums.bytes += bytes;
    if (marks == 1)
      sums.in_mpi[part_of(step.kind.action == Action::wait ? pass.own.steps[step.subject] : step)] +=
          static_cast<double>(now_ns - enter_ns) / 1e9;
  }
  for (const Id open : pass.open) end(pass, open);
  return sums;
}

Played Player::play(const Condition& condition, const Passage& passage, double compute_ratio, bool timed) {
  Pass pass{condition, passage, plan_.excerpts[passage.excerpt], !timed};
  const Sums own = run(pass, script_for(pass.own, passage, compute_ratio));
  agree(failure_.status != 0 ? failure_ : runner_.failure());
  Sums all = own;
  MPI_Allreduce(MPI_IN_PLACE, &all, sizeof all / sizeof(double), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  Played played{own.seconds, all.bytes, all.in_mpi};
  for (double& seconds : played.in_mpi) seconds /= process_count();
  if (passage.whole()) {
    MPI_Allreduce(MPI_IN_PLACE, &played.own_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  } else {
    // What this rank's timed part lacks of the passage's, or has beyond it, goes at the pace of all.
    const double length_s = static_cast<double>(passage.timed_to_ns - passage.timed_from_ns) / 1e9;
    played.own_s += (length_s - own.recorded_s) * (all.recorded_s > 0 ? all.seconds / all.recorded_s : 1);
  }
  return played;
}

}  // namespace a2av::replay
