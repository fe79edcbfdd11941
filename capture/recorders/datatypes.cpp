#include "capture/recorders/datatypes.hpp"

#include <mutex>
#include <unordered_map>

#include "capture/recorders/handles.hpp"
#include "capture/recorders/type_contents.hpp"
#include "capture/recorders/world_group.hpp"

namespace a2av::capture {
namespace {

int type_keyval = MPI_KEYVAL_INVALID;
HandleCache<KnownType> type_cache;

/// MPI is never called under its lock. It is never destroyed, since exit handlers may still use MPI.
struct KnownTypes {
  std::mutex mutex;
  std::unordered_map<std::uint64_t, std::shared_ptr<KnownType>> by_handle;
};

KnownTypes& known_types() {
  static auto& known = *new KnownTypes;
  return known;
}

/// MPI calls it before it can give the handle to another datatype.
int on_type_free(MPI_Datatype type, int /*key*/, void* /*value*/, void* /*extra*/) {
  const std::lock_guard lock(known_types().mutex);
  type_cache.forget_all();
  known_types().by_handle.erase(bits_of(type));
  return MPI_SUCCESS;
}

[[gnu::noinline]] KnownType* find_type(MPI_Datatype type) {
  const std::lock_guard lock(known_types().mutex);
  const auto found = known_types().by_handle.find(bits_of(type));
  if (found == known_types().by_handle.end()) return nullptr;
  return type_cache.store(bits_of(type), found->second.get(), type_cache.generation());
}

[[gnu::noinline]] KnownType* add_type(MPI_Datatype type) {
  if (!may_be_valid(type, MPI_DATATYPE_NULL)) return nullptr;
  MPI_Count size = 0;
  MPI_Count lower_bound = 0;
  MPI_Count extent = 0;
  if (PMPI_Type_size_x(type, &size) != MPI_SUCCESS) return nullptr;
  check_mpi(PMPI_Type_get_extent_x(type, &lower_bound, &extent));
  KnownType known{static_cast<Bytes>(size), extent};
  if (size > 0) {
    std::optional<Datatype> shape = describe_datatype(type);
    known.described = shape.has_value();
    if (shape && *shape != Datatype{{{0, known.size}}, {}, size})
      known.shape = std::make_shared<const Datatype>(std::move(*shape));
  }
  const auto made = std::make_shared<KnownType>(std::move(known));
  made->self = made;
  std::unique_lock lock(known_types().mutex);
  const auto [entry, added] = known_types().by_handle.try_emplace(bits_of(type), made);
  KnownType* stored = entry->second.get();
  lock.unlock();
  // Only once: a second attribute would delete the first.
  if (added && !is_predefined(type)) check_mpi(PMPI_Type_set_attr(type, type_keyval, stored));
  return stored;
}

}  // namespace

void start_tracking_datatypes() {
  check_mpi(PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, on_type_free, &type_keyval, nullptr));
  const std::lock_guard lock(known_types().mutex);
  type_cache.forget_all();
  known_types().by_handle.clear();
}

KnownType* learn_type(MPI_Datatype type) {
  KnownType* known = type_cache.find(bits_of(type));
  if (known == nullptr) known = find_type(type);
  return known != nullptr ? known : add_type(type);
}

}  // namespace a2av::capture
