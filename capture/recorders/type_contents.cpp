// Takes a datatype apart, by the constructors that made it (MPI 4.1, "Decoding a Datatype").

#include "capture/recorders/type_contents.hpp"

#include <span>
#include <vector>

#include "capture/log/type_maps.hpp"

// A library that has large counts refuses to show such a datatype through the older functions.
extern "C" {
// NOLINTBEGIN(*-redundant-declaration, *-inconsistent-declaration-parameter-name)
[[gnu::weak]] int PMPI_Type_get_envelope_c(MPI_Datatype, MPI_Count*, MPI_Count*, MPI_Count*, MPI_Count*,
                                           int*);
[[gnu::weak]] int PMPI_Type_get_contents_c(MPI_Datatype, MPI_Count, MPI_Count, MPI_Count, MPI_Count, int*,
                                           MPI_Aint*, MPI_Count*, MPI_Datatype*);
// NOLINTEND(*-redundant-declaration, *-inconsistent-declaration-parameter-name)
}

namespace a2av::capture {
namespace {

constexpr int max_nesting = 32;

void must_succeed(int code) {
  if (code != MPI_SUCCESS) throw IndescribableType();
}

struct TypeEnvelope {
  explicit TypeEnvelope(MPI_Datatype type) {
    if (PMPI_Type_get_envelope_c != nullptr) {
      must_succeed(PMPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner));
      return;
    }
    int narrow_integers = 0;
    int narrow_addresses = 0;
    int narrow_types = 0;
    must_succeed(PMPI_Type_get_envelope(type, &narrow_integers, &narrow_addresses, &narrow_types, &combiner));
    integers = narrow_integers;
    addresses = narrow_addresses;
    types = narrow_types;
  }

  MPI_Count integers = 0;
  MPI_Count addresses = 0;
  MPI_Count large_counts = 0;
  MPI_Count types = 0;
  int combiner = 0;
};

/// A constructor's arguments, with the numbers in their order whatever their width.
class Contents {
 public:
  Contents(MPI_Datatype type, const TypeEnvelope& sizes) {
    if (sizes.integers + sizes.addresses + sizes.large_counts >
        4 * static_cast<MPI_Count>(Datatype::max_blocks))
      throw IndescribableType();
    // One spare each, because libraries refuse a null array.
    std::vector<int> integers(sizes.integers + 1);
    std::vector<MPI_Aint> addresses(sizes.addresses + 1);
    std::vector<MPI_Count> large(sizes.large_counts + 1);
    std::vector<MPI_Datatype> parts(sizes.types + 1);
    numbers.reserve(integers.size() + addresses.size() + large.size());
    must_succeed(
        PMPI_Type_get_contents_c != nullptr
            ? PMPI_Type_get_contents_c(type, sizes.integers, sizes.addresses, sizes.large_counts, sizes.types,
                                       integers.data(), addresses.data(), large.data(), parts.data())
            : PMPI_Type_get_contents(type, static_cast<int>(sizes.integers),
                                     static_cast<int>(sizes.addresses), static_cast<int>(sizes.types),
                                     integers.data(), addresses.data(), parts.data()));
    parts.pop_back();
    types = std::move(parts);
    numbers.assign(integers.begin(), integers.end() - 1);
    numbers.insert(numbers.end(), addresses.begin(), addresses.end() - 1);
    // Of those with large counts, only a subarray has integers too: its dimensions first, and its order last.
    numbers.insert(numbers.begin() + (sizes.integers > 0 ? 1 : 0), large.begin(), large.end() - 1);
  }
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;
  ~Contents() {
    for (MPI_Datatype& type : types) {
      if (!is_predefined(type)) PMPI_Type_free(&type);
    }
  }

