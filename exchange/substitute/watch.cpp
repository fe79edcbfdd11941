#include "exchange/substitute/watch.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "core/base/clock.hpp"
#include "core/preload/mpi_services.hpp"

namespace a2av::exchange {
namespace {

constexpr int question_tag = 0;
constexpr std::int64_t first_question_ns = 2'000'000'000;

/// What a rank does with the one whom it asks, in one call.
struct Question {
  std::int64_t channel = 0;  ///< 0 while no question has come
  std::int64_t call = 0;
  std::int64_t asker = 0;
  std::int64_t asker_in_world = 0;
  std::int64_t sends = 0;
  std::int64_t expects = 0;

  bool operator==(const Question&) const = default;
};

std::mutex inbox_mutex;
MPI_Request inbox_request = MPI_REQUEST_NULL;
Question inbox;

/// MPI may be writing it meanwhile.
[[gnu::no_sanitize_thread, gnu::noinline]] Question peek() {
  const volatile Question& question = inbox;
  return {question.channel,        question.call,  question.asker,
          question.asker_in_world, question.sends, question.expects};
}

void stop_if_they_differ(const Question& question) {
  look_at_channel(static_cast<int>(question.channel), [&](const Channel& channel) {
    // It wraps round for a call that is yet to come. The rank will ask again.
    const std::uint64_t age = channel.calls - static_cast<std::uint64_t>(question.call);
    if (age >= calls_remembered) return;
    const History& history = channel.history[static_cast<std::size_t>(question.asker)];
    const bool unsent = question.expects != 0 && (history.sent >> age & 1) == 0;
    const bool unexpected = question.sends != 0 && (history.expected >> age & 1) == 0;
    if (!unsent && !unexpected) return;
    const int own = channel.addresses[channel.members.own].world_rank;
    const auto asker = static_cast<int>(question.asker_in_world);
    dprintf(STDERR_FILENO,
            unsent
                ? "a2av: error: in an MPI_Alltoallv, rank %d expects bytes from rank %d, which sends none%s"
                : "a2av: error: in an MPI_Alltoallv, rank %d sends bytes to rank %d, which expects none%s",
            asker, own, ". MPI forbids that, and the call cannot end. Run without A2AV_EXCHANGE.\n");
    _exit(1);
  });
}

void* keep_watch(void* /*unused*/) {
  // What reads the same twice is not half written.
  for (Question last;; sleep(1)) {
    const Question question = peek();
    if (question.channel != 0 && question == last) stop_if_they_differ(question);
    last = question;
  }
}

void open_inbox() {
  inbox = {};
  PMPI_Irecv(&inbox, sizeof inbox, MPI_BYTE, MPI_ANY_SOURCE, question_tag, private_world(), &inbox_request);
}

/// The barrier lets questions arrive while any rank still waits in a call.
void close_inbox() {
  MPI_Request barrier = MPI_REQUEST_NULL;
  PMPI_Ibarrier(private_world(), &barrier);
  for (; !preload::is_complete(barrier); usleep(200)) clear_questions();
  PMPI_Wait(&barrier, MPI_STATUS_IGNORE);
  clear_questions();
  preload::cancel_receive(inbox_request);
}

void ask(const Channel& channel, Rank peer) {
  const History& history = channel.history[peer];
  const Question question{channel.addresses[peer].channel,
                          static_cast<std::int64_t>(channel.calls),
                          channel.members.own,
                          channel.addresses[channel.members.own].world_rank,
                          static_cast<std::int64_t>(history.sent & 1),
                          static_cast<std::int64_t>(history.expected & 1)};
  if (question.sends == 0 && question.expects == 0) return;
  PMPI_Send(&question, sizeof question, MPI_BYTE, channel.addresses[peer].world_rank, question_tag,
            private_world());
}

}  // namespace

void start_watch() {
  open_inbox();
  preload::at_finalize(close_inbox);
  // The thread takes none of the application's signals. If it cannot start, ranks still answer in their
  // calls.
  sigset_t all{};
  sigset_t before{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_t thread{}; pthread_create(&thread, nullptr, keep_watch, nullptr) == 0) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void clear_questions() {
  if (peek().channel == 0) return;
  const std::unique_lock lock(inbox_mutex, std::try_to_lock);
  while (lock && inbox_request != MPI_REQUEST_NULL && preload::is_complete(inbox_request)) {
    PMPI_Wait(&inbox_request, MPI_STATUS_IGNORE);
    stop_if_they_differ(inbox);
    open_inbox();
  }
}

int wait_and_ask(const Channel& channel, MPI_Request& request, std::optional<Rank> peer) {
  std::int64_t start_ns = 0;
  Rank asked = 0;
  // A rank may be late for hours. So the pauses double, and with them the number of ranks that are asked.
  for (std::uint64_t polls = 1, round = 1; !preload::is_complete(request); ++polls) {
    if (polls % 64 != 0) continue;
    clear_questions();
    if (start_ns == 0) start_ns = monotonic_ns();
    if (monotonic_ns() - start_ns < first_question_ns * static_cast<std::int64_t>(round)) continue;
    const Rank size = channel.members.size;
    for (std::uint64_t left = peer ? 1 : std::min<std::uint64_t>(size, 16 * round); left > 0; --left)
      ask(channel, peer.value_or((channel.members.own + ++asked) % size));
    round *= 2;
  }
  return PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

}  // namespace a2av::exchange
