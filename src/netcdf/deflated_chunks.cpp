#include "netcdf/deflated_chunks.h"

#include "base/memory/byte_planes.h"
#include "codec/deflate/stream.h"
#include "index/transfer.h"
#include "netcdf/mapping/filter_ids.h"

namespace zarr::core::netcdf {
namespace {

Hdf5::Id open_dataset(const Hdf5& hdf5, Hdf5::Id file, int group, int variable) {
  size_t length = 0;
  std::array<char, NC_MAX_NAME + 1> name{};
  if (NETCDF(nc_inq_grpname_full)(group, &length, nullptr) != NC_NOERR) return -1;
  std::vector<char> group_path(length + 2);
  if (NETCDF(nc_inq_grpname_full)(group, &length, group_path.data()) != NC_NOERR ||
      NETCDF(nc_inq_varname)(group, variable, name.data()) != NC_NOERR)
    return -1;
  const std::string folder = concat(group_path.data(), length > 1 ? "/" : "");
  // libnetcdf stores a variable like this if a dimension has its name, but not its values.
  const std::string aside = concat(folder, "_nc4_non_coord_", name.data());
  const int is_aside = hdf5.H5Lexists(file, aside.c_str(), Hdf5::default_list);
  if (is_aside < 0) return -1;
  return hdf5.H5Dopen2(file, (is_aside > 0 ? aside : folder + name.data()).c_str(), Hdf5::default_list);
}

bool is_native_number(const Hdf5& hdf5, Hdf5::Id type, size_t width) {
  constexpr int integer = 0, real = 1;
  const int kind = hdf5.H5Tget_class(type);
  return (kind == integer || kind == real) && hdf5.H5Tget_size(type) == width &&
         hdf5.H5Tequal(type, Hdf5Object(hdf5.H5Tget_native_type(type, 0))) > 0;
}

// The parameter of a filter, if it is of this kind and has just one.
std::optional<unsigned> only_parameter(const Hdf5& hdf5, Hdf5::Id settings, int index, unsigned kind) {
  size_t count = 1;
  unsigned flags = 0;
  unsigned parameter = 0;
  const int found = hdf5.H5Pget_filter2(settings, index, &flags, &count, &parameter, 0, nullptr, nullptr);
  return found == static_cast<int>(kind) && count == 1 ? std::optional(parameter) : std::nullopt;
}

// All is asked of HDF5, since libnetcdf does not tell all that matters.
std::optional<ChunkCoding> find_coding(const Hdf5& hdf5, Hdf5::Id dataset, size_t width) {
  const Hdf5Object settings(hdf5.H5Dget_create_plist(dataset));
  const int filters = hdf5.H5Pget_nfilters(settings);
  if (filters != 1 && (filters != 2 || only_parameter(hdf5, settings, 0, shuffle_filter) != width))
    return std::nullopt;
  const auto level = only_parameter(hdf5, settings, filters - 1, deflate_filter);
  const Hdf5Object type(hdf5.H5Dget_type(dataset));
  const Hdf5Object space(hdf5.H5Dget_space(dataset));
  const int rank = hdf5.H5Sget_simple_extent_ndims(space);
  if (!level || *level > 9 || rank < 1 || !is_native_number(hdf5, type, width)) return std::nullopt;

  ChunkCoding coding{Shape(rank), Shape(rank), std::string(width, 0), filters == 2, static_cast<int>(*level)};
  unsigned options = 0;  // The only one leaves the chunks at the edges unfiltered.
  const bool is_usual = hdf5.H5Sget_simple_extent_dims(space, coding.shape.data(), nullptr) == rank &&
                        hdf5.H5Pget_chunk(settings, rank, coding.chunk_shape.data()) == rank &&
                        hdf5.H5Pget_chunk_opts(settings, &options) >= 0 && options == 0 &&
                        hdf5.H5Pget_fill_value(settings, type, coding.fill.data()) >= 0;
  return is_usual && coding.chunk_bytes() >= 1024 ? std::optional(std::move(coding)) : std::nullopt;
}

bool inflate_chunk(const ChunkCoding& coding, const Buffer& stored, Byte* out) {
  if (!coding.shuffles) return inflate_exactly(stored.span(), Framing::zlib, {out, coding.chunk_bytes()});
  const Buffer planes(coding.chunk_bytes());
  if (!inflate_exactly(stored.span(), Framing::zlib, planes.span())) return false;
  unshuffle(planes.span(), coding.fill.size(), out);
  return true;
}

}  // namespace

bool ChunkCoding::is_one_chunk(const Box& box) const {
  if (box.start.size() != shape.size()) return false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (box.start[axis] % chunk_shape[axis] != 0 ||
        box.count[axis] != std::min(chunk_shape[axis], shape[axis] - box.start[axis]))
      return false;
  }
  return true;
}