  std::vector<std::int64_t> numbers;
  std::vector<MPI_Datatype> types;
};

Datatype decode(MPI_Datatype type, int nesting);

Datatype subarray(std::span<const std::int64_t> numbers, Datatype type) {
  const auto dimensions = static_cast<std::size_t>(numbers[0]);
  const bool last_is_fastest = numbers[1 + 3 * dimensions] == MPI_ORDER_C;
  std::int64_t stride = type.extent;
  for (std::size_t step = 0; step < dimensions; ++step) {
    const std::size_t at = 1 + (last_is_fastest ? dimensions - 1 - step : step);
    Datatype wider;
    append(wider, repeated(type, numbers[at + dimensions], stride),
           times(numbers[at + 2 * dimensions], stride));
    type = std::move(wider);
    stride = times(stride, numbers[at]);
  }
  return type;
}

/// The indexed constructors, and the struct: a count, then one block length or all, then the displacements.
Datatype blocks_of(const Contents& contents, bool one_length, bool in_elements, int nesting) {
  const auto count = static_cast<std::size_t>(contents.numbers[0]);
  const std::size_t displacements = 1 + (one_length ? 1 : count);
  Datatype whole;
  Datatype part;
  for (std::size_t block = 0; block < count; ++block) {
    if (block < contents.types.size()) part = decode(contents.types[block], nesting);
    append(whole, repeated(part, contents.numbers[one_length ? 1 : 1 + block], part.extent),
           times(contents.numbers[displacements + block], in_elements ? part.extent : 1));
  }
  return whole;
}

Datatype constructed(int combiner, const Contents& contents, int nesting) {
  const std::vector<std::int64_t>& numbers = contents.numbers;
  switch (combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED: return decode(contents.types.at(0), nesting);
    case MPI_COMBINER_CONTIGUOUS: {
      const Datatype part = decode(contents.types.at(0), nesting);
      return repeated(part, numbers.at(0), part.extent);
    }
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR: {
      const Datatype part = decode(contents.types.at(0), nesting);
      return repeated(repeated(part, numbers.at(1), part.extent), numbers[0],
                      times(numbers.at(2), combiner == MPI_COMBINER_VECTOR ? part.extent : 1));
    }
    case MPI_COMBINER_INDEXED: return blocks_of(contents, false, true, nesting);
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_STRUCT: return blocks_of(contents, false, false, nesting);
    case MPI_COMBINER_INDEXED_BLOCK: return blocks_of(contents, true, true, nesting);
    case MPI_COMBINER_HINDEXED_BLOCK: return blocks_of(contents, true, false, nesting);
    case MPI_COMBINER_SUBARRAY: return subarray(numbers, decode(contents.types.at(0), nesting));
    default: throw IndescribableType();
  }
}

/// The result is checked against the size and the bounds that the library itself gives.
Datatype decode(MPI_Datatype type, int nesting) {
  MPI_Count size = 0;
  MPI_Count lower_bound = 0;
  MPI_Count extent = 0;
  MPI_Count first = 0;
  MPI_Count span = 0;
  must_succeed(PMPI_Type_size_x(type, &size));
  must_succeed(PMPI_Type_get_extent_x(type, &lower_bound, &extent));
  must_succeed(PMPI_Type_get_true_extent_x(type, &first, &span));
  if (size == 0) return {.extent = extent};
  if (nesting == max_nesting) throw IndescribableType();

  Datatype decoded{{{first, static_cast<Bytes>(size)}}};
  if (!is_predefined(type)) {
    const TypeEnvelope envelope(type);
    decoded = constructed(envelope.combiner, Contents(type, envelope), nesting + 1);
  }
  decoded.extent = extent;
  // A library may count empty blocks into its bounds.
  if (!decoded.within_limits() || decoded.size() != static_cast<Bytes>(size) ||
      decoded.reach().begin < first || decoded.reach().end > first + span ||
      (is_predefined(type) && span != size)) {
    throw IndescribableType();
  }
  return decoded;
}

}  // namespace

/// Fortran's parameterised types and MPI_Type_get_value_index's pairs count as such, and may not be freed.
bool is_predefined(MPI_Datatype type) try {
  const TypeEnvelope envelope(type);
  // MPI 4.1's pairs have parts, and are the only combiner after this one but for Open MPI's hindexed block.
  if (envelope.combiner > MPI_COMBINER_RESIZED) return envelope.combiner != MPI_COMBINER_HINDEXED_BLOCK;
  return envelope.types == 0 && envelope.combiner != MPI_COMBINER_STRUCT;
} catch (const IndescribableType&) {
  return true;
}

std::optional<Datatype> describe_datatype(MPI_Datatype type) try {
  return decode(type, 0);
} catch (const IndescribableType&) {
  return std::nullopt;
}

}  // namespace a2av::capture
