# Stores and groups as dictionaries of nodes.

store_of(store::ZarrStore) = store
store_of(node::Node) = isopen(node) ? node.store : throw(ArgumentError("this $(nameof(typeof(node))) is closed"))

join_path(parent::String, path::Name) = String(strip(parent * "/" * strip(String(path), '/'), '/'))
full_path(::ZarrStore, path::Name) = join_path("", path)
full_path(node::Node, path::Name) = join_path(node.path, path)

"The store's handle and the path from its root, with which most calls begin."
place(parent::Container, path::Name) = store_of(parent).handle, full_path(parent, path)

"Gives the handle, store and path of the node from `open(store, path, arguments..., out)`."
function open_node(::Type{T}, open, free, parent::Container, path::Name, arguments...) where {T}
    store, full = store_of(parent), full_path(parent, path)
    return child(T, store, open, free, store.handle, full, arguments...), store, full
end

group_from(open, arguments...) = ZarrGroup(open_node(C.zarr_group, open, C.zarr_group_close, arguments...)...)

"""
    open_group([f], parent, path="") -> ZarrGroup

Opens a node that must be a group. `parent` is a store or a group.
"""
open_group(parent::Container, path::Name="") = group_from(C.zarr_group_open, parent, path)

"""
    create_group([f], parent, path=""; attrs, format, exist_ok=false) -> ZarrGroup

Creates a group, and those above it. The default format is theirs, and otherwise 3. With `exist_ok`, a group
that is there is opened, and gets `attrs` too.
"""
function create_group(parent::Container, path::Name=""; attrs=nothing, format=nothing, exist_ok::Bool=false)
    object = isnothing(attrs) ? nothing : json_object(attrs)  # first, so that a bad value creates nothing
    create = exist_ok ? C.zarr_group_open_or_create : C.zarr_group_create
    group = group_from(create, parent, path, something(format, 0))
    isnothing(object) || merge_json!(group.attrs, object)
    return group
end

kind(parent::Container, path::Name) = get_value(Int32, C.zarr_node_kind, place(parent, path)...)

Base.haskey(parent::Container, path) = path isa Name && kind(parent, path) != C.ZARR_KIND_ABSENT
Base.get(parent::Container, path, default) = haskey(parent, path) ? parent[path] : default

# Where nothing is, the failed opening tells what is nearby.
Base.getindex(parent::Container, path::Name) =
    kind(parent, path) == C.ZARR_KIND_GROUP ? open_group(parent, path) : open_array(parent, path)

function Base.setindex!(parent::Container, values::AbstractArray, path::Name)
    close(create_array(parent, path, values))
    return parent
end

function Base.delete!(parent::Container, path::Name)
    if_found(() -> C.zarr_node_delete(place(parent, path)...))
    return parent
end

list(call, group::ZarrGroup) = get_names(call, group.handle)

function list(call, store::ZarrStore)
    kind(store, "") == C.ZARR_KIND_GROUP || return String[]
    return closing(root -> list(call, root), open_group(store))
end

Base.keys(parent::Container) = list(C.zarr_group_list, parent)

"The paths of all nodes at any depth below a store or group, each before its members."
walk(parent::Container) = list(C.zarr_group_walk, parent)

"""
    move!(parent, from, to)

Moves a node and all below it, and creates the groups above `to` as needed.
"""
function move!(parent::Container, from::Name, to::Name)
    C.zarr_node_move(place(parent, from)..., full_path(parent, to))
    return parent
end

"""
    consolidate!(parent)

Writes one document that describes all below a store's root or a group. Later changes keep it fresh.
"""
consolidate!(parent::Container) = (C.zarr_node_consolidate(place(parent, "")...); parent)

# By identity, since comparing the contents would read the whole store.
identity_of(store::ZarrStore) = objectid(store), ""
identity_of(node::Node) = objectid(node.store), node.path
for T in (Container, ZarrDataset)
    @eval Base.:(==)(a::$T, b::$T) = identity_of(a) == identity_of(b)
    @eval Base.isequal(a::$T, b::$T) = a == b
    @eval Base.hash(object::$T, seed::UInt) = hash(identity_of(object), seed)
end

for noun in (:group, :array, :dataset, :ragged), verb in (:open, :create)
    name = Symbol(verb, :_, noun)
    @eval $name(f::Function, parent::Container, arguments...; settings...) =
        closing(f, $name(parent, arguments...; settings...))
end
