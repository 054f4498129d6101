# The objects that own handles. They refer to each other, so they are declared together.

"Nodes by their path: a store or a group."
abstract type Container <: AbstractDict{String,Any} end

"An array whose elements are fetched in blocks. It has `size`, `load`, `grain` and `block_length`."
abstract type Blockwise{T,N} <: AbstractArray{T,N} end

"A stored array, or a view of one."
abstract type Stored{T,N} <: Blockwise{T,N} end

"""
    ZarrStore

An open store, from [`zarr_open`](@ref). Like a [`ZarrGroup`](@ref), it is a dictionary of nodes, and
`store[""]` is the root. Properties: `attrs` (of the root, which must exist) and `raw`, a dictionary of its keys
and their bytes.
"""
mutable struct ZarrStore <: Container
    const handle::Handle{C.zarr_store}
    const name::String      # the URL, without what may be secret
    const location::String  # the same for two stores that hold the same keys
    const block_bytes::Int
    const lock::ReentrantLock
    const children::Vector{Resource}
    prune_at::Int
end

"""
    ZarrGroup

A dictionary of arrays and groups, whose keys may also be paths. `group[path] = values` creates an array, and
`delete!` deletes a node. Properties: `attrs`, `format`, `path`.
"""
struct ZarrGroup <: Container
    handle::Handle{C.zarr_group}
    store::ZarrStore
    path::String
end

"""
    ZarrArray{T,N} <: AbstractArray{T,N}

A stored array. Its axes are the reverse of those in its metadata, so its values need no transpose.

Properties: `attrs`, `chunks`, `shards`, `codec`, `data_type`, `dimension_names`, `fill_value`, `format`,
`metadata`, `path`, `stored_bytes`.
"""
struct ZarrArray{T,N} <: Stored{T,N}
    handle::Handle{C.zarr_array}
    store::ZarrStore
    path::String
end

"""
    ZarrDataset

Variables on named dimensions, as xarray has them. `read` and `write` select by label. As a dictionary, it has
each variable and coordinate as a [`ZarrArray`](@ref) of the stored values.

Properties: `attrs`, `checkpoints` (the dates at which its streams can resume), `coordinates`, `dimensions`, `path`,
`steps` (the committed ones), `variables`.
"""
struct ZarrDataset <: AbstractDict{String,ZarrArray}
    handle::Handle{C.zarr_dataset}
    store::ZarrStore
    path::String
end

"""
    ZarrRagged{Row} <: AbstractVector{Row}

Rows of varying length. A row is a vector or, with named fields, a named tuple of vectors. It grows by `push!`
and `append!`. Properties: `attrs`, `path`.
"""
struct ZarrRagged{Row} <: Blockwise{Row,1}
    handle::Handle{C.zarr_ragged}
    store::ZarrStore
    path::String
end

const Node = Union{ZarrGroup,ZarrArray,ZarrDataset,ZarrRagged}

Base.isopen(object::Union{ZarrStore,Node}) = isopen(object.handle)

"""
    close(node)

Stores what is pending, and throws if that fails. A dataset drops steps that were not committed, which is an
error. Closing again does nothing.
"""
Base.close(node::Node) = close(node.handle)

"""
    refresh!(node)

Reads the metadata of an array, group, dataset or ragged array again, to follow a writer in another process.
"""
function refresh! end

for (T, refresh) in (
    ZarrGroup => C.zarr_group_refresh,
    ZarrArray => C.zarr_array_refresh,
    ZarrDataset => C.zarr_dataset_refresh,
    ZarrRagged => C.zarr_ragged_refresh,
)
    @eval refresh!(node::$T) = ($refresh(node.handle); node)
end
