#include "copy/existing.h"

#include "codec/codec_text.h"

namespace zarr::core {

VariableSet variables_among(const CopyRequest& request, const std::vector<CopiedNode>& nodes) {
  std::vector<VariablePart> parts;
  for (const CopiedNode& node : nodes) {
    if (!node.array || !node.source) continue;
    VariablePart& part = parts.emplace_back(VariablePart::whole(*node.source, node.record.attributes));
    part.path = join_key(request.source_path, node.name);
    part.described_by = node.array->layout;
    part.window = {node.array->offset, node.array->layout->metadata.shape};
  }
  return {request.source, request.source_path, std::move(parts)};
}

bool has_wanted_layout(const CopyRequest& request, const VariablePart& there, bool is_coordinate,
                       std::string_view growing) {
  const Layout& layout = *there.array.layout;
  const ArrayMetadata& metadata = layout.metadata;
  CopyRequest options{.source = request.source,
                      .chunks = request.chunks,
                      .shards = request.shards,
                      .codecs = request.has_default_codecs ? std::nullopt : request.codecs,
                      .precision = request.precision,
                      .format = metadata.format,
                      .keep_shards = request.keep_shards};
  if (options.chunks.empty() && options.shards.empty() && !options.codecs && !options.precision &&
      options.keep_shards)
    return true;
  if (const auto axis = growing.empty() ? std::nullopt : there.axis_of(growing)) {
    const std::string dimension(growing);
    if (options.chunks.of(metadata, *axis) == -1)
      options.chunks.named[dimension] = layout.inner_shape().value_or(layout.largest_shape())[*axis];
    if (options.shards.of(metadata, *axis) == -1)
      options.shards.named[dimension] = layout.largest_shape()[*axis];
  }
  const NodeRecord record = Catalog(there.array.store()).require(there.array.path);
  const CopiedArray wanted = copied_array(options, record, there.array, {is_coordinate});
  return layout_text(*wanted.layout) == layout_text(layout);
}

std::string layout_text(const Layout& layout) {
  const auto inner = layout.inner_shape();
  return concat("chunks ", inner.value_or(layout.largest_shape()),
                inner ? concat(", shards ", layout.largest_shape()) : "", ", ",
                print_codec_text(layout.codecs()));
}

Progress progress_of(const CopyRequest& request) {
  return [&request](int64_t done, int64_t total) {
    if (request.progress)
      request.source->store().with_error_context(request.source_path, [&] { request.progress(done, total); });
  };
}

}  // namespace zarr::core
