#include "tree/reshape.h"

namespace zarr::core {

void require_reshapable(Array& array) {
  array.store().require_writable(array.path());
  if (array.growing_axis())
    array.store().fail(Kind::invalid_argument, array.path(),
                       "its length is a dataset's, or was assumed, so this handle cannot change its shape");
}

void reshape_document(Json& document, const Layout& layout, FunctionRef<Shape(Shape)> reshape) {
  Shape before = parse_field(document, "shape", parse_shape);
  require_rank(before.size(), layout.metadata.rank());
  set_shape(document, layout.metadata, reshape(std::move(before)));
  const auto& edges = layout.metadata.edges;
  // The lengths of a rectilinear grid can add up past what would open again.
  if (std::any_of(edges.begin(), edges.end(), [](const ChunkEdges& runs) { return runs.size() > 1; }))
    parse_array(document, Json::Object());
}

}  // namespace zarr::core
