#include "capture/recorders/communicators.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "capture/recorders/hooks.hpp"
#include "capture/recorders/world_group.hpp"

namespace a2av::capture {
namespace {

enum Birth : std::uint64_t { world = 1, self, duplicate, child, of_group, unseen };

int keyval = MPI_KEYVAL_INVALID;
HandleCache<CommunicatorState> communicator_cache;
/// Threads may be the first to use a communicator at the same moment. MPI is never called under it.
std::mutex members_mutex;

/// Open MPI 4 copies attributes in MPI_Comm_create_group too, which only some of the parent's ranks call.
thread_local Caller making_of_group;

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15 + value;
  hash = (hash ^ hash >> 31) * 0xBF58476D1CE4E5B9;
  return hash ^ hash >> 29;
}

CommunicatorState* new_state(std::uint64_t lineage, std::shared_ptr<const Members> members) {
  auto* state = new CommunicatorState{lineage, std::move(members)};
  state->self = std::shared_ptr<CommunicatorState>(state);
  return state;
}

/// Sees every form of MPI_Comm_dup, the nonblocking ones too. MPI may hold its lock, so the log's is not
/// taken.
int on_duplicate(MPI_Comm /*comm*/, int /*key*/, void* /*extra*/, void* value, void* copy, int* copied) {
  *copied = 0;
  if (making_of_group.stack != nullptr && is_inside(making_of_group)) return MPI_SUCCESS;
  auto& parent = *static_cast<CommunicatorState*>(value);
  try {
    const std::lock_guard lock(members_mutex);
    *static_cast<void**>(copy) =
        new_state(mix(mix(parent.lineage, duplicate), parent.duplicates++), parent.members);
    *copied = 1;
  } catch (const std::bad_alloc&) {
    // It is then named by its members.
  }
  return MPI_SUCCESS;
}

int on_free(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*extra*/) {
  communicator_cache.forget_all();
  const auto last = std::move(static_cast<CommunicatorState*>(value)->self);
  return MPI_SUCCESS;
}

std::vector<int> world_ranks(MPI_Comm comm, int (*group_of)(MPI_Comm, MPI_Group*)) {
  if (comm == MPI_COMM_WORLD) {  // translating a group takes some libraries size² steps
    std::vector<int> ranks(static_cast<std::size_t>(own_world_rank().ranks));
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
  }
  MPI_Group group = MPI_GROUP_NULL;
  check_mpi(group_of(comm, &group));
  std::vector<int> ranks = world_ranks_of(group);
  PMPI_Group_free(&group);
  return ranks;
}

[[gnu::noinline]] std::shared_ptr<const Members> members_of(MPI_Comm comm) {
  int inter = 0;
  int rank = 0;
  check_mpi(PMPI_Comm_test_inter(comm, &inter));
  check_mpi(PMPI_Comm_rank(comm, &rank));
  Members members{world_ranks(comm, PMPI_Comm_group), {}, rank};
  if (inter != 0) members.remote = world_ranks(comm, PMPI_Comm_remote_group);
  members.foreign =
      std::ranges::count(members.local, MPI_UNDEFINED) + std::ranges::count(members.remote, MPI_UNDEFINED) >
      0;
  return std::make_shared<const Members>(std::move(members));
}

CommunicatorState& attach(MPI_Comm comm, std::uint64_t lineage,
                          std::shared_ptr<const Members> members = nullptr) {
  CommunicatorState* state = new_state(lineage, std::move(members));
  check_mpi(PMPI_Comm_set_attr(comm, keyval, state));
  return *state;
}

/// For a communicator that only its own members made: it is the nth with those members and that `key`.
CommunicatorState& attach_by_members(MPI_Comm comm, std::uint64_t key) {
  static std::mutex mutex;
  static auto& made = *new std::unordered_map<std::uint64_t, std::uint64_t>;
  auto members = members_of(comm);
  const auto hash = [](const std::vector<int>& ranks) {
    return std::accumulate(ranks.begin(), ranks.end(), std::uint64_t{1}, mix);
  };
  key = mix(key, hash(members->local) + hash(members->remote));
  std::unique_lock lock(mutex);
  const std::uint64_t number = made[key]++;
  lock.unlock();
  return attach(comm, mix(key, number), std::move(members));
}

[[gnu::noinline]] CommunicatorState* attribute_of(MPI_Comm comm) {
  // Threads may send on one communicator at once, and a second attribute would delete the first.
  static std::mutex mutex;
  void* value = nullptr;
  int found = 0;
  const auto look = [&] { return PMPI_Comm_get_attr(comm, keyval, static_cast<void*>(&value), &found); };
  if (!may_be_valid(comm, MPI_COMM_NULL) || look() != MPI_SUCCESS) return nullptr;
  if (found != 0) return static_cast<CommunicatorState*>(value);
  const std::lock_guard lock(mutex);
  check_mpi(look());
  return found != 0 ? static_cast<CommunicatorState*>(value) : &attach_by_members(comm, unseen);
}

/// `prepare` comes before the call, and `adopt` after its success.
template <class Prepare, class Real, class Adopt>
int make_communicator(const Interception& interception, Prepare prepare, Real real, Adopt adopt) {
  if (rank_capture == nullptr) return real();
  const std::int64_t entered = quick_ticks();
  rank_capture->guarded(prepare);
  const int code = real();
  if (code != MPI_SUCCESS) return code;
  rank_capture->guarded(adopt);
  rank_capture->sum(
      {&interception, rank_log::Account::collectives, entered, quick_ticks(), true, false, true},
      std::array{Counted{rank_log::management_key}});
  return code;
}

template <class... Args>
MPI_Comm made_by(Args... args) {
  return *std::get<sizeof...(Args) - 1>(std::tuple(args...));
}

/// For constructors that are collective over their first argument and return the communicator in their last.
template <class... Args>
int make_child(const Interception& interception, MPI_Comm parent, Args... args) {
  std::shared_ptr<CommunicatorState> state;
  return make_communicator(
      interception,
      [&] {
        if (const CommunicatorState* known = attribute_of(parent)) state = known->self;
      },
      [&] { return call_next(interception, parent, args...); },
      [&] {
        if (!state) return;
        const std::uint64_t lineage = mix(mix(state->lineage, child), state->children++);
        if (made_by(args...) != MPI_COMM_NULL) attach(made_by(args...), lineage);
      });
}

/// Threads may make several communicators of one group at once, and then their tags differ.
template <class... Args>
std::uint64_t tag_of(Args... /*args*/) {
  return 0;
}
std::uint64_t tag_of(MPI_Comm parent, MPI_Group /*group*/, int tag, MPI_Comm* /*made*/) {
  const CommunicatorState* state = attribute_of(parent);
  return state == nullptr ? 0 : mix(state->lineage, static_cast<std::uint64_t>(tag));
}
std::uint64_t tag_of(MPI_Group /*group*/, const char* tag, MPI_Info /*info*/, MPI_Errhandler /*handler*/,
                     MPI_Comm* /*made*/) {
  return tag == nullptr ? 0 : std::hash<std::string_view>{}(tag);
}

template <class... Args>
int make_of_group(const Interception& interception, Args... args) {
  std::uint64_t tag = 0;
  return make_communicator(
      interception, [&] { tag = tag_of(args...); },
      [&] {
        making_of_group = interception.caller;
        const int code = call_next(interception, args...);
        making_of_group = {};
        return code;
      },
      [&] {
        if (made_by(args...) != MPI_COMM_NULL) attach_by_members(made_by(args...), mix(of_group, tag));
      });
}

}  // namespace

