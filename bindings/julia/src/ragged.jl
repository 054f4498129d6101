# Ragged arrays: rows of varying length.

function ragged_from(open, arguments...)
    handle, store, path = open_node(C.zarr_ragged, open, C.zarr_ragged_close, arguments...)
    names = get_names(C.zarr_ragged_fields, handle)
    types = [Vector{number_type(get_value(Int32, C.zarr_ragged_dtype, handle, name))} for name in names]
    Row = names == [""] ? only(types) : NamedTuple{Tuple(Symbol.(names)),Tuple{types...}}
    return ZarrRagged{Row}(handle, store, path)
end

"""
    open_ragged([f], parent, path="") -> ZarrRagged

Opens a group that holds a ragged array.
"""
open_ragged(parent::Container, path::Name="") = ragged_from(C.zarr_ragged_open, parent, path)

"""
    create_ragged([f], parent, path, fields; chunk, shard, codec, format, attrs) -> ZarrRagged

Creates a ragged array without rows. `fields` is a type of number, or a named tuple of them, such as
`(mass=Float64, count=UInt32)`. `chunk` and `shard` count values, not rows.
"""
function create_ragged(parent::Container, path::Name, fields::Union{Type,NamedTuple}; chunk=nothing, shard=nothing,
                       codec=nothing, format=nothing, attrs=nothing)
    types = fields isa Type ? [fields] : collect(Any, fields)
    all(T -> T isa Type && is_native(T), types) || throw(ArgumentError("a ragged array holds numbers, not $fields"))
    names = fields isa Type ? C_NULL : String[String(name) for name in keys(fields)]
    codes = Int32[memory_type(T) for T in types]
    object = isnothing(attrs) ? nothing : json_object(attrs)
    dims = isnothing(chunk) && isnothing(shard) ? () : (0,)
    ragged = with_builder(dims) do like
        configure(like, "int64", length(dims); chunks=chunk, shards=shard, codec, format)
        ragged_from(C.zarr_ragged_create, parent, path, length(codes), names, codes, like)
    end
    isnothing(object) || merge_json!(ragged.attrs, object)
    return ragged
end

Base.size(ragged::ZarrRagged) = (get_value(Int64, C.zarr_ragged_rows, ragged.handle),)
Base.IndexStyle(::Type{<:ZarrRagged}) = IndexLinear()

# Nothing tells the size of a row before it is read.
block_length(::ZarrRagged) = 1024
grain(::ZarrRagged) = [1], [0]

"The name and element type of each field."
fields(::ZarrRagged{Vector{T}}) where {T} = ["" => T]
fields(::ZarrRagged{Row}) where {Row<:NamedTuple} =
    [String(name) => eltype(fieldtype(Row, name)) for name in fieldnames(Row)]

function read_field(ragged::ZarrRagged, name::String, ::Type{T}, rows::AbstractUnitRange) where {T}
    at = ragged.handle, name, isempty(rows) ? 0 : first(rows) - 1, length(rows)
    offsets = Vector{Int64}(undef, length(rows) + 1)
    C.zarr_ragged_offsets(at..., offsets)
    values = Vector{T}(undef, offsets[end])
    C.zarr_ragged_read(at..., memory_type(T), values, sizeof(values))
    return offsets, values
end

"""
    read(ragged::ZarrRagged, [field], rows=eachindex(ragged)) -> (; values, lengths)

One field of a range of rows, one after the other in a single vector. That is faster than indexing for many rows.
"""
function Base.read(ragged::ZarrRagged, field::Name, rows::AbstractUnitRange{<:Integer}=eachindex(ragged))
    checkbounds(ragged, rows)
    T = number_type(get_value(Int32, C.zarr_ragged_dtype, ragged.handle, String(field)))
    offsets, values = read_field(ragged, String(field), T, rows)
    return (; values, lengths=diff(offsets))
end

Base.read(ragged::ZarrRagged, rows::AbstractUnitRange{<:Integer}=eachindex(ragged)) = read(ragged, "", rows)

function Base.getindex(ragged::ZarrRagged{Row}, rows::AbstractUnitRange{Int}) where {Row}
    checkbounds(ragged, rows)
    columns = map(fields(ragged)) do (name, T)
        offsets, values = read_field(ragged, name, T, rows)
        [values[offsets[i]+1:offsets[i+1]] for i in 1:length(rows)]
    end
    return Row[Row <: Vector ? only(row) : Row(row) for row in zip(columns...)]
end

Base.getindex(ragged::ZarrRagged, row::Int) = (checkbounds(ragged, row); only(ragged[row:row]))
Base.getindex(ragged::ZarrRagged, ::Colon) = ragged[1:length(ragged)]
Base.copyto!(out::Array, ragged::ZarrRagged) = copyto!(out, ragged[:])

"The vector of each field, from a row or from many rows one after the other."
function columns(ragged::ZarrRagged{Row}, given) where {Row}
    names = Row <: Vector ? nothing : fieldnames(Row)
    isnothing(names) || (given isa NamedTuple && issetequal(keys(given), names)) ||
        throw(ArgumentError("expected a named tuple with the fields $names, not a $(typeof(given))"))
    vectors = isnothing(names) ? Any[given] : Any[given[name] for name in names]
    all(vector -> vector isa AbstractVector, vectors) || throw(ArgumentError("a field's values must be a vector"))
    allequal(map(length, vectors)) || throw(DimensionMismatch("the fields have the lengths $(map(length, vectors))"))
    return vectors
end

function append_flat!(ragged::ZarrRagged, vectors::Vector, lengths)
    offsets = cumsum(Int64[0; collect(lengths)])
    buffers = Buffer[outgoing(T, vector) for ((_, T), vector) in zip(fields(ragged), vectors)]
    types, pointers = [buffer.type for buffer in buffers], [buffer.pointer for buffer in buffers]
    sizes = Csize_t[buffer.bytes for buffer in buffers]
    GC.@preserve buffers begin
        C.zarr_ragged_append(ragged.handle, length(offsets) - 1, offsets, length(buffers), types, pointers, sizes)
    end
    return ragged
end

"""
    append!(ragged::ZarrRagged, rows)
    append!(ragged::ZarrRagged, values; lengths)

Appends rows in one call. With `lengths`, they lie one after the other in a vector, or in a named tuple of vectors.
"""
function Base.append!(ragged::ZarrRagged, rows; lengths=nothing)
    isnothing(lengths) || return append_flat!(ragged, columns(ragged, rows), lengths)
    joined, counts = Any[T[] for (_, T) in fields(ragged)], Int[]
    for row in rows
        vectors = columns(ragged, row)
        foreach(append!, joined, vectors)
        push!(counts, length(first(vectors)))
    end
    return append_flat!(ragged, joined, counts)
end

Base.push!(ragged::ZarrRagged, row) = append!(ragged, (row,))

"""
    truncate(ragged::ZarrRagged, rows)

Keeps the first rows, to go on from an earlier restart.
"""
Base.truncate(ragged::ZarrRagged, rows::Integer) = (C.zarr_ragged_truncate(ragged.handle, rows); ragged)