void ChunkCoding::deflate(Bytes elements, const Shape& count, Output& out) const {
  const size_t width = fill.size();
  Buffer whole;
  if (count != chunk_shape) {
    // What lies past the edge shows if the variable grows.
    whole = Buffer(chunk_bytes());
    fill_elements(whole.span(), as_bytes(fill));
    copy_in(whole.data(), chunk_shape, width, select_box({Shape(count.size()), count}, width),
            {elements.data()});
    elements = whole.span();
  }
  if (shuffles) {
    Buffer planes(elements.size());
    shuffle(elements, width, planes.data());
    whole = std::move(planes);
    elements = whole.span();
  }
  deflate_stream(elements, {level, Framing::zlib, shuffles ? width : 1}, out);
}

bool ChunkCoding::inflate(const Box& box, FunctionRef<Buffer(const Shape&)> fetch, Byte* out) const {
  const size_t rank = shape.size();
  if (box.start.size() != rank) return false;
  Box indices = box;
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t end = box.start[axis] + box.count[axis];
    if (box.count[axis] == 0 || end > shape[axis]) return false;
    indices.start[axis] = box.start[axis] / chunk_shape[axis];
    indices.count[axis] = divide_up(end, chunk_shape[axis]) - indices.start[axis];
  }
  if (box.count == chunk_shape && is_one_chunk(box)) return inflate_chunk(*this, fetch(box.start), out);

  const size_t width = fill.size();
  const Selection all = select_box(box, width);
  const Buffer chunk(chunk_bytes());
  bool is_sound = true;
  visit_box(indices, [&](const Shape& index) {
    Shape start(rank);
    Selection shared = all;
    for (size_t axis = 0; axis < rank; ++axis) {
      start[axis] = index[axis] * chunk_shape[axis];
      const int64_t before = all.axes[axis].count_below(start[axis]);
      shared.narrow(axis, before, all.axes[axis].count_below(start[axis] + chunk_shape[axis]) - before);
      shared.axes[axis].first -= start[axis];
    }
    is_sound = is_sound && inflate_chunk(*this, fetch(start), chunk.data());
    if (is_sound) copy_out(chunk.data(), chunk_shape, width, shared, {out});
  });
  return is_sound;
}

std::unique_ptr<DeflatedChunks> DeflatedChunks::open(const OpenFile& file, int group, int variable,
                                                     size_t width) {
  if (file.hdf5_id() < 0) return nullptr;
  const Hdf5& hdf5 = *Hdf5::find();
  auto chunks = std::make_unique<DeflatedChunks>(open_dataset(hdf5, file.hdf5_id(), group, variable));
  auto coding = find_coding(hdf5, chunks->dataset_, width);
  if (!coding) return nullptr;
  chunks->coding_ = std::move(*coding);
  return chunks;
}

Buffer DeflatedChunks::read(const Shape& start) const {
  const Hdf5& hdf5 = *Hdf5::find();
  uint64_t bytes = 0;
  if (hdf5.H5Dget_chunk_storage_size(dataset_, start.data(), &bytes) < 0 || bytes == 0 ||
      bytes / 2 > coding_.chunk_bytes())
    return {};
  Buffer stored(bytes);
  uint32_t skipped_filters = 0;
  if (hdf5.H5Dread_chunk(dataset_, Hdf5::default_list, start.data(), &skipped_filters, stored.data()) < 0 ||
      skipped_filters != 0)
    return {};
  return stored;
}

int DeflatedChunks::write(const Shape& start, Bytes stored) const {
  const int result = Hdf5::find()->H5Dwrite_chunk(dataset_, Hdf5::default_list, 0, start.data(),
                                                  stored.size(), stored.data());
  return result < 0 ? NC_EHDFERR : NC_NOERR;
}

}  // namespace zarr::core::netcdf