void start_tracking_communicators() {
  check_mpi(PMPI_Comm_create_keyval(on_duplicate, on_free, &keyval, nullptr));
  communicator_cache.forget_all();
}

void track_predefined_communicators() {
  attach(MPI_COMM_WORLD, world, members_of(MPI_COMM_WORLD));
  attach(MPI_COMM_SELF, self);
}

CommunicatorState* recall_state(MPI_Comm comm) { return communicator_cache.find(bits_of(comm)); }

CommunicatorState* state_of(MPI_Comm comm) {
  if (CommunicatorState* known = recall_state(comm)) return known;
  const std::uint64_t generation = communicator_cache.generation();
  CommunicatorState* state = attribute_of(comm);
  if (state == nullptr) return nullptr;
  std::unique_lock lock(members_mutex);
  if (!state->members) {
    lock.unlock();
    auto members = members_of(comm);
    lock.lock();
    if (!state->members) state->members = std::move(members);
  }
  return communicator_cache.store(bits_of(comm), state, generation);
}

const Topology* topology_in(CommunicatorState& state, MPI_Comm comm) {
  if (!state.topology) state.topology = topology_of(comm);
  return state.topology ? &*state.topology : nullptr;
}

std::span<const Hook> communicator_hooks() {
  using Ints = const int*;
  using Made = MPI_Comm*;
  static const auto hooks = std::to_array<Hook>({
      {"MPI_Comm_split", make_child<int, int, Made>},
      {"MPI_Comm_split_type", make_child<int, int, MPI_Info, Made>},
      {"MPI_Comm_create", make_child<MPI_Group, Made>},
      {"MPI_Cart_create", make_child<int, Ints, Ints, int, Made>},
      {"MPI_Cart_sub", make_child<Ints, Made>},
      {"MPI_Graph_create", make_child<int, Ints, Ints, int, Made>},
      {"MPI_Dist_graph_create", make_child<int, Ints, Ints, Ints, Ints, MPI_Info, int, Made>},
      {"MPI_Dist_graph_create_adjacent", make_child<int, Ints, Ints, int, Ints, Ints, MPI_Info, int, Made>},
      {"MPI_Intercomm_merge", make_child<int, Made>},
      {"MPI_Comm_create_group", make_of_group<MPI_Comm, MPI_Group, int, Made>},
      {"MPI_Intercomm_create", make_of_group<MPI_Comm, int, MPI_Comm, int, int, Made>},
      {"MPI_Comm_create_from_group", make_of_group<MPI_Group, const char*, MPI_Info, MPI_Errhandler, Made>},
      {"MPI_Intercomm_create_from_groups",
       make_of_group<MPI_Group, int, MPI_Group, int, const char*, MPI_Info, MPI_Errhandler, Made>},
  });
  return hooks;
}

}  // namespace a2av::capture
